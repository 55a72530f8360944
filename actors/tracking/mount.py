"""How a camera stands to the ground: known from its mount, surveyed from points, or guessed from people."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import Box, Point, Point3, View
from actors.settings import Place, Settings

STATURE_M = 1.72  # assumed: the mean adult in shoes
_EDGE_PX = 2.0  # a box this close to the picture's edge may go on beyond it


@dataclass(frozen=True, slots=True)
class Sight:
    """A box as seen from the lens. A slope is metres of descent for each metre of range."""

    eye: Point3
    bearing: Point
    feet_slope: float
    head_slope: float
    slope_per_px: float
    feet_in_view: bool
    head_in_view: bool

    def at(self, range_m: float) -> Point:
        return self.eye[0] + self.bearing[0] * range_m, self.eye[1] + self.bearing[1] * range_m


@dataclass(frozen=True)
class Sightlines:
    """The line from the lens through each pixel: `matrix @ (x, y, 1)` is its direction in the site."""

    eye: Point3
    matrix: Floats = field(repr=False)
    width: int
    height: int

    def sight(self, box: Box) -> Sight:
        x1, y1, x2, y2 = box
        middle = (x1 + x2) / 2
        (east_x, east_y, east), (north_x, north_y, north), (up_x, up_y, up) = self._forwards
        east, north, up = east + east_x * middle, north + north_x * middle, up + up_x * middle
        feet_slope = -(up + up_y * y2) / max(math.hypot(east + east_y * y2, north + north_y * y2), 1e-9)
        head_slope = -(up + up_y * y1) / max(math.hypot(east + east_y * y1, north + north_y * y1), 1e-9)
        # Off the optical axis an upright person leans, and only the box's centre lies on them.
        angle = math.atan2(north + north_y * (y1 + y2) / 2, east + east_y * (y1 + y2) / 2)
        return Sight(
            self.eye,
            (math.cos(angle), math.sin(angle)),
            feet_slope,
            head_slope,
            abs(feet_slope - head_slope) / max(y2 - y1, 1.0),
            feet_in_view=y2 < self.height - _EDGE_PX,
            head_in_view=y1 > _EDGE_PX,
        )

    def sees(self, place: Point) -> bool:
        """Whether someone's waist at this place would be inside the picture."""
        east, north, up = place[0] - self.eye[0], place[1] - self.eye[1], STATURE_M / 2 - self.eye[2]
        x, y, depth = [a * east + b * north + c * up for a, b, c in self._backwards]
        return 0 <= x < self.width * depth and 0 <= y < self.height * depth

    @cached_property
    def _forwards(self) -> list[list[float]]:
        """For one point at a time, plain floats are several times quicker than arrays."""
        return list(self.matrix.tolist())

    @cached_property
    def _backwards(self) -> list[list[float]]:
        return list(cv2.invert(self.matrix)[1].tolist())


class Calibration(Protocol):
    def sightlines(self, view: View, boxes: Sequence[Box]) -> Sightlines:
        """For a frame with these people in it."""


def _through_pinhole(eye: Point3, axes: Floats, focal_px: float, centre: Point, view: View) -> Sightlines:
    to_axes = np.array([[1.0, 0.0, -centre[0]], [0.0, 1.0, -centre[1]], [0.0, 0.0, focal_px]]) / focal_px
    return Sightlines(eye, axes.T @ to_axes, view.width, view.height)


@dataclass(frozen=True, slots=True)
class KnownMount:
    """The lens's place is known, and each frame brings its pose and field of view."""

    eye: Point3

    def sightlines(self, view: View, boxes: Sequence[Box] = ()) -> Sightlines:
        return _through_pinhole(self.eye, view.axes, view.focal_px, (view.width / 2, view.height / 2), view)


class Landmark(Settings):
    """A point on the ground, and its pixel in the fixed view."""

    pixel: tuple[float, float]
    at: Place


