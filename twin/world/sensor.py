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
    if kernel.size == 3:  # As in a patrol's pan. Three such weights are a Gaussian's, which has a faster filter.
        side, middle, _ = kernel.ravel().tolist()
        sigma = (2 * math.log(middle / side)) ** -0.5
        return cast(Image, cv2.GaussianBlur(image, kernel.shape[::-1], sigma, borderType=cv2.BORDER_REPLICATE))
    return cast(Image, cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_REPLICATE))
