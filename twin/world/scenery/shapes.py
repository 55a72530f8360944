"""The triangles of a few solids, anticlockwise from outside. Importing trimesh for them would add a fifth to a bake."""

import math
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats

_GOLDEN = (1 + math.sqrt(5)) / 2


def unit(vectors: Floats) -> Floats:
    """Each of length 1, unless it has none."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-18)
    return scaled


def fan(outline: ArrayLike) -> Floats:
    """The triangles of a convex polygon."""
    points = np.asarray(outline, float)
    return np.stack([np.broadcast_to(points[0], points[2:].shape), points[1:-1], points[2:]], axis=1)


def blocks(centres: ArrayLike, size: ArrayLike) -> Floats:
    """The triangles of a box of one size at each of several centres."""
    placed: Floats = _CUBE * np.asarray(size) + np.reshape(centres, (-1, 1, 1, 3))
    return placed.reshape(-1, 3, 3)


def cone(sides: int) -> Floats:
    """Of radius and height 1, standing on the origin, with no base."""
    angles_rad = np.linspace(0, math.tau, sides + 1)
    return fan([(0, 0, 1), *zip(np.cos(angles_rad), np.sin(angles_rad), 0 * angles_rad, strict=True)])


def icosahedron() -> tuple[Floats, Floats]:
    """Its corners, 1 from the origin, and its faces."""
    corners = unit(np.array([np.roll((a, b * _GOLDEN, 0), k) for k in range(3) for a, b in product((-1, 1), (-1, 1))]))
    triples = np.array(list(combinations(corners, 3)))
    faces = triples[((triples * np.roll(triples, 1, axis=1)).sum(axis=-1) > 0.1).all(axis=1)]  # of neighbours
    return corners, np.where(np.linalg.det(faces)[:, None, None] > 0, faces, faces[:, ::-1])


_LID = fan([(-0.5, -0.5, 0.5), (0.5, -0.5, 0.5), (0.5, 0.5, 0.5), (-0.5, 0.5, 0.5)])
_CUBE = np.concatenate([np.roll(side, k, axis=-1) for side in (_LID, -_LID[:, ::-1]) for k in range(3)])
