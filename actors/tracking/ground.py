"""Places tracked boxes on the ground, with their doubt about range."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from actors.arrays import Floats
from actors.geometry import Box, Point
from actors.messages import Track
from actors.tracking.camera_motion import is_still
from actors.tracking.mount import STATURE_M, Calibration, GuessedMount, Sight, Sightlines
from actors.tracking.tracker import Match, Observation

_EDGE_DOUBT = 0.025  # of a box's height, for its top or bottom; assumed, with the swing of a gait
_LEAST_DOUBT_PX = 1.0
_STATURE_DOUBT = 0.07  # of the mean: how adults' heights spread
_FARTHEST_M = 300.0
_FORGET_S = 60.0
_MEASURE_EVERY_M = 0.3  # on one spot, stature is measured with the same error every time
_SETTLE_M_S = 0.1  # far below what any rule reads as walking
_SETTLE_S = 10.0
_LARGEST_OFFSET_M = 0.6
_FIRM_SCORE, _FAINT_DOUBT = 0.5, 2.0  # the faintest boxes are taken to be three times as far off


def feet_range_m(sight: Sight, farthest_m: float = _FARTHEST_M) -> float:
    """Where the line to the feet meets the ground."""
    return sight.eye[2] / max(sight.feet_slope, sight.eye[2] / farthest_m)


def apparent_stature_m(sight: Sight) -> float:
    """How tall someone is if their feet are on the ground. A climber seems a giant."""
    return feet_range_m(sight) * (sight.feet_slope - sight.head_slope)


def range_m(sight: Sight, stature_m: float, stature_doubt: float) -> tuple[float, float]:
    """The range and its doubt, from the feet and from the size, each weighted by how well it is known."""
    span = max(sight.feet_slope - sight.head_slope, 1e-4)
    edge = max(_EDGE_DOUBT * span, _LEAST_DOUBT_PX * sight.slope_per_px)
    by_feet, by_size = feet_range_m(sight), min(stature_m / span, _FARTHEST_M)
    feet_doubt = by_feet**2 / sight.eye[2] * edge
    if not sight.feet_in_view:
        above_m = sight.eye[2] - stature_m
        if sight.head_in_view and above_m > 0.5 and sight.head_slope > 0:
            by_head = min(above_m / sight.head_slope, by_feet)
            return by_head, by_head * stature_m * stature_doubt / above_m + feet_doubt
        return min(by_feet, by_size), min(by_feet, by_size) / 2
    if not sight.head_in_view:
        return by_feet, feet_doubt
    size_doubt = by_size * math.hypot(math.sqrt(2) * edge / span, stature_doubt)
    trust = size_doubt**2 / (feet_doubt**2 + size_doubt**2)
    # Feet that are hidden or off the ground make the two disagree, and then neither is sure.
    doubt = max(feet_doubt * math.sqrt(trust), abs(by_feet - by_size) / 3)
    return trust * by_feet + (1 - trust) * by_size, doubt


@dataclass(slots=True)
class _Person:
    seen_s: float
    box: Box
    at: Point = (0.0, 0.0)
    offset: Point = (0.0, 0.0)
    feet_slope: float = 0.0
    slope_offset: float = 0.0
    measured_at: Point = (math.inf, math.inf)
    statures_m: deque[float] = field(default_factory=lambda: deque(maxlen=40))
    stature_m: float = STATURE_M

    def measure(self, sight: Sight) -> None:
        self.statures_m.append(apparent_stature_m(sight))
        self.stature_m, self.measured_at = min(max(median(self.statures_m), 1.0), 2.1), self.at

    def locate(self, sight: Sight) -> tuple[Point, float]:
        stature_doubt = _STATURE_DOUBT if len(self.statures_m) > 5 else 2 * _STATURE_DOUBT
        distance_m, doubt_m = range_m(sight, self.stature_m, stature_doubt)
        return sight.at(distance_m), doubt_m


class Ground:
    """Turns each frame's matches into tracks in site coordinates."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._people: dict[int, _Person] = {}

    def place(self, seen: Observation, matches: Sequence[Match]) -> tuple[tuple[Track, ...], Sightlines]:
        lines = self._calibration.sightlines(seen.view, [match.box for match in matches])
        self._people = {key: person for key, person in self._people.items() if seen.time_s - person.seen_s < _FORGET_S}
        if seen.picture_motion is not None and not is_still(seen.picture_motion):
            for person in self._people.values():
                person.box = _carried(person.box, seen.picture_motion)
        return tuple(self._track(match, seen.time_s, lines) for match in matches), lines

    def _track(self, match: Match, now_s: float, lines: Sightlines) -> Track:
        if (person := self._people.get(match.identity)) is None:
            person = self._people[match.identity] = _Person(now_s, match.box)
        sight = lines.sight(match.box)
        if isinstance(self._calibration, GuessedMount):
            if now_s > person.seen_s:
                _steady(person, lines, now_s)
        elif sight.feet_in_view and sight.head_in_view and math.dist(person.at, person.measured_at) > _MEASURE_EVERY_M:
            person.measure(sight)
        (x, y), doubt_m = person.locate(sight)
        doubt_m *= 1 + _FAINT_DOUBT * max(0.0, 1 - match.score / _FIRM_SCORE)
        moved = None
        if math.hypot(*person.offset) > _LARGEST_OFFSET_M:
            moved, person.offset = (-person.offset[0], -person.offset[1]), (0.0, 0.0)
        person.seen_s, person.box, person.at = now_s, match.box, (x + person.offset[0], y + person.offset[1])
        if shift := person.slope_offset:
            sight = replace(sight, feet_slope=sight.feet_slope + shift, head_slope=sight.head_slope + shift)
        person.feet_slope = sight.feet_slope
        return Track(match.identity, person.at, doubt_m, match.score, match.box, sight, moved)


def _steady(person: _Person, lines: Sightlines, now_s: float) -> None:
    """A new guess at the mount, or a turn of the camera, moves the whole map. That must not read as a walk or a
    jump, so each person keeps the difference as an offset, which fades slowly or is handed on as `map_moved`."""
    sight, elapsed_s = lines.sight(person.box), now_s - person.seen_s
    (x, y), _ = person.locate(sight)
    east, north = person.at[0] - x, person.at[1] - y
    keep = max(0.0, 1 - _SETTLE_M_S * elapsed_s / max(math.hypot(east, north), 1e-9))
    person.offset = east * keep, north * keep
    person.slope_offset = (person.feet_slope - sight.feet_slope) * math.exp(-elapsed_s / _SETTLE_S)


def _carried(box: Box, motion: Floats) -> Box:
    (x1, y1, x2, y2), ((a, b, right), (c, d, down)) = box, motion.tolist()
    return a * x1 + b * y1 + right, c * x1 + d * y1 + down, a * x2 + b * y2 + right, c * x2 + d * y2 + down
