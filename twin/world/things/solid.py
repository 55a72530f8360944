"""An object made of triangles, and how it looks from one side."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.geometry import Pose, View
from twin.world.compiling import compiled_exactly
from twin.world.projection import Singles
from twin.world.scenery.shapes import unit
from twin.world.scenery.surfaces import Surfaces, normals

_SIDE_PX = 320  # Texels along the object's longest side.
_HOLLOW_BLUR, _HOLLOW_GAIN = 0.03, 9.0  # What lies deeper than its surroundings is darker; by eye.


class Solid:
    """Its front faces south. It is moved to stand on the origin, and scaled to a longest side of 1.

    `size_m` is the longest side that it came with, and `best_side_deg` how far it is turned to show it off.
    One that `leads` goes along a path front first.
    """

    def __init__(
        self, parts: Sequence[Surfaces], gloss: float = 0.0, best_side_deg: float = 0.0, leads: bool = False
    ) -> None:
        corners = np.concatenate([part.corners for part in parts])
        least, most = np.transpose([(axis.min(), axis.max()) for axis in corners.reshape(-1, 3).T])
        self.size_m, self.best_side_deg, self.gloss = float((most - least).max()), best_side_deg, gloss
        self._corners = (corners - (*(least + most)[:2] / 2, least[2])) / max(self.size_m, 1e-9)
        self.leads = leads
        self._normals = unit(normals(self._corners)).astype(np.float32)
        self._paint = np.concatenate([np.concatenate([part.colours, part.uvs], axis=-1) for part in parts], dtype="f4")
        self._textures = list(dict.fromkeys(part.texture for part in parts))
        indices = [self._textures.index(part.texture) for part in parts]
        self._texture_of = np.repeat(indices, [len(part.corners) for part in parts])

    def seen(self, turn_deg: float, tilt_deg: float) -> tuple[Singles, Singles, Floats]:
        """A sprite's colour, form and edges, in parallel projection: right for anything much smaller than its range."""
        own_axes = View(1, 1, pose=Pose(-turn_deg, tilt_deg)).axes
        seen = self._corners.reshape(-1, 3) @ own_axes.T * _SIDE_PX
        left, top = math.floor(seen[:, 0].min()), math.floor(seen[:, 1].min())
        right, bottom = math.floor(seen[:, 0].max()) + 1, math.floor(seen[:, 1].max()) + 1
        faces = np.full((bottom - top, right - left), -1, np.int32)
        depth, paint = np.zeros(faces.shape, np.float32), np.zeros((*faces.shape, 5), np.float32)
        _fill((seen - (left, top, 0)).reshape(-1, 3, 3), self._paint, faces, depth, paint)
        faces[len(faces) // 2, faces.shape[1] // 2] += faces.max() < 0  # A sheet seen edge-on still shows a speck.

        colour, form = np.zeros((2, *faces.shape, 4), np.float32)
        cover, texture_of = (faces >= 0).astype(np.float32), np.where(faces >= 0, self._texture_of[faces], -1)
        for index, texture in enumerate(self._textures):
            here = paint[texture_of == index]
            u, v = (np.floor(here[:, 3:] * len(texture.image)).astype(int) % len(texture.image)).T
            colour[texture_of == index, :3] = here[:, :3] * texture.image[v, u]
        colour[..., 3], form[..., 3] = cover, -depth / _SIDE_PX
        around, weight = (cv2.GaussianBlur(each, (0, 0), _HOLLOW_BLUR * _SIDE_PX) for each in (form[..., 3], cover))
        colour[..., :3] *= 1 - np.clip((around / (weight + 1e-6) - form[..., 3]) * _HOLLOW_GAIN, 0, 0.45)[..., None]
        normal = self._normals[faces] @ own_axes.T.astype(np.float32)
        form[..., :3] = normal * (-np.sign(normal[..., 2]) * cover)[..., None]
        return colour, form, np.array([left, -top, right, -bottom]) / _SIDE_PX


@compiled_exactly
def _fill(corners: Floats, values: Singles, faces: NDArray[np.int32], depth: Singles, paint: Singles) -> None:
    """Keeps the nearest triangle at each texel, with its depth and its corners' values blended.

    `min` and `max` take two values at a time, as in the bake: numba compiles them anew for each other number.
    """
    for face in range(len(corners)):
        x1, y1, x2, y2 = corners[face, 0, 0], corners[face, 0, 1], corners[face, 1, 0], corners[face, 1, 1]
        x3, y3 = corners[face, 2, 0], corners[face, 2, 1]
        area = (x2 - x1) * (y3 - y1) - (x3 - x1) * (y2 - y1)
        if abs(area) < 1e-12:
            continue
        for y in range(math.ceil(min(min(y1, y2), y3) - 0.5), math.floor(max(max(y1, y2), y3) - 0.5) + 1):
            for x in range(math.ceil(min(min(x1, x2), x3) - 0.5), math.floor(max(max(x1, x2), x3) - 0.5) + 1):
                second = ((x + 0.5 - x1) * (y3 - y1) - (x3 - x1) * (y + 0.5 - y1)) / area
                third = ((x2 - x1) * (y + 0.5 - y1) - (x + 0.5 - x1) * (y2 - y1)) / area
                first = 1 - second - third
                far = first * corners[face, 0, 2] + second * corners[face, 1, 2] + third * corners[face, 2, 2]
                if min(min(first, second), third) >= -1e-9 and (faces[y, x] < 0 or far < depth[y, x]):
                    faces[y, x], depth[y, x] = face, far
                    for c in range(values.shape[2]):
                        paint[y, x, c] = first * values[face, 0, c] + second * values[face, 1, c]
                        paint[y, x, c] += third * values[face, 2, c]
