"""The evidence in one frame. Each cue is a level, at 1 of which an alert is warranted, and a place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats
from actors.geometry import Box
from actors.usual.model import Usual
from actors.usual.movement import SETTLED_S, Movement
from actors.usual.people import Person

# Levels in paces were chosen on the UCSD and UMN clips; the others are assumptions.
ALERT_PACES = 1.5
"""One thing must go this many times the usual pace. Walkers seldom reach 1.4; cyclists ride at 1.3 to 3."""
CROWD_PACES = 1.25
"""So must the median of all that moves. It stays under 1 on a walkway with bikes, and passes 1.5 in an escape."""
ALERT_HEIGHTS_S = 1.7
CROWD_HEIGHTS_S = 1.3
"""The same without a learned view: 2.9 m/s and 2.2 m/s for someone 1.7 m tall. Few people walk at 2 m/s."""
CROWD = 3
"""So many people must go that fast."""
POINTS_PER_THING = 4
"""Fewer points that agree may be a swinging foot or a mismatch."""
THING_HEIGHTS = 0.4
APART_HEIGHTS = 1.2
"""Points within the first distance are one thing; points beyond the second are another. In body heights."""
DOUBT_S = 0.05
"""A speed measured over a short span is discounted, as if it had taken this much longer."""
FASTEST_POINTS = 48
"""Only so many are grouped into things, which bounds the cost."""
SQUAT_SPREADS = 2.2
"""At this many standard deviations too wide and too short, the cue reaches its ceiling."""
SQUAT_CEILING = 0.95
"""Build alone never warrants an alert: a wheelchair, a pram or someone who crouches is no incident."""


@dataclass(frozen=True, slots=True)
class Cue:
    level: float
    box: Box | None = None
    """In the working picture."""


NOTHING = Cue(0.0)


def haste_in_view(movement: Movement, usual: Usual) -> tuple[Cue, Cue]:
    """The fastest thing and the crowd as a whole, each point against the pace at its own place and heading.

    A thing goes as fast as the slowest of its `POINTS_PER_THING` fastest points. There is a crowd if as many
    points move well apart from it.
    """
    movement = movement.settled(min(SETTLED_S, movement.span_s.max(initial=0)))
    if len(movement.span_s) < POINTS_PER_THING:
        return NOTHING, NOTHING
    paces = movement.speed_px_s / usual.pace_px_s(movement) * movement.span_s / (movement.span_s + DOUBT_S)
    order = np.argsort(-paces, kind="stable")
    paces, at_px = paces[order], movement.at_px[order]

    x, y = at_px[:FASTEST_POINTS].T
    height_px = usual.build.height_at(at_px[:FASTEST_POINTS])
    near = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 < (THING_HEIGHTS * height_px[:, None]) ** 2
    slowest = (near.cumsum(axis=1) < POINTS_PER_THING).sum(axis=1)
    middle = int(slowest.argmin())
    if slowest[middle] == len(x):
        return NOTHING, NOTHING
    size_px = height_px[middle] * np.array([2 * THING_HEIGHTS, 1])
    thing = Cue(float(paces[slowest[middle]]) / ALERT_PACES, _around(at_px[[middle]], size_px))

    apart = np.hypot(*(at_px - at_px[middle]).T) > APART_HEIGHTS * height_px[middle]
    if np.count_nonzero(apart) < POINTS_PER_THING:
        return thing, NOTHING
    half = len(paces) // 2
    return thing, Cue(float(paces[half]) / CROWD_PACES, _around(at_px[:half], size_px / 2))


def haste_of_people(people: Sequence[Person]) -> tuple[Cue, Cue]:
    """The fastest person and the fastest crowd, in their own body heights a second."""
    ranked = sorted(people, key=_heights_s, reverse=True)

    def slowest_of(count: int, alert_heights_s: float) -> Cue:
        if len(ranked) < count:
            return NOTHING
        lefts, tops, rights, bottoms = zip(*map(_box_of, ranked[:count]), strict=True)
        return Cue(_heights_s(ranked[count - 1]) / alert_heights_s, (min(lefts), min(tops), max(rights), max(bottoms)))

    return slowest_of(1, ALERT_HEIGHTS_S), slowest_of(CROWD, CROWD_HEIGHTS_S)


def _heights_s(person: Person) -> float:
    """By the longer side, since the box of someone cut off at the waist or bent over is not their height."""
    return abs(person.velocity) / max(person.height, 2 * person.width)


def _box_of(person: Person) -> Box:
    x, y, across, up = person.centre.real, person.centre.imag, person.width / 2, person.height / 2
    return x - across, y - up, x + across, y + up


def squatness(people: Sequence[Person], usual: Usual) -> Cue:
    """Whoever is most both wider and shorter than people at their place: they sit, ride or push something.

    Either alone is ordinary: two people in one box are wide, and someone half hidden is short.
    """
    if not people:
        return NOTHING
    rows = np.array([(each.centre.real, each.centre.imag, each.width, each.height, each.followed_s) for each in people])
    at_px, size_px, followed_s, build = rows[:, :2], rows[:, 2:4], rows[:, 4], usual.build
    feet_px = at_px + size_px * (0, 0.5)
    height_px = build.height_at(feet_px) / max(1 + build.height_px[2] / 2, 0.5)
    errors = np.log(size_px / (height_px[:, None] * (build.width_heights, 1))) / build.spread
    uncut = ((at_px - size_px / 2 > 2) & (at_px + size_px / 2 < np.subtract(usual.size, 2))).all(axis=1)
    spreads = np.minimum(errors[:, 0], -errors[:, 1]) * np.minimum(followed_s, 1) * uncut
    most = int(spreads.argmax())
    return Cue(float(np.clip(spreads[most] / SQUAT_SPREADS, 0, 1)) * SQUAT_CEILING, _box_of(people[most]))


def _around(centres_px: Floats, sizes_px: Floats) -> Box:
    x1, y1 = (centres_px - sizes_px / 2).min(axis=0).tolist()
    x2, y2 = (centres_px + sizes_px / 2).max(axis=0).tolist()
    return x1, y1, x2, y2
