"""What a camera saw before in each direction: thumbnails by bearing, about 4 MB of them at most."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import View

_MOST_KEPT = 96
_MOST_RECALLED = 3
_STRIDE = 0.25  # of the picture's width; nearer frames than this are not all kept
_ZOOM_RATIO = 1.3  # pictures that differ by more show different detail
_GRID = (9, 5)


@dataclass(slots=True)
class _Kept:
    """`newest` marks its points that no later picture shows."""

    picture: Image
    view: View
    newest: NDArray[np.bool_]


class Panorama:
    """The thumbnails stay apart, so that each can be fitted to a new frame with its own light and error of aim."""

    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        self._latest: _Kept | None = None

    def recall(self, view: View) -> Iterator[tuple[Image, View]]:
        """The few pictures that together last showed this view, newest first."""
        rays, count = view.rays(_grid(view.width, view.height, 0.001)), 0
        for each in [*filter(None, [self._latest]), *self._kept[::-1]]:
            if _overlaps(each.view, view) and np.count_nonzero(shown := _shows(each.view, rays)) >= 2:
                yield each.picture, each.view
                rays, count = rays[~shown], count + 1
                if count == _MOST_RECALLED:
                    return

    def keep(self, picture: Image, view: View) -> None:
        last = self._kept[-1].view if self._kept else None
        if self._latest and not (last and _overlaps(last, view) and last.widths_from(view) < _STRIDE):
            self._file(self._latest)
        self._latest = _Kept(picture, view, np.ones(math.prod(_GRID), bool))

    def _file(self, new: _Kept) -> None:
        for old in self._kept:
            if _overlaps(old.view, new.view):
                old.newest &= ~_shows(new.view, old.view.rays(_grid(old.view.width, old.view.height, 0.08)))
        self._kept = [*(old for old in self._kept if old.newest.any()), new][-_MOST_KEPT:]


def _overlaps(a: View, b: View) -> bool:
    alike = (a.width, a.height) == (b.width, b.height) and 1 / _ZOOM_RATIO < a.pose.zoom / b.pose.zoom < _ZOOM_RATIO
    return alike and a.widths_from(b) < math.hypot(1, a.height / a.width)


def _shows(view: View, rays: Floats) -> NDArray[np.bool_]:
    pixels, depth = view.project(rays)
    return np.asarray((depth > 0) & ((pixels >= 0) & (pixels <= (view.width, view.height))).all(axis=1))


@lru_cache(8)
def _grid(width: int, height: int, inset: float) -> Floats:
    across, down = (np.linspace(inset, 1 - inset, count) for count in _GRID)
    return np.stack(np.meshgrid(across * width, down * height), axis=-1).reshape(-1, 2)
