"""Angles, lines and boxes; where a camera points, and which way each of its pixels looks.

Site coordinates are metres: x east, y north, z up. Pan is clockwise from north and tilt is positive up.
Pixel coordinates start at the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats

Point: TypeAlias = tuple[float, float]
Point3: TypeAlias = tuple[float, float, float]
Box: TypeAlias = tuple[float, float, float, float]

_Angles = TypeVar("_Angles", float, Floats)


def wrap_deg(angle_deg: _Angles) -> _Angles:
    """The same direction, from -180 up to 180."""
    return (angle_deg + 180) % 360 - 180


def bearing_deg(east: float, north: float) -> float:
    """Clockwise from north, from -180 to 180."""
    return math.degrees(math.atan2(east, north))


def angle_between_deg(one: Point, other: Point) -> float:
    """Two directions on the ground, from 0 to 180."""
    return abs(wrap_deg(math.degrees(math.atan2(*one) - math.atan2(*other))))


def crossing(start: Point, end: Point, a: Point, b: Point) -> int:
    """1 if a step crosses the stretch from `a` to `b` towards its left, -1 if towards its right, and else 0.

    A point on a line counts as to its right, so a step through a corner of a bent line crosses it only once.
    """
    if _is_left(start, end, a) == _is_left(start, end, b):
        return 0
    return _is_left(a, b, end) - _is_left(a, b, start)


def _is_left(a: Point, b: Point, point: Point) -> bool:
    return (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0])


def stations_m(line: ArrayLike) -> Floats:
    """How far along a line each of its points is."""
    return np.concatenate([[0.0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def points_along(line: ArrayLike, along_m: ArrayLike) -> Floats:
    """The points at these distances along a line."""
    stations = stations_m(line)
    return np.column_stack([np.interp(np.asarray(along_m, float), stations, axis) for axis in np.transpose(line)])


def shared_area(a: Box, b: Box) -> float:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    both = shared_area(a, b)
    return both / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both + 1e-9)


@dataclass(frozen=True, slots=True)
class Pose:
    """Where a head points. `zoom` multiplies the focal length of the lens at its widest."""

    pan_deg: float = 0.0
    tilt_deg: float = 0.0
    zoom: float = 1.0


def pose_towards(east: float, north: float, up: float) -> Pose:
    """The one that centres this direction."""
    return Pose(bearing_deg(east, north), math.degrees(math.atan2(up, math.hypot(east, north))))


@dataclass(frozen=True)
class View:
    """A pinhole camera in one pose. `fov_deg` is the angle across the picture's width at zoom 1."""

    width: int
    height: int
    fov_deg: float = 60.0
    pose: Pose = Pose()

    @cached_property
    def focal_px(self) -> float:
        return self.pose.zoom * self.width / 2 / math.tan(math.radians(self.fov_deg) / 2)

    @cached_property
    def axes(self) -> Floats:
        """The picture's right, down and forward as rows, in site coordinates."""
        pan, tilt = math.radians(self.pose.pan_deg), math.radians(self.pose.tilt_deg)
        sin_pan, cos_pan, sin_tilt, cos_tilt = math.sin(pan), math.cos(pan), math.sin(tilt), math.cos(tilt)
        return np.array(
            [
                [cos_pan, -sin_pan, 0.0],
                [sin_pan * sin_tilt, cos_pan * sin_tilt, -cos_tilt],
                [sin_pan * cos_tilt, cos_pan * cos_tilt, sin_tilt],
            ]
        )

    @cached_property
    def _centre(self) -> Floats:
        return np.array([self.width / 2, self.height / 2])

    def half_angles_deg(self, zoom: float = 1.0) -> tuple[float, float]:
        """From the middle of the picture to its side and to its top, after zooming in by so much more."""
        focal_px = self.focal_px * zoom
        return math.degrees(math.atan2(self.width / 2, focal_px)), math.degrees(math.atan2(self.height / 2, focal_px))

    def widths_from(self, other: "View") -> float:
        """How far apart the two are aimed, in widths of this picture."""
        return math.dist(self.axes[2], other.axes[2]) * self.focal_px / self.width

    def rays(self, pixels: ArrayLike) -> Floats:
        """The direction that each (x, y) looks in, scaled to advance one metre along the optical axis."""
        off_axis = (np.asarray(pixels, float) - self._centre) / self.focal_px
        rays: Floats = off_axis @ self.axes[:2] + self.axes[2]
        return rays

    def project(self, offsets: ArrayLike) -> tuple[Floats, Floats]:
        """The pixel of each offset from the lens, and its depth along the optical axis.

        A pixel means nothing where the depth is not positive: that point is behind the camera.
        """
        local = np.asarray(offsets, float) @ self.axes.T
        depth = local[..., 2]
        scale = self.focal_px / np.maximum(depth, 1e-9)
        return local[..., :2] * scale[..., None] + self._centre, depth
