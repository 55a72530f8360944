"""Ways in and out that cross no fence, wall, building or tree."""

import math

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from twin.world.layout import Layout, bearings

_ANGLES_RAD = np.linspace(0, math.tau, 72, endpoint=False)
_DIRECTIONS = bearings(_ANGLES_RAD)
_NEIGHBOURS = (np.arange(len(_ANGLES_RAD)) + np.arange(-2, 3)[:, None]) % len(_ANGLES_RAD)
_BERTH_M = 0.5  # A route stops this far short of what blocks it.
_ABREAST_M, _MITRE_LIMIT = 0.8, 2.0


def room_m(layout: Layout, place: Floats, most_m: float) -> float:
    """The radius of the largest free circle round a place, up to `most_m`."""
    return float(layout.reach_m(place, _DIRECTIONS, most_m + _BERTH_M).min()) - _BERTH_M


def ways_out(
    layout: Layout, places: Floats, length_m: float, count: int, rng: np.random.Generator, least: float = 0.9
) -> Floats:
    """`count` straight moves, in clockwise order and well spread, each of which is free from every one of `places`.

    A direction will do if it is free for the share `least` of the longest way there is, up to `length_m`.
    """
    reach_m = np.min([layout.reach_m(place, _DIRECTIONS, length_m + _BERTH_M) for place in places], axis=0)
    reach_m = reach_m[_NEIGHBOURS].min(axis=0) - _BERTH_M
    if reach_m.max() < _BERTH_M:
        raise InputError("there is no room to come and go: move `at` away from fences, walls and trees")
    free = np.flatnonzero(reach_m >= least * reach_m.max())
    turns = rng.random() + (np.arange(count) + rng.uniform(-0.15, 0.15, count)) / count
    chosen = free[(turns * len(free)).astype(int) % len(free)]
    moves: Floats = _DIRECTIONS[chosen] * reach_m[chosen, None]
    return moves


def ring(layout: Layout, centre: Floats, radius_m: float, facing: Floats, rng: np.random.Generator) -> Floats:
    """A loose ring of standing places, each as nearly as may be on the side of one of the clockwise moves `facing`."""
    count = len(facing)
    even_rad = np.arange(count) * math.tau / count
    turn_rad = math.atan2(*bearings(np.arctan2(*facing.T) - even_rad).sum(axis=0))
    directions = bearings(even_rad + turn_rad + rng.uniform(-0.1, 0.1, count) * math.tau / count)
    reach_m = layout.reach_m(centre, directions, 2 * radius_m + _BERTH_M)
    radii_m = np.minimum(radius_m * rng.uniform(0.88, 1.12, count), np.maximum(reach_m - _BERTH_M, reach_m / 2))
    places: Floats = centre + directions * radii_m[:, None]
    return places


def spoke(layout: Layout, place: Floats, centre: Floats, move: Floats) -> Floats:
    """From a place in a ring to the end of a move from its centre: straight if that is free, else by the centre."""
    straight = np.array([place, centre + move])
    return straight if layout.is_clear(straight) else np.array([place, centre, centre + move])


def beside(line: Floats, right_m: Floats | float) -> Floats:
    """The line moved to its right, by one distance or by one for each point."""
    steps = np.diff(line, axis=0)
    rights = steps[:, ::-1] * (1, -1) / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    before, after = np.concatenate([rights[:1], rights]), np.concatenate([rights, rights[-1:]])
    mitres = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 1 / _MITRE_LIMIT)
    moved: Floats = line + mitres * np.reshape(right_m, (-1, 1))
    return moved


def lanes(layout: Layout, line: Floats, count: int) -> list[Floats]:
    """Up to three lines side by side along this one. Fewer where so many would not fit, as through a narrow gate."""
    for abreast in range(min(count, 3), 1, -1):
        lines = [beside(line, _ABREAST_M * (lane - (abreast - 1) / 2)) for lane in range(abreast)]
        if all(map(layout.is_clear, lines)):
            return lines
    return [line]
