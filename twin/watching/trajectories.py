"""A table of trajectories in the place of camera, detector and tracker."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actors.geometry import View
from actors.messages import Frame, Track, Tracks
from twin.trajectories import read_trajectories


class TrajectoryFrames:
    """People keep their numbers, or are numbered in order if they have names.

    A frame is one round of samples. Someone sampled later in the round is placed where they were at its start.
    """

    def __init__(self, path: Path) -> None:
        people = read_trajectories(path)
        numbers = [int(name) for name in people if name.isdecimal() and len(name) < 19]
        numbered = len(set(numbers)) == len(people)
        lengths = [len(rows) for rows in people.values()]
        identities = np.repeat(numbers if numbered else range(1, len(people) + 1), lengths)
        rows = np.concatenate(list(people.values()))
        earlier = np.arange(len(rows)) - np.r_[False, np.diff(identities) == 0]  # a first sample is its own
        steps_s = rows[:, 0] - rows[earlier, 0]
        self.fps = 1 / (period_s := float(np.median(steps_s[steps_s > 0])) if steps_s.any() else 1.0)
        self._order = np.lexsort((identities, rows[:, 0]))
        self._identities, self._rows, self._earlier = identities, rows, earlier
        self._edges = [*self._round_starts(period_s), len(rows)]
        self.start_s = float(rows[0, 0])
        self.length = len(self._edges) - 1

    def frames(self, step: int = 1) -> Iterator[Tracks]:
        """Frames 1, 1 + step, 1 + 2 step and so on."""
        for index in range(0, self.length, step):
            chosen = self._order[self._edges[index] : self._edges[index + 1]]
            rows, befores = self._rows[chosen].tolist(), self._rows[self._earlier[chosen]].tolist()
            start_s, tracks = rows[0][0], {}
            for identity, (time_s, x, y), (before_s, from_x, from_y) in zip(
                self._identities[chosen].tolist(), rows, befores, strict=True
            ):
                back = (time_s - start_s) / (time_s - before_s) if time_s > before_s else 0.0
                if time_s == start_s or time_s > before_s:  # a first sample cannot be traced back
                    tracks[identity] = Track(identity, (x + (from_x - x) * back, y + (from_y - y) * back))
            yield Tracks(Frame(index + 1, start_s, View(0, 0)), tuple(tracks[identity] for identity in sorted(tracks)))

    def _round_starts(self, period_s: float) -> Iterator[int]:
        start_s, placed = -math.inf, set[int]()
        times_s, traced = self._rows[self._order, 0], self._earlier[self._order] != self._order
        samples = zip(times_s.data, self._identities[self._order].data, traced.data, strict=True)
        for index, (time_s, identity, has_earlier) in enumerate(samples):
            if identity in placed or time_s - start_s > 0.95 * period_s:
                start_s, placed = time_s, set()
                yield index
            if has_earlier or time_s == start_s:
                placed.add(identity)
