"""The form in which all scenery reaches the bake."""

from dataclasses import dataclass

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from actors.arrays import Floats
from twin.world.scenery.textures import Texture, texture


@dataclass(frozen=True)
class Surfaces:
    """Triangles that share a texture. Each corner has a place, a colour that multiplies the texture, and a uv."""

    corners: Floats
    colours: Floats
    uvs: Floats
    texture: Texture


def normals(corners: Floats) -> Floats:
    """Each triangle's normal, as long as twice its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def covered(corners: Floats, material: str, bgr: ArrayLike = (255, 255, 255)) -> Surfaces:
    """Triangles with a built-in material laid flat on them: level along walls and roofs, and by the map on ground."""
    chosen = texture(material)
    normal = trimesh.unitize(normals(corners))
    level = np.cross((0, 0, 1), normal)
    level = trimesh.unitize(np.where(np.abs(normal[:, 2:]) > 0.999, (1.0, 0.0, 0.0), level))
    axes = np.stack([level, np.cross(level, normal)], axis=-1)
    colours = np.broadcast_to(np.divide(bgr, 255), corners.shape)
    return Surfaces(corners, colours, corners @ axes / chosen.side_m, chosen)


def blocks(centres: ArrayLike, size: ArrayLike) -> Floats:
    """The triangles of a box of one size at each of several centres."""
    placed: Floats = _CUBE * np.asarray(size) + np.reshape(centres, (-1, 1, 1, 3))
    return placed.reshape(-1, 3, 3)


def fan(outline: ArrayLike) -> Floats:
    """The triangles of a convex polygon."""
    points = np.asarray(outline, float)
    return np.stack([np.broadcast_to(points[0], points[2:].shape), points[1:-1], points[2:]], axis=1)


_CUBE = np.array(trimesh.creation.box().triangles)
