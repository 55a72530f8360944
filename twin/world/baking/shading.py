"""Colours the hits of a panorama's rays: texture, sun, cast shadows and haze."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.geometry import Point3
from twin.world.baking.raster import Hits, Rasteriser
from twin.world.compiling import compiled, compiled_within
from twin.world.daylight import HAZE_M, HORIZON_BGR, LIGHT, TO_SUN
from twin.world.scenery.surfaces import Surfaces, normals
from twin.world.scenery.textures import texture

_SUN_AWAY_M = 20_000.0  # Far enough for parallel rays, near enough for float32 to tell millimetres.
_SHADOW_PX = 2560
_LEVELS = 12


class Faces(NamedTuple):
    """By triangle. `paint` turns (x, y, z, 1) from the eye into blue, green, red, u and v."""

    normal: NDArray[np.float32]
    paint: Floats
    texture: NDArray[np.int64]
    texels_per_m: NDArray[np.float32]


class Atlas(NamedTuple):
    """Every texture at every halving of its size. Texture 0 holds the broad patches that weather the others."""

    texels: NDArray[np.uint8]
    starts: NDArray[np.int64]
    sides: NDArray[np.int64]
    weathering: Floats


class Shader:
    """Shadows fall within `shadow_m` of the foot of the mount."""

    def __init__(self, scenery: Sequence[Surfaces], mount: Point3, shadow_m: float) -> None:
        self.corners = np.concatenate([surfaces.corners for surfaces in scenery]) - mount
        patches = texture("patches")
        textures = list(dict.fromkeys([patches, *(surfaces.texture for surfaces in scenery)]))
        self._atlas = _atlas([each.image for each in textures], [each.weathering for each in textures])
        indices = np.repeat([textures.index(each.texture) for each in scenery], [len(each.corners) for each in scenery])
        values = np.concatenate([np.concatenate([each.colours, each.uvs], axis=-1) for each in scenery])
        self._faces = _faces(self.corners, values, indices, self._atlas.sides[indices, 0])
        self._shadows = _shadow_map(self.corners, mount[2], shadow_m)
        self._patches = mount[0], mount[1], patches.side_m
        self._light = np.vstack([LIGHT, TO_SUN, HORIZON_BGR])

    def shade(self, hits: Hits, bearings_rad: Floats, elevations_rad: Floats, colour: NDArray[np.uint8]) -> None:
        """Blends two by two hits into each texel of `colour`, which is by column and row and holds the sky."""
        rays = np.sin(bearings_rad), np.cos(bearings_rad), np.tan(elevations_rad)
        texel_rad = 2 * (bearings_rad[1] - bearings_rad[0])
        scene = self._faces, self._atlas, self._shadows, self._patches, self._light
        _shade(hits.triangle, hits.nearness, rays, texel_rad, *scene, np.zeros(4), np.zeros(4), colour)


def _atlas(images: Sequence[NDArray[np.uint8]], weathering: Sequence[float]) -> Atlas:
    levels = []
    for image in images:
        levels.append(image)
        for _ in range(_LEVELS - 1):
            side = max(len(levels[-1]) // 2, 1)
            levels.append(cv2.resize(levels[-1], (side, side), interpolation=cv2.INTER_AREA).astype(np.uint8))
    sides = np.array([len(level) for level in levels], np.int64)
    starts = (sides**2).cumsum() - sides**2
    texels = np.concatenate([level.reshape(-1, 3) for level in levels])
    return Atlas(texels, starts.reshape(-1, _LEVELS), sides.reshape(-1, _LEVELS), np.array(weathering, float))


def _faces(corners: Floats, values: Floats, textures: NDArray[np.int64], sides: NDArray[np.int64]) -> Faces:
    normal = normals(corners)
    squared = np.maximum(np.einsum("ij,ij->i", normal, normal), 1e-30)[:, None]
    paint, steps = np.zeros((len(corners), 5, 4)), values[:, 1:] - values[:, :1]
    paint[..., 3], varied = values[:, 0], np.flatnonzero(steps.any(axis=(1, 2)))  # Most are leaves, of one colour.
    (origin, second, third), across = corners[varied].transpose(1, 0, 2), normal[varied] / squared[varied]
    duals = np.stack([np.cross(third - origin, across), np.cross(across, second - origin)], axis=1)
    paint[varied, :, :3] = gradients = steps[varied].transpose(0, 2, 1) @ duals
    paint[varied, :, 3:] -= gradients @ origin[..., None]
    normal *= np.where(np.einsum("ij,ij->i", normal, corners[:, 0]) > 0, -1, 1)[:, None] / np.sqrt(squared)
    texels_per_m = np.sqrt(np.einsum("ijk,ijk->i", paint[:, 3:, :3], paint[:, 3:, :3]) / 2) * sides
    return Faces(normal.astype(np.float32), paint, textures, texels_per_m.astype(np.float32))


def _shadow_map(corners: Floats, height_m: float, radius_m: float) -> tuple[NDArray[np.float32], Floats, float]:
    """What the sun sees, the matrix from (x, y, z, 1) to its right, forward and up, and the angle of one texel."""
    right = np.cross(-TO_SUN, (0, 0, 1)) / math.hypot(*TO_SUN[:2])
    axes = np.array([right, -TO_SUN, np.cross(right, -TO_SUN)])
    origin = axes @ (0, 0, height_m) + (0, _SUN_AWAY_M, 0)
    step_rad = 2 * radius_m / _SUN_AWAY_M / _SHADOW_PX
    angles_rad = (np.arange(_SHADOW_PX) - (_SHADOW_PX - 1) / 2) * step_rad
    raised = corners[corners[:, :, 2].max(axis=1) > 0.01 - height_m]
    seen = (raised.reshape(-1, 3) @ axes.T + origin).reshape(-1, 3, 3)
    return Rasteriser(seen).cast(angles_rad, -angles_rad).nearness, np.c_[axes, origin], step_rad


@compiled_within
def _sample(atlas: Atlas, index: int, u: float, v: float, texels: float) -> tuple[float, float, float]:
    """A texture's mean colour over a spot so many texels wide, from 0 to 255."""
    level, halved = 0, 0.7 * texels
    while halved >= 1 and level < _LEVELS - 1:
        level, halved = level + 1, halved / 2
    side, start = atlas.sides[index, level], atlas.starts[index, level]
    x, y = u * side - 0.5, v * side - 0.5
    left, top = math.floor(x), math.floor(y)
    blue = green = red = 0.0
    for corner in range(4):
        column, row = left + (corner & 1), top + (corner >> 1)
        weight = (1 - abs(x - column)) * (1 - abs(y - row))
        at = np.uint64(start + (row & (side - 1)) * side + (column & (side - 1)))
        blue += weight * atlas.texels[at, 0]
        green += weight * atlas.texels[at, 1]
        red += weight * atlas.texels[at, 2]
    return blue, green, red


