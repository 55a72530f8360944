"""The light that falls on the site and its people alike. Every figure here is chosen by eye."""

import math

import numpy as np

_BEARING, _ELEVATION = math.radians(220), math.radians(48)

TO_SUN = np.array(
    [math.sin(_BEARING) * math.cos(_ELEVATION), math.cos(_BEARING) * math.cos(_ELEVATION), math.sin(_ELEVATION)]
)

LIGHT = np.array([[0.68, 0.62, 0.57], [0.46, 0.53, 0.58]])
"""What multiplies a surface's blue, green and red: from the sky, and from the sun when square to it."""

HORIZON_BGR = (232.0, 218.0, 204.0)
ZENITH_BGR = (206.0, 142.0, 84.0)
HAZE_M = 1500.0  # At this range, half of what is seen is air.
