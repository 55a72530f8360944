"""Someone enters an armed zone, stays in it, or crosses a tripwire."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point
from actors.messages import Track
from actors.schedule import Location
from actors.tracking.mount import STATURE_M
from actors.zone import Zone

_PARTY_M = 4.0  # people who enter this close together are one incident
_MARGIN_M = (0.1, 0.4)  # how far past a line someone must be: their doubt about range, within these bounds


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


@dataclass(slots=True)
class Area:
    zone: Zone
    location: Location | None
    _entered_s: dict[Trail, float] = field(default_factory=dict)

    @property
    def kinds(self) -> tuple[str]:
        return (self.zone.kind,)

    def check(self, scene: Scene) -> Iterator[Finding]:
        zone, alive = self.zone, set(scene.trails)
        self._entered_s = {trail: time_s for trail, time_s in self._entered_s.items() if trail in alive}
        for trail in scene.present:
            if (standing := _standing_point(zone, trail)) is None:
                continue
            depth, margin = zone.depth(standing[0]), standing[1]
            if depth < -2 * margin or not zone.schedule.is_armed(scene.moment, self.location):
                self._entered_s.pop(trail, None)
            elif depth >= margin or trail in self._entered_s:
                if trail not in self._entered_s:
                    self._entered_s[trail] = self._inherited_s(trail, scene)
                inside_s = scene.now_s - self._entered_s[trail]
                if inside_s >= zone.dwell:
                    sure = confidence([trail], math.inf, 1)
                    yield Finding(zone.kind, trail.motion.at, (trail,), inside_s, sure, _PARTY_M, zone.name)

    def _inherited_s(self, trail: Trail, scene: Scene) -> float:
        """Someone first seen where another was lost inside the zone carries on that one's time."""
        lost = (
            entered_s
            for other, entered_s in self._entered_s.items()
            if other.seen_s < trail.times_s[0] and math.dist(other.motion.at, trail.tracks[0].at) < _PARTY_M / 2
        )
        return min(lost, default=scene.now_s)


@dataclass(slots=True)
class Tripwire:
    zone: Zone
    location: Location | None
    _last_clear: dict[Trail, Point] = field(default_factory=dict)

    @property
    def kinds(self) -> tuple[str]:
        return (self.zone.kind,)

    def check(self, scene: Scene) -> Iterator[Finding]:
        zone, alive = self.zone, set(scene.trails)
        self._last_clear = {trail: point for trail, point in self._last_clear.items() if trail in alive}
        for trail in scene.present:
            if (standing := _standing_point(zone, trail)) is None or -zone.depth(standing[0]) <= standing[1]:
                continue
            before = self._last_clear.get(trail) or position_in(zone, trail.tracks[0]) or standing[0]
            self._last_clear[trail] = standing[0]
            if zone.is_crossed(before, standing[0]) and zone.schedule.is_armed(scene.moment, self.location):
                sure = confidence([trail], math.inf, 1)
                yield Finding(zone.kind, trail.motion.at, (trail,), trail.motion.speed_m_s, sure, _PARTY_M, zone.name)
