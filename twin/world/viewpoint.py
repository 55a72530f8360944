"""What a camera on one mount sees, and the truth about it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Box, Point3, View
from twin.world.daylight import LIGHT, TO_SUN
from twin.world.panorama import BARS_BGR, Panorama
from twin.world.people.body import BULK, Body
from twin.world.people.cast import Cast
from twin.world.people.drawing import GROUND_SLACK, Window, paint_figure, paint_shadow, trace_capsules
from twin.world.projection import view_maps

_REACH_M = 3.5  # No part of a figure on the ground, or of its shadow, is farther than this from its feet.
_NEAREST_M = 0.2  # Someone who touches the lens is not drawn.
_SHADOW_EDGE_M = 0.3
_SUNWARD = TO_SUN / TO_SUN[2]
_PROBES = np.array([[0.85, 0.15], [0.5, 0.5], [0.15, 0.85]])  # Where along a capsule its visibility is tried.


@dataclass(frozen=True, slots=True)
class TrueBox:
    """`box` holds the whole body, even past the picture's edge.

    `visible` is the share of the body that is in the picture and behind nothing solid. A see-through fence and
    other people take nothing from it.
    """

    figure: int
    box: Box
    visible: float


class _Figure(NamedTuple):
    """Someone posed and projected. `feet` and the capsules' `ends` are offsets from the lens."""

    figure: int
    body: Body
    feet: Floats
    ends: Floats
    pixels: Floats
    radii_px: Floats
    box: Box


class Viewpoint:
    """Every answer depends on its arguments alone. `scenery` gives the panorama at a time."""

    def __init__(self, mount: Point3, scenery: Callable[[float], Panorama], cast: Cast) -> None:
        self._mount, self._scenery, self._cast = np.array(mount, float), scenery, cast

    def background(self, view: View, time_s: float = 0.0) -> Image:
        """The view with nobody in it."""
        return self._scenery(time_s).view(view)

    def render(self, view: View, time_s: float) -> Image:
        panorama = self._scenery(time_s)
        image = panorama.view(view)
        figures = sorted(self._figures(view, time_s), key=lambda figure: -math.hypot(*figure.feet[:2]))
        if not figures:
            return image
        grounds = np.array([(*figure.feet[:2], -self._mount[2]) for figure in figures])
        suns = np.where(panorama.shows(GROUND_SLACK * grounds), panorama.sunlit(grounds), 1.0).tolist()
        for figure, ground, sun in zip(figures, grounds, suns, strict=True):
            _draw_shadow(image, view, panorama, figure, ground, sun)
        for figure, sun in zip(figures, suns, strict=True):
            _draw_figure(image, view, panorama, figure, sun)
        return image

    def truth(self, view: View, time_s: float) -> list[TrueBox]:
        """Everyone whose box touches the picture, hidden or not, by figure id."""
        figures = [figure for figure in self._figures(view, time_s) if _window(view, figure.box)]
        panorama = self._scenery(0.0)  # Depth never changes, and a video need not be decoded for it.
        return [TrueBox(figure.figure, figure.box, _visible(view, panorama, figure)) for figure in figures]

    def _figures(self, view: View, time_s: float) -> list[_Figure]:
        """Those who may show in this view, or whose shadow may."""
        figures = []
        half_width, half_height = view.width / 2 / view.focal_px, view.height / 2 / view.focal_px
        for figure, stance in self._cast.stances(time_s).items():
            feet = np.subtract(stance[:3], self._mount)
            right, down, forward = (view.axes @ feet).tolist()
            beside_m = (abs(right) - forward * half_width) / math.hypot(1, half_width)
            beyond_m = (abs(down) - forward * half_height) / math.hypot(1, half_height)
            if max(beside_m, beyond_m) > _REACH_M + 2 * stance.z:
                continue
            body = self._cast.body(figure)
            ends = body.capsules(stance) - self._mount
            pixels, depths_m = view.project(ends)
            if depths_m.min() > _NEAREST_M:
                radii_px = (body.radii_m * view.focal_px / depths_m)[..., None]
                figures.append(_Figure(figure, body, feet, ends, pixels, radii_px, _bounds(pixels, radii_px)))
        return figures


def _draw_shadow(image: Image, view: View, panorama: Panorama, figure: _Figure, ground: Floats, sun: float) -> None:
    bulk = figure.ends[:BULK]
    blots = bulk - (bulk[..., 2:] - ground[2]) * _SUNWARD
    blots[..., 2] = figure.body.radii_m[:BULK]
    west, south, east, north = _bounds(blots[..., :2], _SHADOW_EDGE_M)
    pixels, depths_m = view.project([(x, y, ground[2]) for x in (west, east) for y in (south, north)])
    if depths_m.min() > 0 and (window := _window(view, _bounds(pixels, 0))):
        rays = np.concatenate([view.axes[:2] / view.focal_px, view.rays([(0.5, 0.5)])])
        maps = view_maps(view, panorama.colour.shape[:2])
        paint_shadow(image, window, maps, panorama.depth.layers(), rays, ground, blots, sun)


def _draw_figure(image: Image, view: View, panorama: Panorama, figure: _Figure, sun: float) -> None:
    if not (window := _window(view, figure.box)):
        return
    left, top, right, bottom = window
    samples = 3 if figure.box[3] - figure.box[1] < 60 else 2  # Along each side of a pixel.
    capsules = np.empty((len(figure.ends), 2, 5))
    capsules[..., :2] = (figure.pixels - (left, top)) * samples
    capsules[..., 2:3] = figure.radii_px * samples
    capsules[..., 3] = np.sqrt((figure.ends * figure.ends).sum(axis=-1))
    capsules[..., 4] = figure.body.radii_m
    nearest = np.zeros(((bottom - top) * samples, (right - left) * samples, 4), np.float32)
    trace_capsules(capsules, nearest)
    light = np.array([LIGHT[0], LIGHT[1] * (0.3 + 0.7 * sun), view.axes @ TO_SUN, BARS_BGR])
    maps = view_maps(view, panorama.colour.shape[:2])
    paint_figure(image, window, maps, panorama.depth.layers(), nearest, figure.body.colours, light)


def _visible(view: View, panorama: Panorama, figure: _Figure) -> float:
    ends, radii_m = figure.ends[:BULK], figure.body.radii_m[:BULK].mean(axis=1)
    pixels = _PROBES @ figure.pixels[:BULK]
    in_picture = ((pixels >= 0) & (pixels < (view.width, view.height))).all(axis=-1)
    areas_m2 = radii_m * (np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) + radii_m)
    return float(((in_picture & panorama.shows(_PROBES @ ends)).mean(axis=1) * areas_m2).sum() / areas_m2.sum())


def _bounds(points: Floats, margins: Floats | float) -> Box:
    x1, y1 = (points - margins).reshape(-1, 2).min(axis=0).tolist()
    x2, y2 = (points + margins).reshape(-1, 2).max(axis=0).tolist()
    return x1, y1, x2, y2


def _window(view: View, box: Box) -> Window | None:
    """The whole pixels of the picture that a box touches, if any."""
    left, top = max(math.floor(box[0]), 0), max(math.floor(box[1]), 0)
    right, bottom = min(math.ceil(box[2]), view.width), min(math.ceil(box[3]), view.height)
    return (left, top, right, bottom) if left < right and top < bottom else None
