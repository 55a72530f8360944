"""Finds a place for a random incident, by acting it out until it works. All distances and times are assumptions."""

import math
from typing import Any

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from actors.zone import Zone
from twin.scenario.incidents import Incidents, Kind
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scenario.spans import fence_spans
from twin.streams import stream
from twin.world.layout import Layout, bearings, encloses, footprint
from twin.world.people.act import Act
from twin.world.people.choreography import acted

# From someone's first step to their last.
_LONGEST_S: dict[Kind, float] = {
    "fence_jump": 20,
    "running": 10,
    "loitering": 55,
    "circling": 50,
    "gathering": 30,
    "dispersion": 25,
    "zone_entry": 20,
}
_ROUND_THE_SITE_M, _EMPTY_SITE_M = 5.0, 15.0
_APPROACH_M, _INTO_ZONE_M = 5.0, 3.0
_RUN_M = (12.0, 20.0)
_CLEAR_M = 0.7  # from where a path ends to whatever is beyond it
_SLANT_RAD = 0.5
_STEP_S = 0.25
_TRIES = 5000


class Ground:
    """Where the incidents of one table may happen. `name` is the table's, for errors."""

    def __init__(self, scenario: Scenario, keys: Incidents, name: str) -> None:
        self._seed, self._keys, self._name, self._site = scenario.seed, keys, name, scenario.site
        self._layout = Layout(scenario.site)
        in_metres = [zone for zone in scenario.zones if zone.units == "m"]
        self.zone = next((zone for zone in in_metres if zone.name == keys.zone), None)
        self._ignored = [zone for zone in in_metres if zone.ignore]
        rings = [fence.path for fence in self._site.fences if len(fence.path) > 3 and fence.path[0] == fence.path[-1]]
        self._yards = [Zone.model_construct(name="yard", polygon=ring) for ring in rings]
        self._areas = [Zone(name="area", polygon=keys.area)] if keys.area else self._yards or [self._box(in_metres)]
        fences = tuple(self._site.fences[number] for number in keys.fence) if keys.fence else self._site.fences
        spans = fence_spans(self._site.model_copy(update={"fences": fences}))
        self._spans = np.array([(span.start, span.end) for span in spans]).reshape(-1, 2, 2)

    def longest_s(self, kind: Kind) -> float:
        return _LONGEST_S[kind] + (self.zone.dwell + 5 if kind == "zone_entry" and self.zone and self.zone.dwell else 0)

    def place(self, kind: Kind, start_s: float, index: int, rng: np.random.Generator) -> Person:
        """`index` is the place that it will have in `people`, so that it is tried just as it will be acted."""
        for _ in range(_TRIES):
            if (keys := self._proposal(kind, rng)) is None:
                continue
            person = Person.model_validate({"does": kind, "start": start_s, **keys})
            try:
                act = acted(person, self._layout, stream(self._seed, "person", index))
            except InputError:
                continue
            if max(track.end_s for track in act.tracks) <= start_s + self.longest_s(kind) and self._counts(kind, act):
                return person
        raise InputError(f"{self._name}: there is no room for {kind}: move or widen `area`, or change `does`")

    def _box(self, zones: list[Zone]) -> Zone:
        outlines: list[Any] = [fence.path for fence in self._site.fences] + [zone.outline for zone in zones]
        outlines += map(footprint, self._site.buildings)
        points = np.concatenate(outlines or [np.zeros((1, 2))])
        margin_m = _ROUND_THE_SITE_M if outlines else _EMPTY_SITE_M
        (west, south), (east, north) = points.min(axis=0) - margin_m, points.max(axis=0) + margin_m
        return Zone.model_construct(name="site", polygon=((west, south), (east, south), (east, north), (west, north)))

    def _proposal(self, kind: Kind, rng: np.random.Generator) -> dict[str, Any] | None:
        if kind in ("fence_jump", "zone_entry"):
            return self._entry(self.zone, rng) if self.zone and kind == "zone_entry" else self._jump(rng)
        corners = np.concatenate([area.outline for area in self._areas])
        at = rng.uniform(corners.min(axis=0), corners.max(axis=0)).round(2)
        if not _within(self._areas, at) or self._is_shut(at):
            return None
        if kind != "running":
            crowd = {"count": int(rng.integers(4, 8))} if kind in ("gathering", "dispersion") else {}
            return {"at": at.tolist(), **crowd}
        ways = bearings(rng.uniform(0, math.tau) + np.array([0, math.pi]))
        reach_m = self._layout.reach_m(at, ways, rng.uniform(*_RUN_M) / 2 + _CLEAR_M) - _CLEAR_M
        return {"path": (at + ways * reach_m[:, None]).round(2).tolist()} if reach_m.sum() >= _RUN_M[0] else None

    def _jump(self, rng: np.random.Generator) -> dict[str, Any] | None:
        """Into a yard, or either way over a fence that encloses none."""
        if not len(self._spans) or not (path := self._across(self._spans, _APPROACH_M, rng)):
            return None
        outwards = _within(self._yards, path[0]) and not _within(self._yards, path[2])
        return {"path": path[::-2] if outwards else path[::2]}

    def _entry(self, zone: Zone, rng: np.random.Generator) -> dict[str, Any] | None:
        """Over a tripwire, or into an area and out again."""
        edges = np.stack([zone.outline[:-1], zone.outline[1:]], axis=1)
        if not (path := self._across(edges, rng.uniform(1, _INTO_ZONE_M) if zone.polygon else _APPROACH_M, rng)):
            return None
        start, _, end = path
        if not self._layout.is_clear(np.array([start, end])):
            return None
        if zone.line:
            return {"does": "walking", "path": [start, end]} if zone.is_crossed(start, end) else None
        if zone.depth(start) > -_CLEAR_M or zone.depth(end) <= 0:
            return None
        stop = {"does": "short_stop", "duration": zone.dwell + 5} if zone.dwell else {"does": "walking"}
        return {"path": [start, end, start], **stop}

    def _across(self, edges: Floats, beyond_m: float, rng: np.random.Generator) -> list[Any] | None:
        """A start, a crossing and an end. Every metre of the edges is as likely as any other."""
        lengths_m = np.hypot(*(edges[:, 1] - edges[:, 0]).T)
        first, last = edges[rng.choice(len(edges), p=lengths_m / lengths_m.sum())]
        at = first + (last - first) * rng.random()
        if (self._keys.area and not _within(self._areas, at)) or self._is_shut(at):
            return None
        way = bearings(
            math.atan2(*(last - first)) + rng.choice((-1, 1)) * math.pi / 2 + _SLANT_RAD * rng.uniform(-1, 1)
        )
        ends = []
        for step, most_m in ((-way, _APPROACH_M), (way, beyond_m)):
            reach_m = self._layout.reach_m(at + 0.05 * step, step[None], most_m + _CLEAR_M).item() - _CLEAR_M
            if reach_m < _CLEAR_M or self._is_shut(at + reach_m * step):
                return None
            ends.append(at + reach_m * step)
        return [tuple(point.round(2).tolist()) for point in (ends[0], at, ends[1])]

    def _is_shut(self, at: Floats) -> bool:
        """Indoors, or where the user has said that nobody matters."""
        x, y = at.tolist()
        return _within(self._ignored, at) or any(encloses(building, (x, y)) for building in self._site.buildings)

    def _counts(self, kind: Kind, act: Act) -> bool:
        if kind != "zone_entry" or not self.zone:
            return len(act.episodes) == 1
        [track] = act.tracks
        places = track.places(np.arange(track.start_s, track.end_s, _STEP_S))
        inside_s = _STEP_S * sum(_within([self.zone], place) for place in places)
        return bool(self.zone.line) or inside_s >= self.zone.dwell + 1


def _within(areas: list[Zone], at: Any) -> bool:
    return any(area.depth((float(at[0]), float(at[1]))) >= 0 for area in areas)
