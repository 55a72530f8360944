"""How one person differs from a ruler and a metronome. All amounts are assumptions."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats
from actors.geometry import stations_m
from twin.world.layout import Layout
from twin.world.people.routes import beside

_LEG_M, _MOST_LEGS, _SHORTEST_M = 2.0, 500, 0.01
_WEAVE_M, _WEAVE_WAVE_M = (0.08, 0.3), (9.0, 25.0)
_SURGE, _SURGE_WAVE_M = (0.03, 0.08), (7.0, 30.0)

# Metres a second on the way up, then seconds on top, then how many times longer than a fall the way down takes.
_CLIMBERS = {
    "vault": ((2.0, 2.8), (0.45, 0.65), (1.0, 1.0)),
    "climb": ((0.95, 1.35), (0.8, 1.2), (1.0, 1.2)),
    "clamber": ((0.45, 0.7), (1.2, 2.0), (1.8, 3.0)),
    "pause on top": ((0.8, 1.3), (2.5, 4.5), (1.0, 1.5)),
}


class Climb(NamedTuple):
    rise_s: float
    cross_s: float
    drop_s: float


def choose_climb(feet_m: float, rng: np.random.Generator) -> Climb:
    style = list(_CLIMBERS.values())[rng.integers(len(_CLIMBERS))]
    up_m_s, cross_s, falls = (rng.uniform(*limits) for limits in style)
    return Climb(feet_m / up_m_s, cross_s, falls * math.sqrt(2 * feet_m / 9.81))


def meander(layout: Layout, line: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The line as someone walks it, through each of its points, and a factor on their pace for each leg."""
    corners_m = stations_m(line)
    if corners_m[-1] < _SHORTEST_M:
        return line, np.ones(len(line) - 1)
    leg_m = max(_LEG_M, corners_m[-1] / _MOST_LEGS)
    legs = (np.linspace(a, b, math.ceil((b - a) / leg_m), endpoint=False) for a, b in pairwise(corners_m))
    along_m = np.concatenate([*legs, corners_m[-1:]])
    straight = np.stack([np.interp(along_m, corners_m, axis) for axis in line.T], axis=1)
    freedom = np.minimum(np.abs(along_m[:, None] - corners_m).min(axis=1) / (1.5 * _LEG_M), 1)
    woven = beside(straight, freedom * _waves(along_m, _WEAVE_M, _WEAVE_WAVE_M, rng))
    paces = 1 + _waves(along_m[1:], _SURGE, _SURGE_WAVE_M, rng)
    return woven if layout.is_clear(woven) else straight, paces


def _waves(along_m: Floats, size: tuple[float, float], wave_m: tuple[float, float], rng: np.random.Generator) -> Floats:
    """Two waves of random lengths, which together stay within a random size."""
    angles_rad = math.tau * (along_m[:, None] / rng.uniform(*wave_m, 2) + rng.random(2))
    waves: Floats = np.sin(angles_rad) @ (0.65, 0.35) * rng.uniform(*size)
    return waves
