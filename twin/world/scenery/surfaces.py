"""The form in which all scenery reaches the bake."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from twin.world.scenery.shapes import unit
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
    normal = unit(normals(corners))
    level = np.cross((0, 0, 1), normal)
    level = unit(np.where(np.abs(normal[:, 2:]) > 0.999, (1.0, 0.0, 0.0), level))
    axes = np.stack([level, np.cross(level, normal)], axis=-1)
    colours = np.broadcast_to(np.divide(bgr, 255), corners.shape)
    return Surfaces(corners, colours, corners @ axes / chosen.side_m, chosen)
