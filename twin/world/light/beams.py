"""Lamps and headlights as sources of light, and the glare of looking at one."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Point3, View
from twin.scenario.site import Lamp
from twin.world.light.hour import Light
from twin.world.panorama import Panorama

_WARM_WHITE = (0.6, 0.95, 1.45)
_LAMP_FOCUS = 2.0  # A yard light: a quarter as bright at 60° from straight down.
_BULB_M = 0.3  # A bulb is tried this far in front of its place, so that its own post does not hide it.
_GLARE_RAD, _WIDEST_GLARE_RAD = 0.022, 0.07  # The white core's radius for an exposure of 1 at the lens; by eye.


class Beam(NamedTuple):
    """Its intensity at an angle a from `aim` is that on the axis, over (1 + focus (1 - cos a)) squared."""

    at: Point3
    aim: Point3
    focus: float
    lumens: float
    bgr: Point3

    @classmethod
    def of(cls, lamp: Lamp) -> "Beam":
        return cls((*lamp.at, lamp.height_m), (0, 0, -1), _LAMP_FOCUS, lamp.lumens, _WARM_WHITE)


def sources(beams: Sequence[Beam], mount: Floats, light: Light) -> Floats:
    """A row for each: its offset from the lens, aim, focus, and the exposure that it gives on its axis at 1 m."""
    rows = np.empty((len(beams), 10))
    for row, beam in zip(rows, beams, strict=True):
        candela = beam.lumens * (1 + 2 * beam.focus) / (4 * math.pi)
        row[:] = *(beam.at - mount), *beam.aim, beam.focus, *light.exposure(np.multiply(beam.bgr, candela))
    return rows


def strengths(rows: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """The exposure that each source gives to a place, and the direction from there to the source."""
    towards = rows[:, :3] - offset
    squared_m2 = np.square(towards).sum(axis=1) + 1e-6
    towards /= np.sqrt(squared_m2)[:, None]
    return rows[:, 8] / squared_m2 / (1 + rows[:, 6] * (1 + (towards * rows[:, 3:6]).sum(axis=1))) ** 2, towards


def add_glare(image: Image, view: View, panorama: Panorama, rows: Floats) -> None:
    """A halo round each source that the lens can see."""
    exposures, towards = strengths(rows, np.zeros(3))
    pixels, depths_m = view.project(rows[:, :3])
    for index in np.flatnonzero((depths_m > _BULB_M) & panorama.shows(rows[:, :3] - _BULB_M * towards)):
        core_px = min(_GLARE_RAD * exposures[index] ** 0.4, _WIDEST_GLARE_RAD) * view.focal_px / view.pose.zoom
        if core_px < 0.5:
            continue
        halo = _halo(round(2 * core_px) / 2, tuple(np.sqrt(rows[index, 7:] / rows[index, 8]).round(2).tolist()))
        left, top = (round(centre) - len(halo) // 2 for centre in pixels[index].tolist())
        under = image[max(top, 0) : max(top + len(halo), 0), max(left, 0) : max(left + len(halo), 0)]
        if under.size:
            cv2.add(under, halo[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]], dst=under)


@lru_cache(maxsize=64)
def _halo(core_px: float, bgr: tuple[float, ...]) -> Image:
    reach_px = math.ceil(8 * core_px)
    across = np.arange(-reach_px, reach_px + 1, dtype=np.float32)
    away_px = np.hypot(across, across[:, None])
    level = 420 / (1 + (away_px / core_px) ** 2 * 1.5) ** 0.75 * np.maximum(1 - (away_px / reach_px) ** 2, 0) ** 2
    return cast(Image, np.minimum(level[..., None] * np.array(bgr, np.float32), 255).astype(np.uint8))
