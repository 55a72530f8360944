"""A fair-weather sky."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Image
from twin.world.daylight import HORIZON_BGR, ZENITH_BGR
from twin.world.scenery.textures import noise

_ROWS = 384  # From the zenith to the horizon. Clouds are soft, so the sky is painted small and enlarged.
_CLOUD_BGR = (246, 244, 243)


def sky(columns: int, rows: int) -> NDArray[np.uint8]:
    """A panorama by column and row, in the channels of `Panorama.colour`. Below the horizon it is haze."""
    bearing = np.linspace(-math.pi, math.pi, 4 * _ROWS, dtype=np.float32)[:, None]
    elevation = np.linspace(math.pi / 2, 0, _ROWS, dtype=np.float32)
    blue = (1 - np.exp(-3.2 * elevation))[:, None]
    clear = np.multiply(HORIZON_BGR, 1 - blue) + np.multiply(ZENITH_BGR, blue)
    out = 42 * np.cos(elevation) / (np.sin(elevation) + 0.14)
    density = noise("clouds", 1.5, 90, 1.8).astype(np.float32)
    layer = cv2.remap(
        density, out * np.sin(bearing), out * np.cos(bearing), cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP
    )
    cloud = (np.clip((layer - 0.35) / 1.3, 0, 0.92) * np.minimum(elevation / 0.12, 1))[..., None]
    small = cv2.cvtColor((clear + (_CLOUD_BGR - clear) * cloud).astype(np.uint8), cv2.COLOR_BGR2BGRA)
    upper = cv2.resize(small, (rows // 2, columns))
    return cast(Image, cv2.copyMakeBorder(upper, 0, 0, 0, rows - rows // 2, cv2.BORDER_REPLICATE))
