"""A cache for what a run passes through in order of time."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Keeps those last used: as many as were ever needed at once, and `spare` more for whoever looks ahead or back.

    A cache of a fixed size would make everything afresh for each frame, once a crowd had outgrown it.
    """

    def __init__(self, spare: int) -> None:
        self._kept, self._spare, self._room = OrderedDict[Key, Value](), spare, spare

    def need(self, count: int) -> None:
        self._room = max(self._room, count + self._spare)

    def get(self, key: Key, make: Callable[[Key], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = make(key)
            if len(self._kept) > self._room:
                self._kept.popitem(last=False)
        self._kept.move_to_end(key)
        return self._kept[key]
