"""A 360° photograph or video in place of the bake. It has no depth, so nothing in it hides anyone."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike

from actors.arrays import Image
from actors.errors import InputError
from twin.world.panorama import Depth, Panorama

_WIDEST_PX = 16384  # cv2.remap takes sides below 32768, and this is half a gigabyte already.
_NARROWEST_PX = 64
_SEEK_BEYOND = 50  # Frames. Decoding up to a nearer one is quicker than seeking it.


def open_photograph(path: Path) -> Callable[[float], Panorama]:
    """The panorama at each time. A video loops."""
    still = cv2.imread(str(path)) if cv2.haveImageReader(str(path)) else None
    if still is None:
        return _Video(path).at
    panorama = _as_panorama(still, path)
    return lambda _: panorama


def _as_panorama(picture: MatLike, path: Path) -> Panorama:
    height, width = picture.shape[:2]
    if abs(width / height - 2) > 0.02 or width < _NARROWEST_PX:
        raise InputError(
            f"site.panorama: {path} is {width} x {height}, which is no full 360° by 180° panorama: "
            "export it as equirectangular, twice as wide as high, such as 4096 x 2048"
        )
    if width > _WIDEST_PX:
        picture = cv2.resize(picture, (_WIDEST_PX, _WIDEST_PX // 2), interpolation=cv2.INTER_AREA)
    return Panorama(cast(Image, cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)), Depth.open_ground())


class _Video:
    def __init__(self, path: Path) -> None:
        self._path, self._capture = path, cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
        found, picture = self._capture.read()
        if not found:
            raise InputError(f"site.panorama: {path} is no picture or video: give a JPEG, PNG or MP4 file")
        self._first = self._latest = _as_panorama(picture, path)
        self._index = 0
        self._fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._count = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 1)

    def at(self, time_s: float) -> Panorama:
        index = int(np.floor(time_s * self._fps + 1e-6)) % self._count
        if index == 0:
            return self._first
        if index != self._index:
            if 0 < index - self._index <= _SEEK_BEYOND:
                for _ in range(index - self._index - 1):
                    self._capture.grab()
            else:
                self._capture.set(cv2.CAP_PROP_POS_FRAMES, index)
            found, picture = self._capture.read()
            # A header may promise more frames than there are. The first stands in for those.
            self._index, self._latest = index, _as_panorama(picture, self._path) if found else self._first
        return self._latest