@compiled_within
def _apply(matrix: Floats, row: int, x: float, y: float, z: float) -> float:
    value: float = matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]
    return value


@compiled_within
def _sunlit(shadows: tuple[NDArray[np.float32], Floats, float], x: float, y: float, z: float) -> float:
    nearness, matrix, step_rad = shadows
    right, forward, up = _apply(matrix, 0, x, y, z), _apply(matrix, 1, x, y, z), _apply(matrix, 2, x, y, z)
    across = right / forward / step_rad + (_SHADOW_PX - 1) / 2
    down = -up / forward / step_rad + (_SHADOW_PX - 1) / 2
    if not (1 <= across < _SHADOW_PX - 2 and 1 <= down < _SHADOW_PX - 2):
        return 1.0
    own, lit = 1 / (math.sqrt(right * right + forward * forward) - 0.02), 0.0
    left, top = math.floor(across - 0.5), math.floor(down - 0.5)
    widths, heights = (left + 1.5 - across, 1.0, across - 0.5 - left), (top + 1.5 - down, 1.0, down - 0.5 - top)
    for column in range(3):
        for row in range(3):
            lit += (nearness[np.uint64(left + column), np.uint64(top + row)] <= own) * widths[column] * heights[row]
    return lit / 4


@compiled
def _shade(
    triangles: NDArray[np.int32],
    nearness: NDArray[np.float32],
    rays: tuple[Floats, Floats, Floats],
    texel_rad: float,
    faces: Faces,
    atlas: Atlas,
    shadows: tuple[NDArray[np.float32], Floats, float],
    patches: tuple[float, float, float],
    light: Floats,
    latest: Floats,
    total: Floats,
    colour: NDArray[np.uint8],
) -> None:
    """`latest` and `total` are room for the channels of one sample, and for their sums."""
    lift_m = 2 * shadows[2] * _SUN_AWAY_M  # Off the surface, so that it does not shadow itself.
    for column in range(colour.shape[0]):
        for row in range(colour.shape[1]):
            i, j, shaded = 2 * column, 2 * row, -2
            if triangles[i, j] & triangles[i, j + 1] & triangles[i + 1, j] & triangles[i + 1, j + 1] < 0:  # all sky
                continue
            for sample in range(4):
                i, j = 2 * column + (sample & 1), 2 * row + (sample >> 1)
                face = triangles[i, j]
                if face < 0:
                    for c in range(4):
                        latest[c] = colour[column, row, c]
                elif face != shaded:
                    out_m = 1.0 / nearness[i, j]
                    x, y, z = out_m * rays[0][i], out_m * rays[1][i], out_m * rays[2][j]
                    east, north, up = faces.normal[face, 0], faces.normal[face, 1], faces.normal[face, 2]
                    range_m = math.sqrt(out_m * out_m + z * z)
                    spot_m = range_m * texel_rad / math.sqrt(abs(east * x + north * y + up * z) / range_m + 1e-4)
                    paint, index = faces.paint[face], faces.texture[face]
                    u, v = _apply(paint, 3, x, y, z), _apply(paint, 4, x, y, z)
                    albedo = _sample(atlas, index, u, v, spot_m * faces.texels_per_m[face])
                    u, v = (x + patches[0] + z) / patches[2], (y + patches[1] + z) / patches[2]
                    patch = _sample(atlas, 0, u, v, spot_m * atlas.sides[0, 0] / patches[2])
                    sun = max(east * light[2, 0] + north * light[2, 1] + up * light[2, 2], 0.0)
                    lit = _sunlit(shadows, x + east * lift_m, y + north * lift_m, z + up * lift_m)
                    haze = range_m / (range_m + HAZE_M)
                    for c in range(3):
                        own = (
                            albedo[c] * _apply(paint, c, x, y, z) * (1 + atlas.weathering[index] * (patch[c] / 128 - 1))
                        )
                        own *= light[0, c] * (0.95 + 0.1 * up + 0.05 * east) + light[1, c] * sun * lit
                        latest[c] = min(own, 255.0) * (1 - haze) + light[3, c] * haze
                    latest[3] = 255 * lit
                shaded = face
                for c in range(4):
                    total[c] += latest[c]
            for c in range(4):
                colour[column, row, c], total[c] = int(total[c] / 4 + 0.5), 0.0
