"""Someone enters an armed zone, stays in it, or crosses a tripwire."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Generic, TypeVar

from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point
from actors.messages import Track
from actors.schedule import Location
from actors.tracking.mount import STATURE_M
from actors.zone import Zone

_PARTY_M = 4.0  # people who enter this close together are one incident
_MARGIN_M = (0.1, 0.4)  # how far past a line someone must be: their doubt about range, within these bounds
_Note = TypeVar("_Note")


def position_in(zone: Zone, track: Track) -> Point | None:
    """In the zone's own units. A table of trajectories has no pixels."""
    if zone.units == "m":
        return track.at
    return ((track.box[0] + track.box[2]) / 2, track.box[3]) if track.box else None


def is_ignored(zones: Sequence[Zone], track: Track, moment: datetime | None, location: Location | None) -> bool:
    """Whether it is inside one of these areas, in its hours. A node unsure of the time ignores nobody."""
    return any(
        (point := position_in(zone, track)) and zone.depth(point) >= 0 and zone.schedule.holds(moment, location)
        for zone in zones
    )


def _standing_point(zone: Zone, trail: Trail) -> tuple[Point, float] | None:
    """Where someone is, and by how much they must clear a line for jitter not to be the cause."""
    track = trail.last
    if (point := position_in(zone, track)) is None or not trail.is_credible:
        return None
    if track.box is None:
        return point, 0.0
    if zone.units == "px":
        return point, _MARGIN_M[0] * (track.box[3] - track.box[1]) / STATURE_M
    return trail.motion.at, min(max(track.doubt_m, _MARGIN_M[0]), _MARGIN_M[1])


class _ZoneRule(Generic[_Note]):
    """Keeps a note on each trail for as long as that lives."""

    def __init__(self, zone: Zone, location: Location | None) -> None:
        self._zone, self._location, self.kinds = zone, location, (zone.kind,)
        self._notes: dict[Trail, _Note] = {}

    def _standing(self, scene: Scene) -> Iterator[tuple[Trail, Point, float]]:
        alive = set(scene.trails)
        self._notes = {trail: note for trail, note in self._notes.items() if trail in alive}
        return ((trail, *where) for trail in scene.present if (where := _standing_point(self._zone, trail)))

    def _is_armed(self, scene: Scene) -> bool:
        return self._zone.schedule.is_armed(scene.moment, self._location)

    def _finding(self, trail: Trail, measurement: float) -> Finding:
        sure = confidence([trail], math.inf, 1)
        return Finding(self._zone.kind, trail.motion.at, (trail,), measurement, sure, _PARTY_M, self._zone.name)


class Area(_ZoneRule[float]):
    """Notes when each person entered."""

    def check(self, scene: Scene) -> Iterator[Finding]:
        for trail, point, margin in self._standing(scene):
            depth = self._zone.depth(point)
            if depth < -2 * margin or not self._is_armed(scene):
                self._notes.pop(trail, None)
            elif depth >= margin or trail in self._notes:
                if trail not in self._notes:
                    self._notes[trail] = self._inherited_s(trail, scene)
                if (inside_s := scene.now_s - self._notes[trail]) >= self._zone.dwell:
                    yield self._finding(trail, inside_s)

    def _inherited_s(self, trail: Trail, scene: Scene) -> float:
        """Someone first seen where another was lost inside the zone carries on that one's time."""
        lost = (
            entered_s
            for other, entered_s in self._notes.items()
            if other.seen_s < trail.times_s[0] and math.dist(other.motion.at, trail.tracks[0].at) < _PARTY_M / 2
        )
        return min(lost, default=scene.now_s)


class Tripwire(_ZoneRule[Point]):
    """Notes where each person last stood clear of the line."""

    def check(self, scene: Scene) -> Iterator[Finding]:
        for trail, point, margin in self._standing(scene):
            if -self._zone.depth(point) > margin:
                before = self._notes.get(trail) or position_in(self._zone, trail.tracks[0]) or point
                self._notes[trail] = point
                if self._zone.is_crossed(before, point) and self._is_armed(scene):
                    yield self._finding(trail, trail.motion.speed_m_s)
