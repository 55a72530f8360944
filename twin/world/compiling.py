"""Marks the world's inner loops. Each is compiled, or fetched from numba's cache, when it is first called.

So a process that only reads a site, as `report` and the head of a sweep do, is spared numba's 0.3 s and 60 MB. A loop
takes its arguments by position, and may call only what is `compiled_within`.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_parts: list[Callable[..., Any]] = []


def compiled(function: _Function) -> _Function:
    return _when_called(function, fastmath=True)


def compiled_exactly(function: _Function) -> _Function:
    """With its sums in the order written: triangles that share an edge must agree on it, and infinity must work."""
    return _when_called(function, fastmath=False)


def compiled_within(function: _Function) -> _Function:
    """A part of compiled loops."""
    _parts.append(function)
    return function


def _when_called(function: _Function, *, fastmath: bool) -> _Function:
    @cache
    def loop() -> Callable[..., Any]:
        from twin.world.compiler import loop_of

        return loop_of(function, _parts, fastmath=fastmath)

    return cast(_Function, wraps(function)(lambda *arguments: loop()(*arguments)))
