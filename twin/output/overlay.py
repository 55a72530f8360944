"""What is drawn over a picture, wherever it is shown."""

from itertools import pairwise
from typing import Literal

import numpy as np

from actors.arrays import Floats
from actors.objects.windows import LIKELY, SURE, Verdict
from actors.tracking.mount import Sightlines
from actors.zone import Zone


def window_grade(verdict: Verdict) -> Literal["green", "yellow", "red"]:
    """As Benito-Picazo et al. draw it."""
    return "green" if verdict.probability > SURE else "yellow" if verdict.probability >= LIKELY else "red"


def zone_pixels(zone: Zone, sightlines: Sightlines | None) -> Floats | None:
    """Its outline in short steps, so that the part behind the camera, which is NaN, can be left out."""
    points = np.concatenate([np.linspace(start, end, 40) for start, end in pairwise(zone.outline)])
    if zone.units == "px":
        return points
    if sightlines is None:
        return None
    offsets = np.column_stack([points, np.zeros(len(points))]) - sightlines.eye
    x, y, depth = np.linalg.solve(sightlines.matrix, offsets.T)
    pixels: Floats = np.column_stack([x, y]) / np.where(depth > 0.1, depth, np.nan)[:, None]
    return pixels
