"""What a real sensor does to a perfect picture."""

import math
from typing import cast

import cv2
import numpy as np

from actors.arrays import Image

_BANK_MEAN, _BANK_SD = 128, 28  # Fills a byte, out to 4.5 standard deviations.
_LEAST_SMEAR_PX = 0.3
_LONG_SMEAR_PX = 8  # A longer level or upright smear is rounded to odd pixels, and then costs the same at any length.


class Sensor:
    """`noise` is the standard deviation of each channel of each pixel, in grey levels."""

    def __init__(self, noise: float, rng: np.random.Generator) -> None:
        self._noise, self._rng = noise, rng
        self._bank = np.empty(0, np.uint8)

    def expose(self, image: Image, smear_px: tuple[float, float] = (0.0, 0.0)) -> Image:
        """A new picture. `smear_px` is how far the scene moved, right and down, while the shutter was open."""
        smeared = _smeared(image, *smear_px)
        if not self._noise:
            return smeared.copy()
        gain = self._noise / _BANK_SD
        return cast(Image, cv2.addWeighted(smeared, 1, self._grain(image), gain, -_BANK_MEAN * gain))

    def _grain(self, image: Image) -> Image:
        """Drawing noise costs more than rendering, so each frame takes a random stretch of one long draw."""
        if len(self._bank) < 3 * image.size:
            draws = self._rng.standard_normal(3 * image.size, np.float32) * _BANK_SD + _BANK_MEAN
            self._bank = draws.round().clip(0, 255).astype(np.uint8)
        start = self._rng.integers(len(self._bank) - image.size)
        return self._bank[start : start + image.size].reshape(image.shape)


def _smeared(image: Image, right_px: float, down_px: float) -> Image:
    """The mean of the picture along a line that is centred on each pixel."""
    length_px = math.hypot(right_px, down_px)
    if length_px < _LEAST_SMEAR_PX:
        return image
    shift = np.clip((right_px, down_px), -max(image.shape), max(image.shape))
    shift[np.abs(shift) < _LEAST_SMEAR_PX / 2] = 0
    if not shift.all() and length_px > _LONG_SMEAR_PX:
        width, height = (np.abs(shift) // 2 * 2 + 1).astype(int).tolist()
        return cast(Image, cv2.blur(image, (width, height), borderType=cv2.BORDER_REPLICATE))
    count = 8 * math.ceil(np.abs(shift).max())
    points = ((np.arange(count) + 0.5) / count - 0.5)[:, None] * shift
    across, down = (
        np.maximum(1 - np.abs(axis[:, None] - np.arange(-reach, reach + 1)), 0)
        for axis, reach in zip(points.T, np.ceil(np.abs(shift) / 2), strict=True)
    )
    kernel = (down.T @ across / count).astype(np.float32)
    return cast(Image, cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_REPLICATE))
