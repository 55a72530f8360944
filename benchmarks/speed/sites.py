"""Random sites of any size. A seed gives one yard, and a larger size holds the smaller one's people and masts."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

AXES = ("duration", "people", "pixels", "nodes")
YARD_M = 7.0  # the radius within which people walk, which a 60° lens on any of the masts takes in
ZONE = {"name": "Store", "polygon": [[-4, -4], [4, -4], [4, -1], [-4, -1]]}
KINDS = ("cat", "dog", "laptop", "hat", "bird", "banana", "soccer_ball", "sunglasses", "wall_clock", "backpack")


class Size(NamedTuple):
    """`people` are in view at once, and `pixels` is in pictures of 640 x 360."""

    duration: int = 20
    people: int = 3
    pixels: int = 1
    nodes: int = 1

    def tenfold(self, axis):
        return self._replace(**{axis: 10 * getattr(self, axis)})

    @property
    def picture(self):
        return {key: 2 * round(side * math.sqrt(self.pixels) / 2) for key, side in (("width", 640), ("height", 360))}


def stream(seed, *names):
    return np.random.default_rng([seed, *repr(names).encode()])


def _towards(bearing_rad, range_m):
    return [round(range_m * math.sin(bearing_rad), 2), round(range_m * math.cos(bearing_rad), 2)]


def scenery(seed):
    """Buildings and trees stand beyond the masts, so that each mast sees all of the yard."""
    rng = stream(seed, "scenery")
    plots = [_towards(math.tau * plot / 12, rng.uniform(26, 40)) for plot in rng.permutation(12)]
    ground, paving = rng.permutation(["grass", "gravel", "paving", "asphalt"]).tolist()[:2]
    return {
        "ground": ground,
        "fences": [[[-20, 4], [20, 4]]],
        "buildings": [{"at": at, "size": rng.uniform((6, 5, 4), (10, 8, 8)).round(1).tolist()} for at in plots[:4]],
        "trees": plots[4:],
        "paving": [{"at": [0, -2], "size": rng.uniform(5, 12, 2).round(1).tolist(), "surface": paving}],
        "lamps": [_towards(rng.uniform(0, math.tau), 9)],
    }


def mast(seed, number, size, patrol="fixed"):
    rng = stream(seed, "mast", number)
    bearing_rad, range_m, height_m = rng.uniform((0, 14, 4), (math.tau, 16, 6)).tolist()
    aim = {"tilt_deg": round(-math.degrees(math.atan2(height_m - 0.5, range_m)), 1)}
    aim |= {"pan_deg": round(math.degrees(bearing_rad) - 180, 1)}
    return {
        "name": f"mast{number}",
        "at": [*_towards(bearing_rad, range_m), round(height_m, 1)],
        "camera": size.picture,
        "patrol": {"kind": patrol} | (aim if patrol == "fixed" else {}),
    }


def crossings(seed, lane, duration_s, pause_s=0):
    """People who cross the yard one after another, from the fence's side to the zone's or back."""
    rng = stream(seed, "lane", lane)
    start_s = pause_s * rng.uniform(0, 1) * bool(lane)  # What loads for the first person belongs to start-up.
    for turn in count(lane):
        if start_s >= duration_s:
            return
        does = ("walking", "walking", "fence_jump", "walking", "running", "walking")[turn % 6]
        side = rng.choice((-1, 1))
        first_rad = rng.uniform(-0.5, 0.5) if does == "fence_jump" else side * rng.uniform(1.1, 1.7)
        path = [_towards(first_rad, YARD_M), _towards(math.pi + side * rng.uniform(0.2, 1), YARD_M)]
        speed_m_s = round(rng.uniform(3.5, 4.5) if does == "running" else rng.uniform(1.1, 1.6), 2)
        yield {"does": does, "start": round(start_s, 2), "path": path[:: rng.choice((-1, 1))], "speed_m_s": speed_m_s}
        start_s += max(math.dist(*path) / speed_m_s + 3 * (does == "fence_jump"), pause_s)


def yard(seed, size, patrol="fixed", pause_s=0):
    """With `pause_s`, `size.people` come in each such time, and the yard is mostly empty."""
    return {
        "seed": seed,
        "duration": size.duration,
        "site": scenery(seed),
        "zones": [ZONE],
        "nodes": [mast(seed, number, size, patrol) for number in range(size.nodes)],
        "people": [each for lane in range(size.people) for each in crossings(seed, lane, size.duration, pause_s)],
    }


def night(seed, size):
    dog = {"kind": "dog", "path": [[-7, -3], [7, 1]], "every": 20}
    car = {"kind": "headlights", "path": [[-30, 20], [30, 20]], "every": 20}
    return yard(seed, size) | {"start_time": "02:00", "nuisances": [dog, car, {"kind": "wind"}, {"kind": "rain"}]}


def quiet_hours(seed, size):
    return yard(seed, size, pause_s=900) | {"fast": True}


def roadside(seed, size):
    """`size.people` an hour pass on a road beyond the cameras' reach, and a hundredth as many cross the yard.

    One more crosses at once, since what loads for the first person in view belongs to start-up.
    """
    road, first = [[-4, 400], [4, 400]], list(crossings(seed, 0, 1))
    across = [each["path"] for each in first]
    traffic = [{"routes": [road], "per_hour": size.people}, {"routes": across, "per_hour": size.people / 100}]
    return yard(seed, size._replace(people=0)) | {"fast": True, "traffic": traffic, "people": first}


def strewn(seed, size):
    """Objects take the place of the people, under cameras that sweep for them."""
    rng, site = stream(seed, "objects"), yard(seed, size._replace(people=0), "sweep")
    places = rng.uniform(-YARD_M, YARD_M, (size.people, 2)).round(2).tolist()
    objects = [{"kind": KINDS[number % len(KINDS)], "at": at, "size_m": 2} for number, at in enumerate(places)]
    nodes = [node | {"board": "pi3", "search": {"kinds": "all", "people": False}} for node in site["nodes"]]
    return site | {"nodes": nodes, "objects": objects}


def trials(seed, size):
    """For sweeps and plans: each seed draws a jump over the fence, and brings `size.people` passers-by."""
    site = {key: value for key, value in yard(seed, size).items() if key not in ("duration", "zones")}
    jumps = {"does": "fence_jump", "area": [[-4, 3], [4, 3], [4, 5], [-4, 5]], "hours": "always"}
    people = [each for lane in range(size.people) for each in crossings(seed, 6 * lane, 1)]
    return site | {"fast": True, "people": people, "incidents": [jumps]}
