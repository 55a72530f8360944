"""Finds what is under way at a moment, among the thousands of things in a long run."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Passing(Protocol):
    @property
    def start_s(self) -> float: ...

    @property
    def end_s(self) -> float: ...


class Timeline:
    def __init__(self, things: Sequence[Passing]) -> None:
        self._starts_s = np.array([thing.start_s for thing in things])
        self._ends_s = np.array([thing.end_s for thing in things])
        self.end_s = float(self._ends_s.max(initial=0))

    def at(self, time_s: float) -> list[int]:
        """The indices of those that have started and not ended."""
        indices: list[int] = ((self._starts_s <= time_s) & (time_s < self._ends_s)).nonzero()[0].tolist()
        return indices
