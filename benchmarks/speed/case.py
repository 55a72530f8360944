"""One feature, and the calls that give its row."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.speed import table
from benchmarks.speed.sites import AXES, Size

_REPEATED_BELOW_S = 1.0


class Case(NamedTuple):
    """`act` does it at a size. Start-up is the same act at `least`, and without that it is not told apart.

    Every axis is timed, but for those that the feature `lacks`: the user has no way to give it more of them.
    """

    name: str
    title: str
    described: str
    act: Callable
    size: Size = Size()
    least: Size | None = Size(duration=1)
    lacks: tuple[str, ...] = ()

    @property
    def commands(self):
        """A title starts with what the user types."""
        return [self.title.split("`")[1]] if self.title.startswith("`") else []

    def rows(self, bench):
        """The first call of all also fills the caches that installing leaves empty, so the lesser of two counts."""
        start = self.least and min(self.act(bench, self.least) for _ in range(2))
        usual = self.act(bench, self.size)
        if usual.cpu_s < _REPEATED_BELOW_S:
            usual = min(usual, *(self.act(bench, self.size) for _ in range(2)))
        tenfold = {axis: self.act(bench, self.size.tenfold(axis)) for axis in AXES if axis not in self.lacks}
        nodes_start = self.act(bench, self.least.tenfold("nodes")) if start and "nodes" in tenfold else None
        yield table.row(self.title, self.described, start, usual, tenfold, nodes_start)
