"""The view all round a mount, pieced together from pictures."""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Pose, View, wrap_deg
from twin.control.overview import PANORAMA_TILTS_DEG

_WIDTH, _HEIGHT = 480, 48
_PIECE_PX = 160
_RELIGHT_S = 600.0
_MOVED_DEG, _STALE_S = 8.0, 10.0


class Surroundings:
    """`image` is black where nothing has been seen, and a new array whenever it changes."""

    def __init__(self) -> None:
        self.image: Image | None = None
        self._at_s, self._pose = -math.inf, Pose()

    def survey(self, background: Callable[[View, float], Image], time_s: float) -> None:
        """From the twin's scenery, anew as the light changes."""
        if abs(time_s - self._at_s) >= _RELIGHT_S:
            self._at_s = time_s
            for pan_deg in range(0, 360, 60):
                view = View(_PIECE_PX, _PIECE_PX, 80, Pose(pan_deg, sum(PANORAMA_TILTS_DEG) / 2))
                self._paste(background(view, time_s), view)

    def add(self, picture: Image, view: View, time_s: float) -> None:
        """From a real camera, when it has turned, and now and then."""
        pose, last = view.pose, self._pose
        turned_deg = max(abs(wrap_deg(pose.pan_deg - last.pan_deg)), abs(pose.tilt_deg - last.tilt_deg))
        if turned_deg >= _MOVED_DEG or abs(time_s - self._at_s) >= _STALE_S:
            self._at_s, self._pose = time_s, pose
            small = View(_PIECE_PX, max(_PIECE_PX * view.height // view.width, 1), view.fov_deg, pose)
            self._paste(np.asarray(cv2.resize(picture, (small.width, small.height), None, 0, 0, cv2.INTER_AREA)), small)

    def _paste(self, picture: Image, view: View) -> None:
        pixels, depth = view.project(_directions())
        inside = (depth > 0) & ((pixels >= 0) & (pixels < (view.width, view.height))).all(axis=2)
        self.image = np.zeros((_HEIGHT, _WIDTH, 3), np.uint8) if self.image is None else self.image.copy()
        x, y = pixels[inside].astype(int).T
        self.image[inside] = picture[y, x]


@cache
def _directions() -> Floats:
    pans_deg, tilts_deg = (np.arange(_WIDTH) + 0.5) * 360 / _WIDTH - 180, np.linspace(*PANORAMA_TILTS_DEG, _HEIGHT)
    pans, tilts = np.radians(np.meshgrid(pans_deg, tilts_deg))
    return np.dstack([np.sin(pans) * np.cos(tilts), np.cos(pans) * np.cos(tilts), np.sin(tilts)])
