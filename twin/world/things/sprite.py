"""An object as seen from one side, ready to be lit: from a photograph with a transparent background, or a mesh."""

import math
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from twin.world.projection import Singles

_LARGEST_PX = 1024
_STEPS_AN_OCTAVE = 4


class Sprite:
    """`colour` is blue, green, red and cover. `form` is the normal's right, down and forward, and the way out of the
    sprite's plane towards the lens. Both are multiplied by the cover, so that they can be averaged.

    `edges` are left, top, right and bottom, from the object's foot and with up positive. Lengths are shares of the
    object's size. A photograph has its own shading, and a `form` of zeros.
    """

    def __init__(
        self, colour: Singles, form: Singles | None, edges: tuple[float, float, float, float], gloss: float = 0.0
    ) -> None:
        self.is_photograph, self.edges, self.gloss = form is None, edges, gloss
        self._layers = colour, np.zeros(colour.shape, np.float32) if form is None else form
        hull = cv2.convexHull(cv2.findNonZero((colour[..., 3] > 0).view(np.uint8))).reshape(-1, 2)
        self.outline: Floats = (hull + 0.5) / colour.shape[1::-1]
        """The corners of its convex hull, as shares of its width and height."""
        self._shrunk = lru_cache(maxsize=8)(partial(_shrink, self._layers))

    def layers(self, longest_px: float) -> tuple[Singles, Singles]:
        """Averaged down to just over one texel a pixel, so that a small object neither shimmers nor goes soft."""
        octaves = math.log2(max(self._layers[0].shape[:2]) / max(longest_px, 1))
        return self._shrunk(max(math.floor(octaves * _STEPS_AN_OCTAVE), 0))


def _shrink(layers: tuple[Singles, Singles], steps: int) -> tuple[Singles, Singles]:
    """Not a method: a sprite whose cache held itself would keep its megabytes until Python next collects garbage."""
    height, width = (max(round(side / 2 ** (steps / _STEPS_AN_OCTAVE)), 1) for side in layers[0].shape[:2])
    colour, form = (cv2.resize(layer, (width, height), interpolation=cv2.INTER_AREA) for layer in layers)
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
    return Sprite(colour, None, (-width / 2, height, width / 2, 0))
