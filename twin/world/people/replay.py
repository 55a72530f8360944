"""Recorded trajectories as tracks for figures to act."""

import math

import numpy as np

from twin.scenario.traffic import Replay
from twin.trajectories import read_trajectories
from twin.world.layout import turning
from twin.world.people.track import Track

_FINEST_S = 0.2  # A track is smoothed over three times this, so closer rows would add nothing.
_STILL_M_S = 0.25  # Below this, the direction of a recorded step is mostly noise.


def replayed(replay: Replay) -> list[Track]:
    """One track for each id with two rows or more, in order of appearance."""
    recordings = list(read_trajectories(replay.file).values())
    first_s, turn = recordings[0][0, 0], turning(math.radians(replay.heading_deg))[:2, :2]
    tracks = []
    for rows in recordings:
        since_s = rows[:, 0] - rows[0, 0]
        if since_s[-1] < 1e-3:
            continue
        kept = np.union1d(np.unique(since_s // _FINEST_S, return_index=True)[1], [len(rows) - 1])
        places = rows[kept, 1:] @ turn + replay.offset
        track = Track(float(replay.start + rows[0, 0] - first_s), places[0])
        for place, duration_s in zip(places[1:], np.diff(since_s[kept]).tolist(), strict=True):
            still = math.dist(place, track.place) < _STILL_M_S * duration_s
            track.step(place, duration_s, track.heading_rad if still else None)
        tracks.append(track)
    return tracks
