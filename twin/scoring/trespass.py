"""Finds who really sets off each armed zone, a stretch of time after another."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy, deepcopy
from typing import Any, NamedTuple, Self

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, View
from actors.schedule import later
from actors.zone import Zone
from twin.scenario.scenario import Scenario
from twin.scoring.truth import PARTY_M, PARTY_S, RETURN_S, Truth
from twin.world import World

STEP_S = 0.25


class Walk(NamedTuple):
    """Where a figure is at each step of time from `first` on."""

    first: int
    places: Floats


def walks(world: World, steps: range) -> dict[int, Walk]:
    """By figure, with one more step at each end, since a stride may cross a zone between two."""
    found, stop = {}, min(steps.stop + 1, math.ceil(world.duration_s / STEP_S))
    for figure, track in world.tracks((steps.start - 1) * STEP_S, steps.stop * STEP_S).items():
        first, last = max(math.ceil(track.start_s / STEP_S), steps.start - 1), math.ceil(track.end_s / STEP_S)
        if len(times_s := np.arange(first, min(last, stop), dtype=float) * STEP_S):
            found[figure] = Walk(first, track.places(times_s))
    return found


class ZoneWatcher:
    """`found` are in order of their starts. The last few may yet grow longer, or gain people."""

    def __init__(self, zone: Zone, scenario: Scenario) -> None:
        self._zone, self._scenario = zone, scenario
        self._least, self._most = np.min(zone.outline, axis=0), np.max(zone.outline, axis=0)
        self._stepped = -math.inf
        self._before: dict[int, Point] = {}
        self._entered_s: dict[int, float] = {}
        self._latest: dict[int, Truth] = {}
        self.found: list[Truth] = []

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """It shares all that is never changed in place, such as the scenario."""
        other = copy(self)
        other._latest, other.found = deepcopy((self._latest, self.found), memo)
        return other

    def watch(self, steps: range, walks: Mapping[int, Walk]) -> None:
        """Only the steps at which someone is by the zone are taken, so far people cost little."""
        near: defaultdict[int, dict[int, Point]] = defaultdict(dict)
        for figure, (first, places) in walks.items():
            for step in self._steps_nearby(places):
                near[first + step][figure] = places.item(step, 0), places.item(step, 1)
        for step in sorted(step for step in near if step in steps):
            if step - 1 != self._stepped:
                self._before, self._entered_s = {}, {}
            self._step(step * STEP_S, near[step])
            self._stepped = step

    def settled_s(self, watched_s: float) -> float:
        """Once all before `watched_s` has been watched: whatever starts before this moment is final."""
        self._latest = {figure: truth for figure, truth in self._latest.items() if watched_s - truth.end_s <= RETURN_S}
        return min((truth.start_s for truth in self._latest.values()), default=watched_s)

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
        for truth in self.found[-5:]:
            if time_s - truth.start_s <= PARTY_S and math.dist(truth.at, at) <= PARTY_M:
                return truth
        self.found.append(Truth(self._zone.kind, (), time_s, time_s, at, self._zone.name))
        return self.found[-1]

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
