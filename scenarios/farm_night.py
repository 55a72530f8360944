"""A farmyard after dark: one lamp, an infrared camera, and intruders who simply walk up to the diesel tank."""

import math

import numpy as np
from pydantic import TypeAdapter

from actors.settings import Seconds
from twin import Gateway, InputError, Location, Node, Nuisance, Person, Scenario, Site, Zone
from twin.streams import stream

site = Site.model_validate(
    {
        "fences": [{"path": [[-30, 24], [30, 24]], "height_m": 1.3}],
        "gates": [{"at": [2, 24], "width_m": 4}],
        "buildings": [
            {"at": [-12.5, 19], "size": [9, 7, 5.5]},
            {"at": [7.2, 17.5], "size": [2.4, 2, 2.2]},
            {"at": [0, -6], "size": [12, 8, 7]},
        ],
        "trees": [{"at": [11, 21.5], "height_m": 5}, {"at": [-4.5, 22.3], "height_m": 4.5}, [-13, 35], [17, 36]],
        "paving": [{"at": [0, 11], "size": [20, 14], "surface": "gravel"}],
        "paths": [
            {"path": [[-70, 29], [70, 29]], "width_m": 4, "surface": "asphalt"},
            {"path": [[2, 27], [2, 18]], "width_m": 3.5},
            {"path": [[-3, 29], [-8, 80]], "width_m": 3.5},
        ],
        "lamps": [{"at": [-6.5, 16.5], "height_m": 3.6}],
    }
)

zone = Zone(name="Diesel store", polygon=((0, 10.5), (6, 10.5), (6, 16), (0, 16)), armed="dusk-dawn")

node = Node.model_validate(
    {"name": "yard", "at": (0, 0, 4.5), "camera": {"infrared_m": 25}, "patrol": {"tilt_deg": -13}}
)

# Ways from out of sight to the edge of the yard: by the gate, round the barn, from the fields, and under the mast.
_WAYS = (
    ((-22, 27), (1.5, 26), (2, 21)),
    ((22, 27), (2.5, 26), (2, 21)),
    ((-14, 13), (-6, 13)),
    ((-9, 5), (-3, 9)),
    ((15, 14), (9, 13.5)),
    ((10, 5), (7, 8.5)),
    ((2, 2), (2.5, 7)),
)
_DOG_PATHS = (((-13, 12), (-2, 14), (4, 12), (13, 13)), ((2, 31), (2, 20), (3, 14), (-6, 6)))
_ROADS = (((-70, 29), (70, 29)), ((-8, 80), (-3, 29), (70, 29)))


def _intruder(start_s: float, rng: np.random.Generator) -> Person:
    """Comes by one way, walks to some spot well inside the zone, and leaves by any."""
    way_in, way_out = (_WAYS[index] for index in rng.integers(len(_WAYS), size=2))
    x, y = rng.uniform((1.5, 12), (4.5, 14.5)).tolist()
    return Person(start=start_s, path=(*way_in, (x, y), *way_out[::-1]))


def _farm(name: str, **keys: object) -> Scenario:
    """In December, so that it is dark from 21:00 for ten hours."""
    return Scenario.model_validate(
        {
            "name": name,
            "start_time": "2025-12-03 21:00",
            "location": Location(latitude_deg=48, longitude_deg=0),
            "site": site,
            "zones": [zone],
            "nodes": [node],
            "gateway": Gateway(at=(250, -100, 8)),
            **keys,
        }
    )


def night(seed: int = 0, duration: float | str = "8h", intruders_per_hour: float = 2) -> Scenario:
    """A long run. Intruders come at random, though never two within a minute. The nuisances' rates are assumed."""
    if not 0 <= intruders_per_hour <= 50:
        raise InputError(f"`intruders_per_hour` is {intruders_per_hour:g}: give a rate from 0 to 50")
    rng, duration_s = stream(seed, "intruders"), TypeAdapter(Seconds).validate_python(duration)
    pause_s = 3600 / intruders_per_hour - 60 if intruders_per_hour else math.inf
    people, start_s = [], 0.0
    while (start_s := start_s + rng.exponential(pause_s)) < duration_s - 60:
        people.append(_intruder(start_s, rng))
        start_s += 60
    nuisances = [
        *(Nuisance(kind="dog", path=path, start=rng.uniform(0, 1800), every=2400) for path in _DOG_PATHS),
        *(Nuisance(kind="headlights", path=road, start=rng.uniform(0, 900), every=900) for road in _ROADS),
        Nuisance(kind="wind", start=rng.uniform(0, 1800), duration=900, every=2700),
        Nuisance(kind="rain", start=rng.uniform(0, 7200), duration=1200, every=9000),
    ]
    return _farm(f"farm-night-{seed}", seed=seed, duration=duration_s, people=people, nuisances=nuisances)


scenario = _farm(
    "farm-night",
    duration="4min",
    people=[
        Person(start=10, path=(*_WAYS[0][1:], (3, 13), *_WAYS[4][::-1])),
        Person(start=105, path=(*_WAYS[2], (3.5, 14), *_WAYS[5][::-1])),
        Person(start=195, path=(*_WAYS[4], (2, 13), *_WAYS[3][::-1])),
    ],
    nuisances=[
        Nuisance(kind="dog", path=_DOG_PATHS[0], start=40),
        Nuisance(kind="headlights", path=_ROADS[1], start=85),
        Nuisance(kind="wind", start=120, duration=60, strength=0.8),
        Nuisance(kind="headlights", path=_ROADS[0], start=145),
        Nuisance(kind="rain", start=170, duration=60, strength=0.7),
    ],
)
