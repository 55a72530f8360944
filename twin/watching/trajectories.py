"""A table of trajectories in the place of camera, detector and tracker."""

import math
from itertools import pairwise
from pathlib import Path
from statistics import median

from actors.geometry import View
from actors.messages import Frame, Track, Tracks
from twin.trajectories import read_trajectories


class TrajectoryFrames:
    """People keep their numbers, or are numbered in order if they have names.

    A frame is one round of samples. Someone sampled later in the round is placed where they were at its start.
    """

    def __init__(self, path: Path) -> None:
        people = read_trajectories(path)
        numbered = all(name.isdecimal() for name in people) and len({int(name) for name in people}) == len(people)
        period_s = median([b[0] - a[0] for rows in people.values() for a, b in pairwise(rows)] or [1.0])
        samples = sorted(
            (row[0], int(name) if numbered else order, row, before)
            for order, (name, rows) in enumerate(people.items(), 1)
            for row, before in zip(rows, [rows[0], *rows], strict=False)
        )
        rounds: list[tuple[float, dict[int, Track]]] = [(-math.inf, {})]
        for time_s, identity, (_, x, y), (before_s, from_x, from_y) in samples:
            if identity in rounds[-1][1] or time_s - rounds[-1][0] > 0.95 * period_s:
                rounds.append((time_s, {}))
            start_s, tracks = rounds[-1]
            back = (time_s - start_s) / (time_s - before_s) if time_s > before_s else 0.0
            if time_s == start_s or time_s > before_s:  # a first sample cannot be traced back
                tracks[identity] = Track(identity, (x + (from_x - x) * back, y + (from_y - y) * back))
        self.fps = 1 / period_s
        self.frames = [
            Tracks(Frame(number, start_s, View(0, 0)), tuple(tracks[identity] for identity in sorted(tracks)))
            for number, (start_s, tracks) in enumerate(rounds[1:], 1)
        ]
