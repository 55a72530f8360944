"""A picture in character cells, each of two colours in any pattern of four quarters."""

from itertools import product
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Image
from tui.room.cells import DIM, TRUE, Cells

Palette: TypeAlias = Literal["true", "256", "none"]

_QUARTERS = np.array(list(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"))
_SHADES = np.array(list(" ..:::--="))
_LUMA = np.array([0.114, 0.587, 0.299], np.float32)
# Levels of 255, chosen by eye. Each saves bytes: on noise, on faint texture, and on a colour much like the one before.
_STEADY, _FLAT, _ALIKE = 12, 14, 6
_CUBE = (0, 95, 135, 175, 215, 255)
_XTERM = np.array([*product(_CUBE, repeat=3), *[(8 + 10 * step,) * 3 for step in range(24)]], np.uint8)
_LIGHT_WEIGHT, _HUE_WEIGHT = 0.6, 1.4  # by eye: the palette has few dull colours, so most would turn grey


class Mosaic:
    """It remembers what it drew, and leaves a cell alone until that has really changed."""

    def __init__(self) -> None:
        self._held = np.zeros((0, 0, 4, 3), np.float32)

    def draw(self, cells: Cells, picture: Image, palette: Palette) -> NDArray[np.int32]:
        """Returns each cell's mean colour, as a background for what is drawn over it."""
        height, width = cells.glyphs.shape
        small = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_AREA).astype(np.float32)
        quarters = small.reshape(height, 2, width, 2, 3).swapaxes(1, 2).reshape(height, width, 4, 3)
        if quarters.shape == self._held.shape:
            steady = np.abs(quarters - self._held).max(axis=(2, 3)) < _STEADY
            quarters[steady] = self._held[steady]
        self._held, luma, mean = quarters, quarters @ _LUMA, quarters.mean(axis=2)
        if palette == "none":
            low, high = np.percentile(luma, (2, 98)) // 16 * 16
            shade = (luma.mean(axis=2) - low) / max(high - low, 32) * len(_SHADES)
            cells.glyphs[:], cells.looks[..., 2] = _SHADES[shade.astype(int).clip(0, len(_SHADES) - 1)], DIM
            return np.full((height, width), -1, np.int32)
        bright = (luma > luma.mean(axis=2, keepdims=True)) & (np.ptp(luma, axis=2, keepdims=True) > _FLAT)
        count, total = bright.sum(axis=2, keepdims=True), (quarters * bright[..., None]).sum(axis=2)
        light, dark = total / count.clip(1), (4 * mean - total) / (4 - count).clip(1)
        colours = _numbers(np.stack([light, _in_runs(dark), mean]), palette)
        cells.glyphs[:] = _QUARTERS[(bright @ (1, 2, 4, 8)) * (colours[0] != colours[1])]
        cells.looks[..., 0], cells.looks[..., 1] = colours[:2]
        means: NDArray[np.int32] = colours[2]
        return means


def _in_runs(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each cell takes the colour to its left if that is nearly its own. Runs restart, so that a change stays local."""
    height, width = colours.shape[:2]
    blocks = np.pad(colours, ((0, 0), (0, -width % 16), (0, 0))).reshape(-1, 16, 3)
    for x in range(1, 16):
        alike = np.abs(blocks[:, x] - blocks[:, x - 1]).max(axis=1) <= _ALIKE
        blocks[alike, x] = blocks[alike, x - 1]
    return blocks.reshape(height, -1, 3)[:, :width]


def _numbers(bgr: NDArray[np.float32], palette: Palette) -> NDArray[np.int32]:
    levels = bgr.clip(0, 255).astype(np.int32) & ~3
    numbers: NDArray[np.int32] = levels @ np.array([1, 1 << 8, 1 << 16], np.int32) + TRUE
    if palette == "true":
        return numbers
    _, first, places = np.unique(numbers, return_index=True, return_inverse=True)
    wanted, offered = _lab(levels.reshape(-1, 3)[first].astype(np.uint8), _HUE_WEIGHT), _lab(_XTERM[:, ::-1], 1.0)
    nearest: NDArray[np.int32] = ((offered**2).sum(axis=1) - 2 * wanted @ offered.T).argmin(axis=1).astype(np.int32)
    return (nearest + 16)[places].reshape(numbers.shape)


def _lab(bgr: NDArray[np.uint8], saturation: float) -> NDArray[np.float32]:
    lab = cv2.cvtColor(np.ascontiguousarray(bgr[None]), cv2.COLOR_BGR2Lab)[0].astype(np.float32)
    lab -= (0, 128, 128)
    lab *= (_LIGHT_WEIGHT, saturation, saturation)
    weighted: NDArray[np.float32] = lab
    return weighted
