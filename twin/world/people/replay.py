"""Recorded trajectories as tracks for figures to act."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats
from twin.scenario.traffic import Replay
from twin.trajectories import read_trajectories
from twin.world.layout import turning
from twin.world.people.track import Track

_FINEST_S = 0.2  # A track is smoothed over three times this, so closer rows would add nothing.
_STILL_M_S = 0.25  # Below this, the direction of a recorded step is mostly noise.


class Recorded(NamedTuple):
    """One person's places on the site, and when they were at each."""

    start_s: float
    since_s: Floats
    places: Floats

    @property
    def end_s(self) -> float:
        return self.start_s + float(self.since_s[-1])

    def acted(self) -> list[Track]:
        track = Track(self.start_s, self.places[0])
        for place, duration_s in zip(self.places[1:], np.diff(self.since_s).tolist(), strict=True):
            still = math.dist(place, track.place) < _STILL_M_S * duration_s
            track.step(place, duration_s, track.heading_rad if still else None)
        return [track]


def replayed(replay: Replay) -> Iterator[Recorded]:
    """One for each id with two rows or more, in order of appearance."""
    recordings = list(read_trajectories(replay.file).values())
    first_s, turn = recordings[0][0, 0], turning(math.radians(replay.heading_deg))[:2, :2]
    for rows in recordings:
        since_s = rows[:, 0] - rows[0, 0]
        if since_s[-1] >= 1e-3:
            kept = np.union1d(np.unique(since_s // _FINEST_S, return_index=True)[1], [len(rows) - 1])
            places = rows[kept, 1:] @ turn + replay.offset
            yield Recorded(float(replay.start + rows[0, 0] - first_s), since_s[kept], places)
