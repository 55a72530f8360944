"""What keeps coming for as long as a run lasts. It is made when the run gets near it, and forgotten afterwards."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from twin.world.recent import Recent
from twin.world.timeline import Passing, Timeline

Thing = TypeVar("Thing", bound=Passing)
Mark = TypeVar("Mark")

_PARTIES_A_PAGE = 32  # A page takes about 30 ms to make.
_SPARE_PAGES = 6


class _Bookmark(NamedTuple, Generic[Mark]):
    """All that it takes to make a page again. `first` counts the things before it."""

    first: int
    rng_state: Mapping[str, Any]
    mark: Mark


class Procession(Generic[Thing]):
    """Things are numbered in the order of coming. Any moment may be asked about, in any order, with the same answer.

    `source` yields parties in the order of their earliest starts, each with a mark from which it can go on. It draws
    from the generator that it is given and from no other that it keeps.
    """

    def __init__(
        self,
        source: Callable[[np.random.Generator, Mark], Iterator[tuple[Sequence[Thing], Mark]]],
        rng: np.random.Generator,
        mark: Mark,
    ) -> None:
        self._source, self._rng = source, rng
        self._bookmarks: list[_Bookmark[Any]] = [_Bookmark(0, rng.bit_generator.state, mark)]
        self._pages, self._made_until_s = Timeline(), -math.inf
        self._kept = Recent[int, tuple[list[Thing], Timeline]](_SPARE_PAGES)

    def __getitem__(self, number: int) -> Thing:
        """Of one that `at` has given."""
        page = bisect_right(self._bookmarks, number, key=lambda bookmark: bookmark.first) - 1
        return self._page(page)[0][number - self._bookmarks[page].first]

    def at(self, time_s: float, before_s: float = 0.0) -> dict[int, Thing]:
        """Those under way, or that start within `before_s`, by number."""
        while self._made_until_s <= time_s + before_s:
            self._page(len(self._bookmarks) - 1)
        pages, found = self._pages.at(time_s, before_s), dict[int, Thing]()
        self._kept.need(len(pages))
        for page in pages:
            (things, timeline), first = self._page(page), self._bookmarks[page].first
            found |= {first + index: things[index] for index in timeline.at(time_s, before_s)}
        return found

    def next_s(self, time_s: float) -> float:
        """The first moment from this one on at which any is under way, or infinity."""
        while self._made_until_s <= time_s:
            self._page(len(self._bookmarks) - 1)
        soonest_s = self._pages.next_s(time_s)
        if soonest_s > time_s:
            return soonest_s
        within_s = min(self._page(page)[1].next_s(time_s) for page in self._pages.at(time_s))
        return min(within_s, self._pages.next_start_s(time_s))

    def _page(self, page: int) -> tuple[list[Thing], Timeline]:
        return self._kept.get(page, self._make)

    def _make(self, page: int) -> tuple[list[Thing], Timeline]:
        first, self._rng.bit_generator.state, mark = self._bookmarks[page]
        parties = list(islice(self._source(self._rng, mark), _PARTIES_A_PAGE))
        things = [thing for party, _ in parties for thing in party]
        timeline = Timeline(things)
        if page == len(self._bookmarks) - 1 and self._made_until_s < math.inf:
            self._made_until_s = math.inf
            if len(parties) == _PARTIES_A_PAGE:
                self._made_until_s = min(thing.start_s for thing in parties[-1][0])
                self._bookmarks.append(_Bookmark(first + len(things), self._rng.bit_generator.state, parties[-1][1]))
            self._pages.extend([timeline] if things else [])
        return things, timeline
