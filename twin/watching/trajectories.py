"""A table of trajectories in the place of camera, detector and tracker."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

from actors.geometry import View
from actors.messages import Frame, Track, Tracks
from twin.trajectories import read_trajectories


class TrajectoryFrames:
    """Each distinct time is a frame. People keep their numbers, or are numbered in order if they have names."""

    def __init__(self, path: Path) -> None:
        people = read_trajectories(path)
        numbered = all(name.isdecimal() for name in people) and len({int(name) for name in people}) == len(people)
        self._by_time: dict[float, list[Track]] = {}
        for order, (name, rows) in enumerate(people.items(), 1):
            for time_s, x, y in rows:
                self._by_time.setdefault(time_s, []).append(Track(int(name) if numbered else order, (x, y)))
        self._times_s = sorted(self._by_time)
        self.length = len(self._times_s)
        self.fps = 1 / median([b - a for a, b in pairwise(self._times_s)] or [1.0])

    def frames(self, step: int) -> Iterator[Tracks]:
        for index in range(0, self.length, step):
            time_s = self._times_s[index]
            tracks = sorted(self._by_time[time_s], key=lambda track: track.identity)
            yield Tracks(Frame(index + 1, time_s, View(0, 0)), tuple(tracks))
