"""Random yards under one fixed camera, for examining the behaviour rules.

`incidents` holds each behaviour twice, and `busy` holds none. One seed gives both the same site and mount.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.geometry import Pose, View
from twin import InputError, Node, Nuisance, Person, Scenario, Site, Traffic
from twin.streams import stream
from twin.world import World
from twin.world.layout import Layout, bearings, turning

KINDS = ("loitering", "running", "circling", "fence_jump", "gathering", "dispersion")
LEAST_PX = 40

_SHORT_M, _TALL_M = 1.55, 1.95  # The shortest person must have `LEAST_PX`, and the tallest must fit the picture.
_RUN_IN_VIEW_S = 2.0
_CROWD_IN_VIEW_M = 4.0  # A crowd's members are in view whenever they are this near its centre.
_STEP_S = 0.25
_TRIES = 2000


def incidents(seed: int, kinds: Sequence[str] = KINDS, fps: float = 8) -> Scenario:
    """Each of `kinds` twice, one after another in a random order, among a few passers-by."""
    if not kinds or set(kinds) - set(KINDS):
        raise InputError(f"`kinds` is {list(kinds)}: choose one or more of {', '.join(KINDS)}")
    yard, rng = _Yard(seed), stream(seed, "incidents")
    people: list[Person] = []
    start_s = end_s = 2.0
    for number in rng.permutation(2 * len(kinds)).tolist():
        person, world = _staged(yard, people, kinds[number // 2], number % 2, start_s, rng)
        people.append(person)
        end_s = world.incidents[-1].end_s
        start_s = max(end_s + rng.uniform(1, 3), world.end_s - 3)
    traffic = Traffic(routes=yard.routes, per_hour=60, look_alikes=0)
    return yard.scenario("incidents", fps, duration=math.ceil(end_s + 8), people=people, traffic=[traffic])


def busy(seed: int, duration: float | str = "10min", fps: float = 8) -> Scenario:
    """300 ordinary people an hour, with every look-alike, dogs, wind and showers. Nothing should raise an alert."""
    yard = _Yard(seed)
    traffic = Traffic(routes=yard.routes, per_hour=300, groups=0.25, look_alikes=0.4)
    nuisances = [
        Nuisance(kind="dog", path=yard.routes[3], start=20, every=600),
        Nuisance(kind="dog", path=yard.routes[4], start=200, every=600),
        Nuisance(kind="rain", start=300, duration=120, every=1500),
    ]
    if yard.site.trees:
        nuisances.append(Nuisance(kind="wind", start=90, duration=180, every=600))
    return yard.scenario("busy", fps, duration=duration, traffic=[traffic], nuisances=nuisances)


class _Yard:
    """A mast at the origin that looks at a fence. Nothing but the fence stands where people are large enough."""

    def __init__(self, seed: int) -> None:
        rng = stream(seed, "layout")
        self.seed, self.mount = seed, (0.0, 0.0, round(rng.uniform(3.5, 8), 2))
        self.pan_deg = round(rng.uniform(-180, 180), 1)
        far_m = float(np.interp(self.mount[2], (3.5, 8), (20.5, 17.5)))  # About where people shrink to `LEAST_PX`.
        top_deg = math.degrees(math.atan2(3.6 - self.mount[2], far_m))  # The head of someone on top of the fence.
        self.view = View(640, 360, 60, Pose(self.pan_deg, round(top_deg + rng.uniform(1, 5) - 18, 1)))
        self._middle = self.ahead((0, far_m * rng.uniform(0.75, 0.97)))
        self._fence_deg = self.pan_deg + rng.uniform(-65, 65)
        self.gate_m = rng.uniform(-3, 3)
        self.routes = self._routes(rng)
        self.site = self._site(rng)
        self.layout = Layout(self.site)

    def ahead(self, points: ArrayLike) -> Floats:
        """From metres to the right of the mast and ahead of it, to the site."""
        return _turned(points, self.pan_deg)

    def by_fence(self, points: ArrayLike) -> Floats:
        """From metres along the fence and beyond it, to the site."""
        return self._middle + _turned(points, self._fence_deg)

    def scenario(self, name: str, fps: float, **keys: Any) -> Scenario:
        patrol = {"pan_deg": self.pan_deg, "tilt_deg": self.view.pose.tilt_deg}
        node = Node.model_validate({"name": "gate", "at": self.mount, "patrol": patrol, "detector": {"max_fps": fps}})
        return Scenario(name=f"{name}-{self.seed}", seed=self.seed, site=self.site, nodes=(node,), **keys)

    def shows(self, feet: ArrayLike, over_wall: bool = False) -> bool:
        """Whether someone at each of these places is wholly in the picture, and large enough."""
        offsets = np.reshape(feet, (-1, 3)) - self.mount
        pixels, depths_m = self.view.project(offsets[:, None] + [(0, 0, 0), (0, 0, _SHORT_M), (0, 0, _TALL_M)])
        inside = (depths_m > 0).all() and ((pixels > (12, 2)) & (pixels < (628, 358))).all()
        if not inside or (pixels[:, 0, 1] - pixels[:, 1, 1]).min() < LEAST_PX:
            return False
        if over_wall or not self.site.fences[0].solid:
            return True
        # A wall may hide the shins, and no more.
        under_top = min((self.mount[2] - self.site.fences[0].height_m) / (self.mount[2] - 0.4), 1)
        return all(self.layout.is_clear(np.array([place * under_top, place])) for place in offsets[:, :2])

    def _routes(self, rng: np.random.Generator) -> list[Any]:
        """Along both sides of the fence, through its gate from both ends, and across the yard."""
        outside_m, inside_m, gate_m = rng.uniform(1.5, 3), -rng.uniform(1.3, 2.5), self.gate_m
        routes = [self.by_fence([(-17, beyond_m), (17, beyond_m)]) for beyond_m in (outside_m, inside_m)]
        for side in (-1, 1):
            way_in = [(17 * side, outside_m), (gate_m + side, outside_m), (gate_m, 1), (gate_m, -2)]
            routes.append(np.vstack([self.by_fence(way_in), self.ahead((rng.uniform(-4, 4), 3))]))
            across = self.by_fence([(17 * side, inside_m), (rng.uniform(-2, 2), -rng.uniform(3, 5))])
            routes.append(np.vstack([across, self.ahead((-side * rng.uniform(4, 5), 3))]))
        return [route.round(2).tolist() for route in routes]

    def _site(self, rng: np.random.Generator) -> Site:
        solid, surfaces = rng.random() < 0.3, ["grass", "gravel", "paving", "asphalt"]
        ground, road, patch = rng.permutation(surfaces).tolist()[:3]
        height_m = round(rng.uniform(1.1, 1.5) if solid else rng.uniform(1.5, 2.2), 2)
        buildings = [
            {
                "at": self.by_fence((along_m + rng.uniform(-2, 2), rng.uniform(15, 20))).tolist(),
                "size": rng.uniform((6, 5, 3.5), (12, 8, 8)).tolist(),
                "heading_deg": self._fence_deg + rng.uniform(-15, 15),
            }
            for along_m in rng.permutation([-30, -15, 0, 15, 30])[: rng.integers(2, 5)]
        ]
        spots = (self.ahead((rng.uniform(-16, 16), rng.uniform(26, 36))) for _ in range(rng.integers(3, 8)))
        ways = np.concatenate([np.linspace(route[:-1], route[1:], 20).reshape(-1, 2) for route in self.routes])
        trees = [
            {"at": at.tolist(), "height_m": rng.uniform(4, 9)} for at in spots if np.hypot(*(ways - at).T).min() > 2.5
        ]
        paving = {"at": self.ahead(rng.uniform((-5, 8), (5, 14))).tolist(), "size": rng.uniform(4, 12, 2).tolist()}
        return Site.model_validate(
            {
                "ground": ground,
                "fences": [{"path": self.by_fence([(-45, 0), (45, 0)]).tolist(), "height_m": height_m, "solid": solid}],
                "gates": [{"at": self.by_fence((self.gate_m, 0)).tolist(), "width_m": rng.uniform(2, 3.5)}],
                "buildings": buildings,
                "trees": trees,
                "paving": [paving | {"heading_deg": self._fence_deg, "surface": patch}],
                "paths": [{"path": self.by_fence([(-45, 2.3), (45, 2.3)]).tolist(), "width_m": 3, "surface": road}],
            }
        )


def _turned(points: ArrayLike, heading_deg: float) -> Floats:
    turned: Floats = np.asarray(points, float) @ turning(math.radians(heading_deg))[:2, :2]
    return turned


def _staged(
    yard: _Yard, before: list[Person], kind: str, turn: int, start_s: float, rng: np.random.Generator
) -> tuple[Person, World]:
    """Tries random places until the behaviour, as it will be acted, is in view."""
    for _ in range(_TRIES):
        if (keys := _proposal(yard, kind, turn, rng)) is None:
            continue
        person = Person.model_validate({"does": kind, "start": start_s, **keys})
        try:
            world = World(yard.site, [*before, person], yard.seed)
        except InputError:  # There is no room for it there.
            continue
        if _is_in_view(yard, world):
            return person, world
    raise InputError(f"layout {yard.seed} has no room in view for {kind}: use another seed")


def _proposal(yard: _Yard, kind: str, turn: int, rng: np.random.Generator) -> dict[str, Any] | None:
    """One jump is inwards and one outwards. One run is across the view, and one towards the camera or away."""
    at = yard.ahead(rng.uniform((-10, 5), (10, 22)))
    if kind == "fence_jump":
        along_m = rng.uniform(-12, 12)
        at, slants_m = yard.by_fence((along_m, 0)), rng.uniform(-3, 3, 2)
        path = [(along_m + slants_m[0], 5), (along_m, 1), (along_m, -1), (along_m + slants_m[1], -5)]
        keys = {"path": yard.by_fence(path)[:: 1 if turn else -1].tolist()}
    elif kind == "running":
        at = yard.by_fence((yard.gate_m, 0)) if rng.random() < 0.1 else at
        heading_rad = math.radians(yard.pan_deg + 90 * turn + rng.uniform(-45, 45))
        ways = bearings([heading_rad, heading_rad + math.pi])
        reach_m = yard.layout.reach_m(at, ways, 13) - 0.7
        if reach_m.min() < 1 or reach_m.sum() < 12:
            return None
        keys = {"path": (at + ways * reach_m[:, None])[:: rng.choice((-1, 1))].tolist()}
    else:
        keys = {"at": at.tolist()}
        if kind == "loitering":
            keys["duration"] = rng.uniform(30, 40)
        elif kind != "circling":
            keys["count"] = int(rng.integers(4, 8))
    return keys if yard.shows((*at, 0), over_wall=kind == "fence_jump") else None


def _is_in_view(yard: _Yard, world: World) -> bool:
    incident = world.incidents[-1]
    jump = incident.kind == "fence_jump"
    margin_s = 1.5 if jump else 0  # The last steps up to the fence, and the first away from it.
    moments = map(world.positions, np.arange(incident.start_s - margin_s, incident.end_s + margin_s, _STEP_S))
    feet = [present[figure] for present in moments for figure in incident.figures if figure in present]
    if incident.kind == "running":
        return sum(map(yard.shows, feet)) * _STEP_S > _RUN_IN_VIEW_S
    return yard.shows([place for place in feet if math.dist(place[:2], incident.at) <= _CROWD_IN_VIEW_M], jump)
