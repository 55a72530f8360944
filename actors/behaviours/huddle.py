"""What gatherings and dispersions share: who stands together, and whether they come or go all ways."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from actors.behaviours.trail import CLEAR_SCORE, Motion, Trail
from actors.geometry import Point, wrap_deg

HUDDLE_M = 2.2  # the radius of a group that stands together
APART_M = 3.0  # from the group's middle: this far is no longer with it
_STANDING_M_S = 0.4
_OTHER_WAY_DEG = 35.0
_ONE_PARTY = 0.76  # if a larger share of them go one way, the rest are passers-by
_SHOULDERS_M = 0.6


def is_standing(motion: Motion) -> bool:
    return motion.speed_m_s < _STANDING_M_S + min(motion.doubt_m_s, 0.4) and motion.doubt_m_s < math.inf


def huddles(places: Mapping[Trail, Point], least: int) -> Iterator[tuple[Point, list[Trail]]]:
    """The middle and the members of each close group of at least this many, largest first."""
    if len(places) < least:
        return
    trails, points = list(places), np.array(list(places.values())) @ np.array([1, 1j])
    near = np.abs(points[:, None] - points) < 1.5 * HUDDLE_M
    within = np.abs((near @ points / near.sum(axis=1))[:, None] - points) < HUDDLE_M  # of each one's neighbours' middle
    while len(members := np.flatnonzero(within[within.sum(axis=1).argmax()])) >= least:
        within[:, members] = False
        middle = complex(points[members].mean())
        yield (middle.real, middle.imag), [trails[index] for index in members]


def all_ways(moves: Sequence[Point]) -> bool:
    """Whether these moves go at least three different ways. Two are a party and a passer-by, or two couples."""
    headings_deg = [math.degrees(math.atan2(east, north)) for east, north in moves]
    parties = (sum(abs(wrap_deg(own - other)) < _OTHER_WAY_DEG for other in headings_deg) for own in headings_deg)
    return max(parties, default=0) <= _ONE_PARTY * len(moves) and any(
        all(abs(wrap_deg(a - b)) >= _OTHER_WAY_DEG for a, b in combinations(three, 2))
        for three in combinations(headings_deg, 3)
    )


def most_at_once(trails: Sequence[Trail], since_s: float) -> int:
    """How many were seen clearly apart in one frame, and again half a second later.

    One person's broken trail, or two boxes on one person, must not count as two people.
    """
    frames: defaultdict[float, list[Point]] = defaultdict(list)
    seen = (pair for trail in trails for pair in trail.since(since_s))
    for time_s, track in sorted(seen, key=lambda pair: -pair[1].score):
        apart_m = _SHOULDERS_M if track.score >= CLEAR_SCORE else 2.5 * _SHOULDERS_M
        if all(math.dist(track.at, other) > apart_m for other in frames[time_s]):
            frames[time_s].append(track.at)
    for count in range(len(trails), 0, -1):
        times_s = [time_s for time_s, places in frames.items() if len(places) >= count]
        if times_s and max(times_s) - min(times_s) >= 0.45:
            return count
    return 0
