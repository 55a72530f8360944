"""Puts anything made of capsules into a view: a person, a dog or a car."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Box, View
from twin.world.light.photometry import in_infrared
from twin.world.light.shine import Shine
from twin.world.panorama import Panorama
from twin.world.people.body import BULK
from twin.world.people.drawing import Window, bounds, paint_figure, paint_shadow, trace_capsules
from twin.world.people.track import Stance
from twin.world.sensor import smeared

_REACH_M = 3.5  # No part of a figure on the ground, or of its shadow, is farther than this from its feet.
_NEAREST_M = 0.2  # Someone who touches the lens is not drawn.
_SHADOW_EDGE_M = 0.27
_LEAST_BLUR_PX = 1.0
_PROBES = np.array([[0.85, 0.15], [0.5, 0.5], [0.15, 0.85]])  # Where along a capsule its visibility is tried.


class Shape(Protocol):
    """Capsules, of which the first `BULK` cast the shadow."""

    radii_m: Floats
    colours: Floats

    def capsules(self, stance: Stance) -> Floats: ...


class Figure(NamedTuple):
    """A shape posed and projected. `feet` and the capsules' `ends` are offsets from the lens."""

    shape: Shape
    stance: Stance
    feet: Floats
    ends: Floats
    pixels: Floats
    radii_px: Floats
    box: Box


def may_show(stance: Stance, mount: Floats, view: View) -> bool:
    """Whether a figure here, or its shadow, may reach into the view."""
    half_width, half_height = view.width / 2 / view.focal_px, view.height / 2 / view.focal_px
    right, down, forward = (view.axes @ (stance[:3] - mount)).tolist()
    beside_m = (abs(right) - forward * half_width) / math.hypot(1, half_width)
    beyond_m = (abs(down) - forward * half_height) / math.hypot(1, half_height)
    return bool(max(beside_m, beyond_m) <= _REACH_M + 2 * stance.z)


def posed(shape: Shape, stance: Stance, mount: Floats, view: View) -> Figure | None:
    ends = shape.capsules(stance) - mount
    pixels, depths_m = view.project(ends)
    if depths_m.min() <= _NEAREST_M:
        return None
    radii_px = shape.radii_m * view.focal_px / depths_m
    return Figure(shape, stance, stance[:3] - mount, ends, pixels, radii_px, bounds(pixels, radii_px))


def draw_shadow(image: Image, view: View, panorama: Panorama, figure: Figure, ground: Floats, shine: Shine) -> None:
    bulk = figure.ends[:BULK]
    blots = bulk - (bulk[..., 2:] - ground[2]) * shine.slope
    blots[..., 2] = figure.shape.radii_m[:BULK]
    darken_ground(image, view, panorama, ground, blots, shine.shadow)


def darken_ground(
    image: Image, view: View, panorama: Panorama, ground: Floats, blots: Floats, strength: float, scale: float = 1.0
) -> None:
    """Each blot is a capsule flat on the ground, as two rows of east, north and radius. A person's `scale` is 1."""
    west, south, east, north = bounds(blots, blots[..., 2] + scale * _SHADOW_EDGE_M)
    pixels, depths_m = view.project([(x, y, ground[2]) for x in (west, east) for y in (south, north)])
    across, down = pixels.T.tolist()
    if min(depths_m.tolist()) > 0 and (window := window_on(view, (min(across), min(down), max(across), max(down)))):
        behind, row = panorama.behind(view), np.empty(window[2] - window[0])
        paint_shadow(image, window, *behind, pixel_rays(view), ground, blots, strength, scale, row)


def draw_figure(image: Image, view: View, panorama: Panorama, figure: Figure, shine: Shine, exposure_s: float) -> None:
    """Blurred by as far as the figure goes while the shutter is open."""
    heading_rad, moved_m = figure.stance.heading_rad, figure.stance.speed_m_s * exposure_s
    if moved_m * figure.radii_px[0, 0] / figure.shape.radii_m[0, 0] < _LEAST_BLUR_PX:
        _paint(image, view, panorama, figure, shine)
        return
    step = (moved_m * math.sin(heading_rad), moved_m * math.cos(heading_rad), 0)
    right_px, down_px = (view.project(figure.ends[0, 0] + step)[0] - figure.pixels[0, 0]).tolist()
    if not (window := window_on(view, bounds(figure.pixels, figure.radii_px + math.hypot(right_px, down_px) / 2 + 1))):
        return
    patch = image[window[1] : window[3], window[0] : window[2]]
    behind = patch.copy()
    _paint(image, view, panorama, figure, shine)
    cover = (patch != behind).view(np.uint8)
    figure_alone, cover = (smeared(layer, right_px, down_px) for layer in (patch * cover, cover * np.uint8(255)))
    cv2.add(figure_alone, cv2.multiply(behind, ~cover, scale=1 / 255), dst=patch)


def _paint(image: Image, view: View, panorama: Panorama, figure: Figure, shine: Shine) -> None:
    if not (window := window_on(view, figure.box)):
        return
    left, top, right, bottom = window
    samples = 3 if figure.box[3] - figure.box[1] < 60 else 2  # Along each side of a pixel.
    nearest = np.zeros(((bottom - top) * samples, (right - left) * samples, 4), np.float32)
    trace_capsules(figure.ends, figure.shape.radii_m, figure.pixels, figure.radii_px, window, nearest)
    light = np.array([shine.fill, shine.key, view.axes @ shine.towards, shine.bars])
    colours = in_infrared(figure.shape.colours) if shine.grey else figure.shape.colours
    paint_figure(image, window, *panorama.behind(view), nearest, colours, light)


def visible(view: View, panorama: Panorama, figures: Sequence[Figure]) -> list[float]:
    """The share of each figure that is in the picture and behind nothing solid."""
    ends = np.array([figure.ends[:BULK] for figure in figures])
    radii_m = np.array([figure.shape.radii_m[:BULK] for figure in figures]).mean(axis=-1)
    pixels = _PROBES @ np.array([figure.pixels[:BULK] for figure in figures])
    in_picture = ((pixels >= 0) & (pixels < (view.width, view.height))).all(axis=-1)
    areas_m2 = radii_m * (np.linalg.norm(ends[..., 1, :] - ends[..., 0, :], axis=-1) + radii_m)
    shown_m2 = (in_picture & panorama.shows(_PROBES @ ends)).mean(axis=-1) * areas_m2
    shares: list[float] = (shown_m2.sum(axis=1) / areas_m2.sum(axis=1)).tolist()
    return shares


def window_on(view: View, box: Box) -> Window | None:
    """The whole pixels of the picture that a box touches, if any."""
    left, top = max(math.floor(box[0]), 0), max(math.floor(box[1]), 0)
    right, bottom = min(math.ceil(box[2]), view.width), min(math.ceil(box[3]), view.height)
    return (left, top, right, bottom) if left < right and top < bottom else None


@lru_cache(maxsize=1)
def pixel_rays(view: View) -> Floats:
    """Pixel (x, y) looks along (x, y, 1) times this."""
    return np.concatenate([view.axes[:2] / view.focal_px, view.rays([(0.5, 0.5)])])
