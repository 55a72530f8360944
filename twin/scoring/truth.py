"""What should raise an alert: scripted anomalies, objects searched for, and whoever sets off an armed zone."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, View
from actors.schedule import later
from actors.zone import Zone
from twin.scenario.scenario import Scenario
from twin.world import World
from twin.world.people.track import Track

EARLY_S = 1.0  # how far outside an event a frame, or an alert before it, may be and still be about it
LATE_S = 6.0  # how long after an event an alert may be raised and still be about it

_STEP_S = 0.25
PARTY_S, PARTY_M = 3.0, 4.0  # people who enter this close together make one event
RETURN_S = 30.0  # and so does someone who steps out and back within this time


@dataclass(slots=True)
class Truth:
    """Something that should raise an alert. For an object, `thing` is its index and `searchers` name the nodes."""

    kind: str
    figures: tuple[int, ...]
    start_s: float
    end_s: float
    at: Point
    zone: str | None = None
    thing: int | None = None
    searchers: frozenset[str] = frozenset()


def truths(scenario: Scenario, world: World, duration_s: float) -> list[Truth]:
    """Every scripted anomaly, object searched for and zone event that begins within the run, earliest first."""
    found = [Truth(i.kind, i.figures, i.start_s, i.end_s, i.at) for i in world.incidents if i.start_s < duration_s]
    found += _things(scenario, world, duration_s)
    if watchers := [_ZoneWatcher(zone, scenario) for zone in scenario.zones if not zone.ignore]:
        walks = [_walk(track, duration_s) for track in world.tracks]
        for watcher in watchers:
            found += watcher.watch(walks)
    return sorted(found, key=lambda truth: truth.start_s)


def _things(scenario: Scenario, world: World, duration_s: float) -> Iterator[Truth]:
    wanted = {node.name: node.search.names for node in scenario.nodes}
    for index, prop in enumerate(world.props.all):
        thing, (x, y, _) = prop.thing, prop.place(prop.thing.start).tolist()
        searchers = frozenset(name for name, kinds in wanted.items() if thing.kind in kinds)
        if searchers and thing.start < duration_s:
            yield Truth(thing.kind, (), thing.start, min(thing.end_s, duration_s), (x, y), None, index, searchers)


class _Walk(NamedTuple):
    """Where a figure is at each step of time from `first` on."""

    first: int
    places: Floats


def _walk(track: Track, duration_s: float) -> _Walk:
    first, last = (math.ceil(time_s / _STEP_S) for time_s in (track.start_s, min(track.end_s, duration_s)))
    return _Walk(first, track.places(np.arange(first, last, dtype=float) * _STEP_S))


class _ZoneWatcher:
    def __init__(self, zone: Zone, scenario: Scenario) -> None:
        self._zone, self._scenario = zone, scenario
        self._least, self._most = np.min(zone.outline, axis=0), np.max(zone.outline, axis=0)
        self._before: dict[int, Point] = {}
        self._entered_s: dict[int, float] = {}
        self._latest: dict[int, Truth] = {}
        self._found: list[Truth] = []

    def watch(self, walks: Sequence[_Walk]) -> list[Truth]:
        """Only the steps at which someone is by the zone are taken, so empty hours and far people cost nothing."""
        near: defaultdict[int, dict[int, Point]] = defaultdict(dict)
        for figure, (first, places) in enumerate(walks):
            for step in self._steps_nearby(places):
                near[first + step][figure] = places.item(step, 0), places.item(step, 1)
        for step in sorted(near):
            if step - 1 not in near:
                self._before, self._entered_s = {}, {}
            self._step(step * _STEP_S, near[step])
        return self._found

    def _steps_nearby(self, places: Floats) -> list[int]:
        """Both ends of each stride that may touch the box round the zone."""
        points = self._in_units(self._zone, places)
        before, after = np.r_[points[:1], points[:-1]], np.r_[points[1:], points[-1:]]
        least, most = np.minimum(np.minimum(before, after), points), np.maximum(np.maximum(before, after), points)
        steps: list[int] = np.flatnonzero(((least <= self._most) & (most >= self._least)).all(axis=1)).tolist()
        return steps

    def _step(self, time_s: float, places: dict[int, Point]) -> None:
        points = {figure: self._point(self._zone, at) for figure, at in places.items() if not self._ignored(time_s, at)}
        for figure in self._offenders(time_s, points):
            truth = self._latest.get(figure)
            if truth is None or time_s - truth.end_s > RETURN_S:
                truth = self._latest[figure] = self._party(time_s, places[figure])
                truth.figures += (figure,)
            truth.end_s = time_s

    def _offenders(self, time_s: float, points: dict[int, Point]) -> Iterator[int]:
        zone, before, self._before = self._zone, self._before, points
        if zone.line:
            touching = [figure for figure, at in points.items() if zone.is_crossed(before.get(figure, at), at)]
        else:
            touching = [figure for figure, at in points.items() if zone.depth(at) >= 0]
        scenario = self._scenario
        if touching and not zone.schedule.is_armed(later(scenario.start_moment, time_s), scenario.location):
            touching = []
        self._entered_s = {figure: self._entered_s.get(figure, time_s) for figure in touching}
        return (figure for figure, entered_s in self._entered_s.items() if time_s - entered_s >= zone.dwell)

    def _party(self, time_s: float, at: Point) -> Truth:
        for truth in self._found[-5:]:
            if time_s - truth.start_s <= PARTY_S and math.dist(truth.at, at) <= PARTY_M:
                return truth
        self._found.append(Truth(self._zone.kind, (), time_s, time_s, at, self._zone.name))
        return self._found[-1]

    def _ignored(self, time_s: float, at: Point) -> bool:
        scenario = self._scenario
        inside = (zone for zone in scenario.zones if zone.ignore and zone.depth(self._point(zone, at)) >= 0)
        return any(zone.schedule.holds(later(scenario.start_moment, time_s), scenario.location) for zone in inside)

    def _point(self, zone: Zone, at: Point) -> Point:
        x, y = at if zone.units == "m" else self._in_units(zone, np.array([at]))[0].tolist()
        return x, y

    def _in_units(self, zone: Zone, places: Floats) -> Floats:
        if zone.units == "m":
            return places
        [node] = self._scenario.nodes
        view = View(node.camera.width, node.camera.height, node.camera.fov_deg, node.patrol.pose)
        return view.project(np.c_[places, np.zeros(len(places))] - node.at)[0]
