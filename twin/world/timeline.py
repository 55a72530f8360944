"""Finds what is under way at a moment, among the thousands of things in a long run."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Passing(Protocol):
    @property
    def start_s(self) -> float: ...

    @property
    def end_s(self) -> float: ...


class Timeline:
    """In order of their starts. All before the first to outlast a moment are over, so a long past costs nothing."""

    def __init__(self, things: Sequence[Passing] = ()) -> None:
        self._spans_s = np.empty((0, 2))
        self.extend(things)

    def extend(self, things: Sequence[Passing]) -> None:
        """Their indices follow those that it has."""
        self._spans_s = np.r_[self._spans_s, np.reshape([[thing.start_s, thing.end_s] for thing in things], (-1, 2))]
        starts_s, ends_s = self._spans_s.T
        self._order = starts_s.argsort(kind="stable")
        self._starts_s, self._ends_s = starts_s[self._order], ends_s[self._order]
        self._latest_ends_s = np.maximum.accumulate(self._ends_s)
        self.start_s, self.end_s = float(starts_s.min(initial=math.inf)), float(ends_s.max(initial=0))

    def at(self, time_s: float, before_s: float = 0.0, after_s: float = 0.0) -> list[int]:
        """The indices of those that have started and not ended, or are within these margins of it."""
        first = self._latest_ends_s.searchsorted(time_s - after_s, "right")
        stop = self._starts_s.searchsorted(time_s + before_s, "right")
        if first >= stop:
            return []
        return sorted(self._order[first:stop][time_s - after_s < self._ends_s[first:stop]].tolist())

    def next_s(self, time_s: float) -> float:
        """The first moment from this one on at which any is under way, or infinity."""
        first = self._latest_ends_s.searchsorted(time_s, "right")
        return max(float(self._starts_s[first]), time_s) if first < len(self._starts_s) else math.inf

    def next_start_s(self, time_s: float) -> float:
        """The first start after this moment, or infinity."""
        first = self._starts_s.searchsorted(time_s, "right")
        return float(self._starts_s[first]) if first < len(self._starts_s) else math.inf
