"""An equirectangular panorama, its depth, and the views that are cut from it."""

import math
from typing import NamedTuple, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import View
from twin.world.projection import Maps, cut_view, look_up, view_maps

Layers: TypeAlias = tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.uint8], NDArray[np.float32]]

BARS_BGR = (64.0, 70.0, 56.0)  # Steel painted dark green, by eye.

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

    def layers(self) -> Layers:
        """For compiled code, which has no float16: the same bits, and a table that turns them into metres."""
        return self.solid_m.view(np.uint16), self.fence_m.view(np.uint16), self.bars, _METRES


class Panorama:
    """`colour` is blue, green, red and how much sun reaches the spot. Four channels remap twice as fast as three."""

    def __init__(self, colour: NDArray[np.uint8], depth: Depth) -> None:
        self.colour, self.depth = colour, depth
        self._levels, self._layers = [colour], depth.layers()
        self._latest: tuple[View, Image] | None = None

    def view(self, view: View) -> Image:
        """A new picture. A camera that stands still gets a copy of the last one."""
        latest = self._latest
        if latest is None or latest[0] != view:
            latest = self._latest = view, cut_view(self._level(view), view)
        return latest[1].copy()

    def behind(self, view: View) -> tuple[Maps, Layers]:
        """For the painters: the texel behind each pixel, and the depth there."""
        return view_maps(view, self.colour.shape[:2]), self._layers

    def shows(self, offsets: Floats) -> NDArray[np.bool_]:
        """Whether each offset from the lens is in front of every solid thing."""
        ranges_m: Floats = np.sqrt(np.square(offsets).sum(axis=-1))
        return look_up(self.depth.solid_m, offsets) > ranges_m

    def sunlit(self, offsets: Floats) -> Floats:
        """How much of the sun reaches what is seen in the direction of each offset, from 0 to 1."""
        return look_up(self.colour[..., 3], offsets) / 255

    def halvings(self, view: View) -> int:
        """How often the panorama is halved for this view."""
        texels_a_pixel = self.colour.shape[1] / math.tau / view.focal_px
        return min(max(math.ceil(math.log2(texels_a_pixel / _MOST_TEXELS_A_PIXEL)), 0), 4)

    def _level(self, view: View) -> NDArray[np.uint8]:
        level, levels = self.halvings(view), self._levels
        while len(levels) <= level:
            half = cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            levels = self._levels = [*levels, cast(Image, half)]
        return levels[level]
