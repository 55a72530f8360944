"""Rain, as the streaks that drops near the lens leave in one exposure. All amounts are chosen by eye."""

import cv2
import numpy as np

from actors.arrays import Image
from twin.world.light.hour import Light

# For a downpour, from far drops to near: how many, how long as a share of the picture's height, and how bright.
_LAYERS = ((260, 0.035, 45), (70, 0.09, 85), (9, 0.24, 100))
_SLANT = 0.14
_BY_DAYLIGHT = 0.4  # Drops beside the lens catch all of its infrared, and little of any other light.


def add_rain(image: Image, strength: float, light: Light, rng: np.random.Generator) -> None:
    height, width = image.shape[:2]
    shine = 1.0 if light.infrared_m else _BY_DAYLIGHT * max(float(light.ambient[1]), 0.1 * bool(light.lamps)) ** 0.5
    streaks = np.zeros((height, width), np.uint8)
    for layer, (count, length, level) in enumerate(_LAYERS):
        x, y, size, slant = rng.random((4, rng.poisson(count * strength)))
        fall_px = length * height * (0.5 + size) * (0.45 + 0.55 * light.darkness)
        starts = np.stack([x * width, y * (height + fall_px) - fall_px], axis=1)
        ends = starts + np.stack([fall_px * _SLANT * (0.7 + 0.6 * slant), fall_px], axis=1)
        lines = np.stack([starts, ends], axis=1).astype(np.int32)
        cv2.polylines(streaks, list(lines), False, (level * shine,), thickness=1 + (layer == len(_LAYERS) - 1))
    cv2.add(image, cv2.cvtColor(cv2.GaussianBlur(streaks, (3, 3), 0), cv2.COLOR_GRAY2BGR), dst=image)
