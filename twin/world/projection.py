"""Which texel of an equirectangular panorama lies behind each pixel of a view.

North is the middle column, east is to its right, and the top row looks straight up.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import View
from twin.world.compiling import compiled, compiled_within

Singles: TypeAlias = NDArray[np.float32]
Maps: TypeAlias = tuple[Singles, Singles, np.float32]
"""The column and row behind each pixel when facing north, and the columns that the pan adds. Columns wrap."""

_BAND_ROWS = 60  # of a view 640 px wide: their texels and maps fit a core's own cache
_TEXELS_A_CACHE_LINE = 16


@lru_cache(maxsize=2)
def view_maps(view: View, shape: tuple[int, int]) -> Maps:
    columns, rows = _maps_facing_north(replace(view, pose=replace(view.pose, pan_deg=0.0)), shape)
    return columns, rows, np.float32(math.remainder(view.pose.pan_deg, 360) / 360 * shape[1])


def cut_view(bgra: Image, view: View) -> Image:
    """Band by band. A remap's scattered reads wait on memory, so each band's texels are first read in order."""
    all_columns, all_rows, shift = view_maps(view, bgra.shape[:2])
    picture, step = np.empty((view.height, view.width, 3), np.uint8), math.ceil(_BAND_ROWS * 640 / view.width)
    for band in (slice(top, top + step) for top in range(0, view.height, step)):
        columns, rows = all_columns[band] + shift, all_rows[band]
        (left, right), (top, bottom) = (map(int, cv2.minMaxLoc(each[::8, ::8])[:2]) for each in (columns, rows))
        bgra[top:bottom, max(left, 0) : right : _TEXELS_A_CACHE_LINE, 0].copy()
        part = cv2.remap(bgra, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.cvtColor(part, cv2.COLOR_BGRA2BGR, dst=picture[band])
    return picture


def look_up(layer: NDArray[Any], offsets: Floats) -> Floats:
    """A layer's value in the direction of each offset from the lens."""
    east, north, up = offsets.reshape(-1, 3).T.astype(np.float32, order="C")
    columns, rows = np.empty((2, len(east)), np.float32)
    _texels(east, north, up, layer.shape, columns, rows)
    values: Floats = layer[(rows + 0.5).astype(int), (columns + 0.5).astype(int) % layer.shape[1]].astype(float)
    return values.reshape(offsets.shape[:-1])


@lru_cache(maxsize=8)
def _maps_facing_north(view: View, shape: tuple[int, int]) -> tuple[Singles, Singles]:
    # Facing north, a ray's east depends on its column alone, and its north and up on its row alone.
    across, down = np.arange(view.width) + 0.5, np.arange(view.height) + 0.5
    east = view.rays(np.c_[across, np.zeros_like(across)])[:, 0].astype(np.float32)
    _, north, up = view.rays(np.c_[np.zeros_like(down), down]).T.astype(np.float32)
    columns, rows = np.empty((2, view.height, view.width), np.float32)
    rays = np.tile(east, view.height), north.repeat(view.width), up.repeat(view.width)
    _texels(*rays, shape, columns.ravel(), rows.ravel())
    return columns, rows


@compiled_within
def _arctan2(y: float, x: float) -> float:
    """Abramowitz and Stegun's 4.4.49, good to 2e-8. Unlike the C library's, it compiles to vector instructions."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-30)
    s = ratio * ratio
    tail = 0.1065626393 + s * (-0.0752896400 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257)))
    angle = ratio * (1 + s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * tail))))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0 else angle
    return -angle if y < 0 else angle


@compiled
def _texels(
    east: Singles, north: Singles, up: Singles, shape: tuple[int, ...], columns: Singles, rows: Singles
) -> None:
    height, width = shape[0], shape[1]
    for i in range(len(east)):
        elevation = _arctan2(up[i], math.sqrt(east[i] * east[i] + north[i] * north[i]))
        columns[i] = _arctan2(east[i], north[i]) * (width / (2 * math.pi)) + (width - 1) / 2
        rows[i] = min(max((height - 1) / 2 - elevation * (height / math.pi), 0.0), height - 1.0)