class SurveyedView:
    """A fixed view, from four or more landmarks: finds the lens's place, its axes and its focal length."""

    _WORST_FIT = 0.02  # of the picture's width; assumed, to allow for a tape measure and some lens distortion

    def __init__(self, landmarks: Sequence[Landmark]) -> None:
        self._pixels = np.array([mark.pixel for mark in landmarks])
        self._places = np.array([(*mark.at, 0.0) for mark in landmarks])
        self._found: Sightlines | None = None

    def sightlines(self, view: View, boxes: Sequence[Box] = ()) -> Sightlines:
        if self._found is None:
            self._found = self._solve(view)
        return self._found

    def _solve(self, view: View) -> Sightlines:
        if (self._pixels < 0).any() or (self._pixels > (view.width, view.height)).any():
            raise InputError(f"landmarks: a pixel lies outside the {view.width} x {view.height} picture")
        focals_px = view.width * np.geomspace(0.25, 12, 800)  # lenses from 127° down to 5°
        error_px, lines = min((self._fit(view, float(focal)) for focal in focals_px), key=lambda fit: fit[0])
        if lines is None or error_px > self._WORST_FIT * view.width or lines.eye[2] <= 0:
            raise InputError(
                "landmarks: no camera above the ground sees these places at these pixels. Check that each pixel "
                "goes with its place, that x is east and y north, and that no three lie on one line"
            )
        return lines

    def _fit(self, view: View, focal_px: float) -> tuple[float, Sightlines | None]:
        centre = (view.width / 2, view.height / 2)
        lens = np.array([[focal_px, 0, centre[0]], [0, focal_px, centre[1]], [0, 0, 1]])
        found, turn, shift = cv2.solvePnP(self._places, self._pixels, lens, np.zeros(4), flags=cv2.SOLVEPNP_IPPE)
        if not found or not np.isfinite(turn).all():
            return math.inf, None
        pixels = cv2.projectPoints(self._places, turn, shift, lens, np.zeros(4))[0].reshape(-1, 2)
        axes = np.asarray(cv2.Rodrigues(turn)[0], float)
        if (self._places @ axes[2] + shift[2] <= 0).any():  # a landmark behind the lens
            return math.inf, None
        x, y, z = (-axes.T @ shift.ravel()).tolist()
        error_px = float(np.sqrt(np.mean(np.sum((pixels - self._pixels) ** 2, axis=1))))
        return error_px, _through_pinhole((x, y, z), axes, focal_px, centre, view)


class GuessedMount:
    """No mount is known, so people are the ruler.

    On flat ground a person's height in pixels grows in step with the row of their feet. The line through the
    boxes seen lately gives the horizon and the lens's height. The lens stands over (0, 0) and looks north.

    Nothing in that line tells the lens's length, which sets distances along the view. Unless it is known, a lens
    that would have the camera look down more steeply than cameras do is taken to be longer.
    """

    _USUAL_GROWTH = STATURE_M / 5  # assumed before any evidence: a 5 m mast
    _GROWTH_RANGE = (0.12, 1.5)  # lenses from about 14 m down to 1.1 m

    _STEEPEST_SLOPE = 0.45  # 24° down to a typical person's feet; assumed

    def __init__(self, lens_known: bool = False) -> None:
        self._lens_known, self._least_focal_px = lens_known, 0.0
        self._seen: deque[Point] = deque(maxlen=2000)
        self._unused = 0
        self._growth, self._horizon_px = self._USUAL_GROWTH, 0.0

    def sightlines(self, view: View, boxes: Sequence[Box]) -> Sightlines:
        whole = [(y2, y2 - y1) for _, y1, _, y2 in boxes if y1 > _EDGE_PX and y2 < view.height - _EDGE_PX]
        self._seen.extend(whole)
        self._unused += len(whole)
        if self._unused > len(self._seen) / 20:
            self._refit()
        eye, level = (0.0, 0.0, STATURE_M / self._growth), View(view.width, view.height, view.fov_deg)
        focal_px = level.focal_px if self._lens_known else max(level.focal_px, self._least_focal_px)
        return _through_pinhole(eye, level.axes, focal_px, (view.width / 2, self._horizon_px), view)

    def _refit(self) -> None:
        rows, heights = np.array(self._seen).T
        across, taller = rows - rows.mean(), heights - heights.mean()
        # The usual growth counts for as much as feet spread over a fifth of a person's height.
        doubt = (heights.mean() / 5) ** 2
        growth = (np.mean(across * taller) + doubt * self._USUAL_GROWTH) / (np.mean(across**2) + doubt)
        self._growth = float(np.clip(growth, *self._GROWTH_RANGE))
        self._horizon_px = float(np.median(rows - heights / self._growth))
        self._least_focal_px = float(heights.mean() / self._growth / self._STEEPEST_SLOPE)
        self._unused = 0
