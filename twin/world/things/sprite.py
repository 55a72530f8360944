"""An object as seen from one side, ready to be lit: from a photograph with a transparent background, or a mesh."""

import math
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TypeAlias, cast

import cv2
import numpy as np
from cachetools import LRUCache, cached

from actors.arrays import Floats
from actors.errors import InputError
from twin.world.projection import Singles

Texels: TypeAlias = tuple[Singles, Singles]
"""Colour is blue, green, red and cover. Form is the normal's right, down and forward, and the way out of the sprite's
plane towards the lens. Both are multiplied by the cover, so that they can be averaged."""

# The sprites in memory, of all objects, come to this when set side by side: about 25 MB of the usual size, and 85 MB
# of meshes' largest. Counted in bytes, it would be too much for small pictures or too little for large ones.
_KEPT_PX = 8000
_LARGEST_PX = 1024
_STEPS_AN_OCTAVE = 4


class Sprite:
    """`texels` gives them at full size, whenever another size is needed, and `cover` is that channel of them.

    `edges` are left, top, right and bottom, from the object's foot and with up positive. Lengths are shares of the
    object's size. A photograph has its own shading, so no `gloss`, and a form of zeros.
    """

    def __init__(
        self, cover: Singles, texels: Callable[[], Texels], edges: tuple[float, ...], gloss: float | None
    ) -> None:
        self.is_photograph, self.edges, self.gloss = gloss is None, edges, gloss or 0.0
        self._texels, self._longest_px, self._name = texels, max(cover.shape), object()
        borders, _ = cv2.findContours((cover > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        self.outline: Floats = (cv2.convexHull(np.concatenate(borders)).reshape(-1, 2) + 0.5) / cover.shape[::-1]
        """The corners of its convex hull, as shares of its width and height."""

    def layers(self, longest_px: float) -> Texels:
        """Averaged down to just over one texel a pixel, so that a small object neither shimmers nor goes soft."""
        steps = math.floor(math.log2(self._longest_px / max(longest_px, 1)) * _STEPS_AN_OCTAVE)
        return _shrunk(self._name, max(steps, 0), self._texels)


@cached(
    LRUCache(_KEPT_PX, getsizeof=lambda texels: max(texels[0].shape[:2])),
    key=lambda name, steps, texels: (name, steps),  # It must not keep a finished run's photographs alive.
    lock=Lock(),
)
def _shrunk(name: object, steps: int, texels: Callable[[], Texels]) -> Texels:
    whole = texels()
    height, width = (max(round(side / 2 ** (steps / _STEPS_AN_OCTAVE)), 1) for side in whole[0].shape[:2])
    colour, form = (cv2.resize(layer, (width, height), interpolation=cv2.INTER_AREA) for layer in whole)
    return cast(Singles, colour), cast(Singles, form)


def photographed(path: Path) -> Sprite:
    """Trimmed to what is not transparent."""
    from PIL import Image as Pictures
    from PIL import ImageOps

    try:
        with Pictures.open(path) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Pictures.DecompressionBombError):
        raise InputError(
            f"{path} cannot be read as a picture: save it as a PNG with a transparent background"
        ) from None
    picture = picture.crop(picture.getbbox(alpha_only=True))
    picture.thumbnail((_LARGEST_PX, _LARGEST_PX))
    if not picture.getbbox(alpha_only=True):
        raise InputError(f"{path} is transparent all over: save it again with the object opaque")
    colour = np.array(picture, np.float32).take([2, 1, 0, 3], axis=-1)
    colour[..., 3] /= 255
    colour[..., :3] *= colour[..., 3:]
    width, height = (side / max(picture.size) for side in picture.size)
    form = np.zeros(colour.shape, np.float32)
    return Sprite(colour[..., 3], lambda: (colour, form), (-width / 2, height, width / 2, 0), gloss=None)
