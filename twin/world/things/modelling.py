"""The few kinds of surface that the built-in objects are made of. Colours are blue, green, red from 0 to 255."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats, Image
from twin.world.scenery.shapes import unit
from twin.world.scenery.surfaces import Surfaces
from twin.world.scenery.textures import Texture, texture

Paint: TypeAlias = ArrayLike | Texture | Callable[[Floats], ArrayLike]
"""One colour, a picture stretched over the surface's grid, or a function from places to colours."""


def sheet(points: Floats, paint: Paint) -> Surfaces:
    """The triangles of a grid of rows x columns x 3 points."""
    rows, columns = points.shape[:2]
    uvs = np.stack(np.meshgrid(np.linspace(0, 0.999, columns), np.linspace(0, 0.999, rows)), axis=-1)
    picture, bgr = (paint, 255) if isinstance(paint, Texture) else (texture("plain"), paint)
    colours = np.broadcast_to(np.divide(bgr(points) if callable(bgr) else bgr, 255), points.shape)
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1, 1)
    corners = (first + np.array([[0, 1, columns], [1, columns + 1, columns]])).reshape(-1, 3)
    points, colours, uvs = (grid.reshape(rows * columns, -1)[corners] for grid in (points, colours, uvs))
    return Surfaces(points, colours, uvs, picture)


def curve(knots: ArrayLike, count: int) -> Floats:
    """A smooth line through rows of numbers, which overshoots none: scipy's PCHIP, which takes 0.4 s to import."""
    rows = np.asarray(knots, float)
    steps = np.diff(rows, axis=0)
    before, after = steps[:-1], steps[1:]
    inner = np.divide(2 * before * after, before + after, out=np.zeros_like(before), where=before * after > 0)
    outer = steps[[0, -1]]
    ends = (3 * outer - steps[[1 % len(steps), -2 % len(steps)]]) / 2
    ends = ends.clip(np.minimum(3 * outer, 0), np.maximum(3 * outer, 0))
    slopes, along = np.vstack([ends[0], inner, ends[1]]), np.linspace(0, len(steps), count)
    leg = np.minimum(along.astype(int), len(steps) - 1)
    t, start, end, step = (along - leg)[:, None], slopes[leg], slopes[leg + 1], steps[leg]
    points: Floats = rows[leg] + t * (start + t * (3 * step - 2 * start - end + t * (start + end - 2 * step)))
    return points


def lathed(profile: ArrayLike, count: int = 72) -> Floats:
    """The grid of rows of radius and height, turned about the upright axis."""
    turn, (radii, heights) = np.linspace(0, 2 * np.pi, count + 1), np.transpose(profile)[..., None]
    return np.stack(np.broadcast_arrays(radii * np.sin(turn), radii * np.cos(turn), heights), axis=-1)


def lump(centre: ArrayLike, radii: ArrayLike, paint: Paint, power: float = 1.0, count: int = 32) -> Surfaces:
    """An ellipsoid. A `power` below 1 makes it boxier."""
    latitudes = np.linspace(0, np.pi, count + 1)
    ball = lathed(np.c_[np.sin(latitudes), np.cos(latitudes)], 2 * count)
    return sheet(np.sign(ball) * np.abs(ball) ** power * np.array(radii) + np.array(centre), paint)


def tube(knots: ArrayLike, paint: Paint, depth: float = 1.0, sides: int = 24, count: int = 48) -> Surfaces:
    """Through rows of x, y, z and radius. `depth` flattens it from front to back."""
    line = curve(knots, count)
    along = unit(np.gradient(line[:, :3], axis=0))
    least = np.eye(3)[np.argmin(np.abs(along).max(axis=0) - (0, 0.01, 0))]
    first = unit(np.cross(along, least))
    turn = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    rings = first[:, None] * np.cos(turn) + np.cross(along, first)[:, None] * np.sin(turn)
    return sheet(line[:, None, :3] + line[:, None, 3:] * rings * (1, depth, 1), paint)


def panel(corner: ArrayLike, right: ArrayLike, down: ArrayLike, picture: Image) -> Surfaces:
    """A square picture on a parallelogram, from its top left corner."""
    return sheet(
        np.add(corner, np.array([[[0, 0], [1, 0]], [[0, 1], [1, 1]]]) @ np.array([right, down])), Texture(picture)
    )


def turned(parts: Sequence[Surfaces], axis: str, angle_deg: float) -> list[Surfaces]:
    """Anticlockwise about "x", "y" or "z"."""
    matrix, _ = cv2.Rodrigues(np.eye(3)["xyz".index(axis)] * np.radians(angle_deg))
    return [replace(part, corners=part.corners @ matrix.T) for part in parts]


def where(condition: ArrayLike, bgr: ArrayLike, other: ArrayLike) -> Floats:
    """Blends from the other colour to the first as `condition` goes from 0 to 1."""
    share = np.clip(condition, 0, 1)[..., None].astype(float)
    blend: Floats = share * bgr + (1 - share) * other
    return blend
