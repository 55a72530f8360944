"""Trees that sway: the parts of the picture that show their crowns are warped. All amounts are chosen by eye."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import View
from twin.scenario.site import Tree

_CROWN_UP, _CROWN_RADIUS = 0.62, 0.43  # As shares of a tree's height.
_SWAY = 0.045  # How far a crown's top moves in the strongest gust, likewise.
_BOUGHS_PER_M = np.array([1.7, 1.3, 2.1])  # Radians of phase: boughs a metre or two apart move out of step.


class Crowns:
    """The trees in one view. `places` holds the offset from the lens of what each cell of the picture shows."""

    def __init__(self, trees: Sequence[Tree], mount: Floats, view: View, places: Floats) -> None:
        sway_px = np.zeros(places.shape[:2], np.float32)
        phases_rad = np.zeros_like(sway_px)
        for tree in trees:
            centre = np.subtract((*tree.at, _CROWN_UP * tree.height_m), mount)
            if view.axes[2] @ centre > -tree.height_m:
                away = (places - centre) / (_CROWN_RADIUS * tree.height_m)
                crown = np.einsum("...i,...i", away, away) < 1
                most_px = _SWAY * tree.height_m * view.focal_px / max(float(np.linalg.norm(centre)), tree.height_m)
                sway_px[crown] = most_px * np.minimum(1 + away[crown, 2], 1)
                phases_rad[crown] = places[crown] @ _BOUGHS_PER_M
        waves = (sway_px, sway_px * np.cos(phases_rad), sway_px * np.sin(phases_rad))
        fields = [cv2.resize(cv2.GaussianBlur(wave, (5, 5), 1.2), (view.width, view.height)) for wave in waves]
        left, top, width, height = cv2.boundingRect((fields[0] > 0.05).astype(np.uint8))
        self._window = np.s_[top : top + height, left : left + width]
        self._fields = [np.ascontiguousarray(field[self._window]) for field in fields]
        self._rows, self._columns = np.mgrid[self._window].astype(np.float32)

    def sway(self, image: Image, strength: float, time_s: float) -> None:
        if not self._rows.size:
            return
        gust = strength * (0.65 + 0.35 * math.sin(0.47 * time_s) * math.sin(0.13 * time_s + 1))
        whole, first, second = self._fields
        columns = cv2.scaleAdd(whole, 0.6 * gust * math.sin(2.3 * time_s), self._columns)
        columns = cv2.scaleAdd(first, 0.5 * gust * math.sin(5.1 * time_s), columns)
        rows = cv2.scaleAdd(second, 0.45 * gust * math.cos(6.7 * time_s), self._rows)
        image[self._window] = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
