"""What kinds of work a board has been given, and the memory that they hold."""

from collections.abc import Mapping

from actors.errors import InputError
from twin.devices.profile import Figure, Profile


class Workload:
    """A kind of work keeps the memory of its largest job. One that does not fit is refused."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._most: dict[str, float] = {}
        self.totals: dict[str, float] = {}

    def add(self, work: Mapping[str, float]) -> None:
        for kind, amount in work.items():
            self.totals[kind] = self.totals.get(kind, 0.0) + amount
            if amount > self._most.get(kind, 0):
                self._reserve(kind, amount)

    @property
    def memory_mb(self) -> float:
        works = ((self._profile.work(kind), amount) for kind, amount in self._most.items())
        return self._profile.system_mb.value + sum(work.memory_mb + work.memory_mb_each * most for work, most in works)

    def prices(self) -> dict[str, Figure]:
        """Of each kind so far."""
        return {kind: self._profile.work(kind) for kind in sorted(self._most)}

    def _reserve(self, kind: str, amount: float) -> None:
        self._most[kind] = amount
        if self.memory_mb > self._profile.memory_mb:
            raise InputError(
                f"{self._profile.name} has {self._profile.memory_mb:.0f} MB of memory, and with {kind} this node needs "
                f"{self.memory_mb:.0f}: use a smaller picture or network, or a `board` with more memory_mb"
            )
