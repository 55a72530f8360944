"""An equirectangular panorama, its depth, and the views that are cut from it.

North is the middle column, east is to its right, and the top row looks straight up.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import View

BARS_BGR = (112.0, 116.0, 110.0)  # Weathered galvanised steel, by eye.

_METRES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
_METRES[~np.isfinite(_METRES)] = 1e9
_MOST_TEXELS_A_PIXEL = 1.7  # Beyond this, bilinear sampling skips texels and fine detail shimmers in a pan.


class Depth(NamedTuple):
    """At each texel: the range to the nearest solid thing, to the nearest fence, and the share that its bars cover."""

    solid_m: NDArray[np.float16]
    fence_m: NDArray[np.float16]
    bars: NDArray[np.uint8]

    @classmethod
    def open_ground(cls) -> "Depth":
        """Nothing hides anything."""
        return cls(np.full((1, 1), np.inf, np.float16), np.full((1, 1), np.inf, np.float16), np.zeros((1, 1), np.uint8))

    def layers(self) -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.uint8], NDArray[np.float32]]:
        """For compiled code, which has no float16: the same bits, and a table that turns them into metres."""
        return self.solid_m.view(np.uint16), self.fence_m.view(np.uint16), self.bars, _METRES


class Panorama:
    """`colour` is blue, green, red and how much sun reaches the spot. Four channels remap twice as fast as three."""

    def __init__(self, colour: NDArray[np.uint8], depth: Depth) -> None:
        self.colour, self.depth = colour, depth
        self._levels = [colour]

    def view(self, view: View) -> Image:
        levels = self._levels
        texels_a_pixel = self.colour.shape[1] / math.tau / view.focal_px
        level = min(max(math.ceil(math.log2(texels_a_pixel / _MOST_TEXELS_A_PIXEL)), 0), 4)
        while len(levels) <= level:
            levels.append(cast(Image, cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)))
        source = levels[level]
        picture = cv2.remap(source, *view_maps(view, source.shape[:2]), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        return cast(Image, cv2.cvtColor(picture, cv2.COLOR_BGRA2BGR))

    def shows(self, offsets: Floats) -> NDArray[np.bool_]:
        """Whether each offset from the lens is in front of every solid thing."""
        return _look_up(self.depth.solid_m, offsets) > np.sqrt((offsets * offsets).sum(axis=-1))

    def sunlit(self, offsets: Floats) -> Floats:
        """How much of the sun reaches what is seen in the direction of each offset, from 0 to 1."""
        return _look_up(self.colour[..., 3], offsets) / 255


def _look_up(layer: NDArray[Any], offsets: Floats) -> NDArray[Any]:
    columns, rows = _texels(offsets[..., 0], offsets[..., 1], offsets[..., 2], layer.shape)
    return layer[(rows + 0.5).astype(int), (columns + 0.5).astype(int) % layer.shape[1]]


@lru_cache(maxsize=2)
def view_maps(view: View, shape: tuple[int, int]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The panorama's column and row behind each pixel. Columns may run past either edge, and wrap."""
    columns, rows = _maps_facing_north(replace(view, pose=replace(view.pose, pan_deg=0.0)), shape)
    return columns + np.float32(math.remainder(view.pose.pan_deg, 360) / 360 * shape[1]), rows


@lru_cache(maxsize=16)
def _maps_facing_north(view: View, shape: tuple[int, int]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    # Facing north, a ray's east depends on its column alone, and its north and up on its row alone.
    across, down = np.arange(view.width) + 0.5, np.arange(view.height) + 0.5
    east = view.rays(np.c_[across, np.zeros_like(across)])[:, 0].astype(np.float32)
    _, north, up = view.rays(np.c_[np.zeros_like(down), down]).T.astype(np.float32)
    return _texels(east[None], north[:, None], up[:, None], shape)


def _texels(
    east: NDArray[Any], north: NDArray[Any], up: NDArray[Any], shape: Sequence[int]
) -> tuple[NDArray[Any], NDArray[Any]]:
    rows, columns = shape
    column = np.arctan2(east, north) * (columns / math.tau) + (columns - 1) / 2
    row = np.arctan2(up, np.sqrt(east * east + north * north)) * (-rows / math.pi) + (rows - 1) / 2
    return column, row.clip(0, rows - 1)
