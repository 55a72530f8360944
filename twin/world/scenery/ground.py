"""The ground, and what is laid on it."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point3
from twin.scenario.site import Footpath, Site
from twin.world.layout import bearings, footprint
from twin.world.scenery.shapes import fan
from twin.world.scenery.surfaces import Surfaces, covered

_EDGE_M = 30_000
_BELOW_M = 0.02  # The ground lies a little low, under a model's own floor and everything laid on it.
_DISC = bearings(np.linspace(math.tau, 0, 24, endpoint=False))


def ground(site: Site, mount: Point3, floor_m: float = 0.0) -> Iterator[Surfaces]:
    """Paving lies over paths, and a later entry over an earlier one. `floor_m` is the lowest point of a model."""
    yield covered(_flat(_DISC * _EDGE_M + mount[:2], min(floor_m, 0) - _BELOW_M), site.ground)
    layers = [(list(_outlines(path)), path.surface) for path in site.paths]
    layers += [([footprint(paving)], paving.surface) for paving in site.paving]
    for index, (outlines, surface) in enumerate(layers):
        height_m = _BELOW_M * ((index + 1) / (len(layers) + 1) - 1)
        yield covered(np.concatenate([_flat(outline, height_m) for outline in outlines]), surface)


def _outlines(path: Footpath) -> Iterator[Floats]:
    points = np.array(path.path)
    for start, end in pairwise(points):
        right = (end - start)[::-1] * (1, -1) * path.width_m / 2 / math.dist(start, end)
        yield np.array([start + right, end + right, end - right, start - right])
    for bend in points[1:-1]:
        yield bend + _DISC * path.width_m / 2


def _flat(outline: Floats, height_m: float) -> Floats:
    return fan(np.c_[outline, np.full(len(outline), height_m)])
