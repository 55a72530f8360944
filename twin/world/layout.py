"""The site's ground plan: what stands in a walker's way."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import Point, Point3, stations_m
from twin.scenario.site import Building, Paving, Site
from twin.scenario.spans import fence_spans

_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_TRUNK_M = 0.5
_BRACKET_M = 0.1  # A lens in the very plane of a wall would see into the building.


def turning(heading_rad: float) -> Floats:
    """Rows of (right, forward, up) times this matrix are (east, north, up), for something on this heading."""
    sin, cos = math.sin(heading_rad), math.cos(heading_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def bearings(angles_rad: ArrayLike) -> Floats:
    """The unit vector for each angle clockwise from north."""
    return np.stack([np.sin(angles_rad), np.cos(angles_rad)], axis=-1)


def footprint(thing: Building | Paving) -> Floats:
    """The four corners, anticlockwise."""
    corners: Floats = (_SQUARE * thing.size[:2]) @ turning(math.radians(thing.heading_deg))[:2, :2] + thing.at
    return corners


def encloses(building: Building, point: Point, margin_m: float = 0.0) -> bool:
    """Whether a point is within the walls, or less than `margin_m` outside them."""
    local = turning(math.radians(building.heading_deg))[:2, :2] @ np.subtract(point, building.at)
    return bool((np.abs(local) < np.divide(building.size[:2], 2) + margin_m).all())


def require_outdoors(site: Site, mount: Point3) -> None:
    for index, building in enumerate(site.buildings):
        if mount[2] < building.size[2] and encloses(building, mount[:2], _BRACKET_M):
            raise InputError(
                f"the camera at {list(mount)} is inside site.buildings[{index}]: "
                f"move it at least {_BRACKET_M} m out from the wall, or raise it above {building.size[2]:g} m"
            )


def hits(origin: ArrayLike, steps: Floats, edges: Floats) -> Floats:
    """For each step (rows) and each edge (columns): after how many such steps a ray meets the edge, or infinity.

    The steps have one origin, or one each.
    """
    origins, (edge_x, edge_y) = np.reshape(origin, (-1, 2)), (edges[:, 1] - edges[:, 0]).T
    x, y = edges[:, 0, 0] - origins[:, :1], edges[:, 0, 1] - origins[:, 1:]
    step_x, step_y = steps[:, :1], steps[:, 1:]
    with np.errstate(divide="ignore", invalid="ignore"):
        across = step_x * edge_y - step_y * edge_x
        count, share = (x * edge_y - y * edge_x) / across, (x * step_y - y * step_x) / across
    return np.where((count >= 0) & (share >= -1e-9) & (share <= 1 + 1e-9), count, np.inf)


class Layout:
    """Answers where people can go."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self._spans = fence_spans(site)
        outlines = [footprint(building) for building in site.buildings]
        outlines += [_SQUARE * _TRUNK_M + tree.at for tree in site.trees]
        walls = [(corners[i - 1], corners[i]) for corners in outlines for i in range(4)]
        self._edges = np.array([*((span.start, span.end) for span in self._spans), *walls]).reshape(-1, 2, 2)
        self._lows, self._highs = self._edges.min(axis=1), self._edges.max(axis=1)

    def reach_m(self, origin: Floats, directions: Floats, most_m: float) -> Floats:
        """How far one can go in each direction before meeting something, up to `most_m`."""
        near = ((self._lows <= origin + most_m) & (self._highs >= origin - most_m)).all(axis=1)
        reach: Floats = hits(origin, directions, self._edges[near]).min(axis=1, initial=most_m)
        return reach

    def is_clear(self, line: Floats) -> bool:
        near = ((self._lows <= line.max(axis=0)) & (self._highs >= line.min(axis=0))).all(axis=1)
        return bool((hits(line[:-1], np.diff(line, axis=0), self._edges[near]) > 1).all())

    def crossings(self, line: Floats) -> list[tuple[float, float]]:
        """How far along a line it crosses each fence or wall, in order, and how high that is."""
        found = []
        for (start, end), (from_m, to_m) in zip(pairwise(line), pairwise(stations_m(line)), strict=True):
            shares = hits(start, (end - start)[None], self._edges[: len(self._spans)])[0]
            for index in np.flatnonzero(shares <= 1):
                found.append((float(from_m + shares[index] * (to_m - from_m)), self._spans[index].height_m))
        return sorted(found)
