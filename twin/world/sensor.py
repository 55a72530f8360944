"""What a real sensor does to a perfect picture."""

import math
from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from actors.arrays import Image

_BANK_MEAN, _BANK_SD = 128, 28  # Fills a byte, out to 4.5 standard deviations.
_LEAST_SMEAR_PX = 0.3
_LONG_SMEAR_PX = 8  # A longer level or upright smear is rounded to odd pixels, and then costs the same at any length.
_EDGE = cv2.BORDER_REPLICATE


class Sensor:
    """`noise` is the standard deviation of each channel of each pixel, in grey levels."""

    def __init__(self, noise: float, rng: np.random.Generator) -> None:
        self._noise, self._rng = noise, rng
        self._draws = np.empty(0, np.uint8)
        self._bank = lru_cache(maxsize=1)(self._scaled_draws)

    def expose(
        self, image: Image, smear_px: tuple[float, float] = (0.0, 0.0), noise: float | None = None, grey: bool = False
    ) -> Image:
        """A new picture. `smear_px` is how far the scene moved, right and down, while the shutter was open.

        `noise` replaces the sensor's own for this picture. With `grey`, it is the same in all three channels.
        """
        image, noise = smeared(image, *smear_px), self._noise if noise is None else noise
        if not noise:
            return image.copy()
        # Drawing noise costs more than rendering, so each frame takes a random stretch of one long draw.
        ups, downs = self._bank(image.size, noise, grey)
        start = 3 * int(self._rng.integers((len(ups) - image.size) // 3))
        noisy = cv2.add(image, ups[start : start + image.size].reshape(image.shape))
        return cast(Image, cv2.subtract(noisy, downs[start : start + image.size].reshape(image.shape), dst=noisy))

    def _scaled_draws(self, size: int, noise: float, grey: bool) -> tuple[Image, Image]:
        """The noise above zero and that below, apart, since bytes add fastest to bytes."""
        if len(self._draws) != 2 * size:
            draws = self._rng.standard_normal(2 * size, np.float32)
            draws *= _BANK_SD
            draws += _BANK_MEAN
            self._draws = draws.round(out=draws).clip(0, 255, out=draws).astype(np.uint8)
        chosen = self._draws[: 2 * size // 3].repeat(3) if grey else self._draws
        levels = ((np.arange(256) - _BANK_MEAN) * noise / _BANK_SD).round()
        ups, downs = (cv2.LUT(chosen, each.clip(0, 255).astype(np.uint8)).ravel() for each in (levels, -levels))
        return cast(Image, ups), cast(Image, downs)


def smeared(image: Image, right_px: float, down_px: float) -> Image:
    """The mean of the picture along a line that is centred on each pixel."""
    length_px = math.hypot(right_px, down_px)
    if length_px < _LEAST_SMEAR_PX:
        return image
    most_px = max(image.shape)
    shift = [0 if abs(px) < _LEAST_SMEAR_PX / 2 else min(max(px, -most_px), most_px) for px in (right_px, down_px)]
    longer_px, size = max(map(abs, shift)), [2 * math.ceil(abs(px) / 2) + 1 for px in shift]
    if 0 in shift and length_px > _LONG_SMEAR_PX:
        return cast(Image, cv2.blur(image, [int(abs(px) // 2) * 2 + 1 for px in shift], borderType=_EDGE))
    if math.prod(size) == 3:  # As in a patrol's pan. Three weights are a Gaussian's, which has a faster filter.
        side = longer_px / 8
        return cast(Image, cv2.GaussianBlur(image, size, (2 * math.log(1 / side - 2)) ** -0.5, borderType=_EDGE))
    count = 8 * math.ceil(longer_px)
    points = ((np.arange(count) + 0.5) / count - 0.5)[:, None] * shift
    across, down = (
        np.maximum(1 - np.abs(axis[:, None] - (np.arange(taps) - taps // 2)), 0)
        for axis, taps in zip(points.T, size, strict=True)
    )
    return cast(Image, cv2.filter2D(image, -1, (down.T @ across / count).astype(np.float32), borderType=_EDGE))
