"""What gatherings and dispersions share: who stands together, and whether they lie to all sides."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from actors.behaviours.scene import centre
from actors.behaviours.trail import Motion, Trail
from actors.geometry import Point

HUDDLE_M = 2.2  # the radius of a group that stands together
APART_M = 3.0  # from the group's middle: this far is no longer with it
_STANDING_M_S = 0.4
_ONE_WAY = 0.75  # mean of unit directions: above this, people came or went as one party


def is_standing(motion: Motion) -> bool:
    return motion.speed_m_s < _STANDING_M_S + min(motion.doubt_m_s, 0.4) and motion.doubt_m_s < math.inf


def huddles(places: Mapping[Trail, Point], least: int) -> Iterator[tuple[Point, list[Trail]]]:
    """The middle and the members of each close group of at least this many, largest first."""
    left = dict(places)
    while len(left) >= least:
        near = ([at for at in left.values() if math.dist(at, seed) < 1.5 * HUDDLE_M] for seed in left.values())
        groups = ([t for t, at in left.items() if math.dist(at, middle) < HUDDLE_M] for middle in map(centre, near))
        members = max(groups, key=len)
        if len(members) < least:
            return
        yield centre([left.pop(trail) for trail in members]), members


def all_sides(middle: Point, places: Sequence[Point]) -> bool:
    """Whether these places lie round the middle rather than to one side."""
    directions = [((x - middle[0]) / d, (y - middle[1]) / d) for x, y in places if (d := math.dist((x, y), middle))]
    return bool(directions) and math.hypot(*centre(directions)) < _ONE_WAY


def most_at_once(trails: Sequence[Trail], since_s: float) -> int:
    """How many were seen in one frame, more than once. One person's broken trail must not count as two people."""
    counts = Counter(time_s for trail in trails for time_s in trail.times_s[trail.index(since_s) :])
    return sorted([0, 0, *counts.values()])[-2]
