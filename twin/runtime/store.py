"""The twin's store."""

from collections import defaultdict
from collections.abc import Mapping


class MemoryStore:
    """Outlives a simulated reboot, as a card outlives a real one."""

    def __init__(self) -> None:
        self._by_actor: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def read(self, actor: str) -> Mapping[str, str]:
        return dict(self._by_actor[actor])

    def write(self, actor: str, changes: Mapping[str, str | None]) -> None:
        for key, value in changes.items():
            if value is None:
                self._by_actor[actor].pop(key, None)
            else:
                self._by_actor[actor][key] = value
