"""Trees, near and far, and the hills behind them. Sizes and colours are chosen by eye."""

import math
from collections.abc import Iterator

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point
from twin.scenario.site import Tree
from twin.streams import stream
from twin.world.layout import bearings
from twin.world.scenery.shapes import cone, icosahedron, unit
from twin.world.scenery.surfaces import Surfaces, covered
from twin.world.scenery.textures import noise, texture

_BALL, _TRUNK = icosahedron()[1], cone(8)
_GREENS = np.array([(52, 112, 78), (46, 98, 62), (56, 122, 102), (54, 96, 70)])
_BOUGHS = 18
_FEWEST_LEAVES, _MOST_LEAVES = 20, 500  # To a bough.


def tree(plan: Tree, seen_from: Point) -> Iterator[Surfaces]:
    """A trunk under balls of leaves. A far tree has fewer and larger leaves on the same boughs."""
    rng, height_m = stream(0, "tree", *map(str, plan.at)), plan.height_m
    foot = np.array([*plan.at, 0])
    yield covered(_TRUNK * (0.03 * height_m, 0.03 * height_m, 0.85 * height_m) + foot, "bark")
    crown = _directions(rng, _BOUGHS) * rng.uniform(0.55, 1, (_BOUGHS, 1)) * (0.24, 0.24, 0.23)
    centres = (foot + (crown + np.array([0, 0, 0.62])) * height_m)[:, None]
    radii_m = rng.uniform(0.11, 0.16, (_BOUGHS, 1, 1)) * height_m
    green = rng.choice(_GREENS) * rng.uniform(0.9, 1.1)
    cores = (centres[:, None] + _BALL * 0.75 * radii_m[:, None]).reshape(-1, 3, 3)
    yield _foliage(cores, np.tile(green * 0.72, (len(cores), 1)))
    apparent = height_m / max(math.dist(plan.at, seen_from), 1)
    count = int(np.clip(4000 * apparent**2, _FEWEST_LEAVES, _MOST_LEAVES))
    spots = _directions(rng, _BOUGHS * count).reshape(_BOUGHS, count, 3) * rng.uniform(0.7, 1.1, (_BOUGHS, count, 1))
    shapes = _directions(rng, _BOUGHS * count * 3).reshape(-1, 3, 3) * 0.42 * height_m / math.sqrt(count)
    shades = rng.uniform(0.85, 1.2, (_BOUGHS * count, 1)) + 0.16 * spots[..., 2].reshape(-1, 1)
    yield _foliage((centres + spots * radii_m).reshape(-1, 1, 3) + shapes, green * shades)


def countryside(centre: Point, radius_m: float) -> Iterator[Surfaces]:
    """Copses from `radius_m` outwards, and two ranges of hills."""
    rng = stream(0, "countryside")
    for angle_rad in np.linspace(0, math.tau, 44, endpoint=False):
        copse = bearings(angle_rad + rng.uniform(-0.06, 0.06)) * (radius_m + 25) * rng.uniform(1, 1.7) + centre
        for x, y in (copse + rng.uniform(-14, 14, (rng.integers(2, 8), 2))).tolist():
            yield from tree(Tree.model_construct(at=(x, y), height_m=rng.uniform(8, 15)), centre)
    around = bearings(np.linspace(0, math.tau, 513))
    for index, (range_m, rise) in enumerate(((radius_m + 700, 0.018), (radius_m + 2600, 0.04))):
        skyline = noise("hills", 6, 90, 1.8)[index * 200, np.arange(513) % 512]
        foot = np.c_[around * 0.7 * range_m + centre, np.full(513, -1.0)]
        top = np.c_[around * range_m + centre, range_m * rise * (1 + 0.35 * skyline).clip(0.1)]
        slopes = [np.stack(corners, 1) for corners in ((foot[:-1], foot[1:], top[1:]), (foot[:-1], top[1:], top[:-1]))]
        yield covered(np.concatenate(slopes), "plain", (66, 104, 80))


def _directions(rng: np.random.Generator, count: int) -> Floats:
    return unit(rng.standard_normal((count, 3)))


def _foliage(corners: Floats, bgr: Floats) -> Surfaces:
    colours = np.broadcast_to(bgr[:, None] / 255, corners.shape)
    return Surfaces(corners, colours, np.zeros((len(corners), 3, 2)), texture("plain"))
