"""What should raise an alert: the scripted anomalies, and whoever really sets off an armed zone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from actors.geometry import Point, View
from actors.schedule import later
from actors.zone import Zone
from twin.scenario.scenario import Scenario
from twin.world import World

_STEP_S = 0.25
_PARTY_S, _PARTY_M = 3.0, 4.0  # people who enter this close together make one event
_RETURN_S = 30.0  # and so does someone who steps out and back within this time


@dataclass(slots=True)
class Truth:
    """Something that should raise an alert."""

    kind: str
    figures: tuple[int, ...]
    start_s: float
    end_s: float
    at: Point
    zone: str | None = None


def truths(scenario: Scenario, world: World, duration_s: float) -> list[Truth]:
    """Every scripted anomaly and zone event that begins within the run, earliest first."""
    found = [Truth(i.kind, i.figures, i.start_s, i.end_s, i.at) for i in world.incidents if i.start_s < duration_s]
    watchers = [_ZoneWatcher(zone, scenario) for zone in scenario.zones if not zone.ignore]
    for time_s in np.arange(0, min(duration_s, world.end_s) if watchers else 0, _STEP_S).tolist():
        places = {figure: (x, y) for figure, (x, y, _) in world.positions(time_s).items()}
        for watcher in watchers:
            watcher.step(time_s, places)
    return sorted(found + [truth for watcher in watchers for truth in watcher.found], key=lambda truth: truth.start_s)


class _ZoneWatcher:
    def __init__(self, zone: Zone, scenario: Scenario) -> None:
        self._zone, self._scenario = zone, scenario
        self._before: dict[int, Point] = {}
        self._entered_s: dict[int, float] = {}
        self._latest: dict[int, Truth] = {}
        self.found: list[Truth] = []

    def step(self, time_s: float, places: dict[int, Point]) -> None:
        points = {
            figure: self._in_units(self._zone, at) for figure, at in places.items() if not self._ignored(time_s, at)
        }
        for figure in self._offenders(time_s, points):
            truth = self._latest.get(figure)
            if truth is None or time_s - truth.end_s > _RETURN_S:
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
        for truth in self.found[-5:]:
            if time_s - truth.start_s <= _PARTY_S and math.dist(truth.at, at) <= _PARTY_M:
                return truth
        self.found.append(Truth(self._zone.kind, (), time_s, time_s, at, self._zone.name))
        return self.found[-1]

    def _ignored(self, time_s: float, at: Point) -> bool:
        scenario = self._scenario
        inside = (zone for zone in scenario.zones if zone.ignore and zone.depth(self._in_units(zone, at)) >= 0)
        return any(zone.schedule.holds(later(scenario.start_moment, time_s), scenario.location) for zone in inside)

    def _in_units(self, zone: Zone, at: Point) -> Point:
        if zone.units == "m":
            return at
        [node] = self._scenario.nodes
        view = View(node.camera.width, node.camera.height, node.camera.fov_deg, node.patrol.pose)
        (x, y), _ = view.project(np.subtract((*at, 0), node.at))
        return float(x), float(y)
