"""Where a camera points, and which way each of its pixels looks.

Site coordinates are metres: x east, y north, z up. Pan is clockwise from north and tilt is positive up.
Pixel coordinates start at the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats

Point: TypeAlias = tuple[float, float]
Point3: TypeAlias = tuple[float, float, float]
Box: TypeAlias = tuple[float, float, float, float]


def wrap_deg(angle_deg: float) -> float:
    """The same direction, from -180 up to 180."""
    return (angle_deg + 180) % 360 - 180


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    both = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return both / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both + 1e-9)


@dataclass(frozen=True, slots=True)
class Pose:
    """Where a head points. `zoom` multiplies the focal length of the lens at its widest."""

    pan_deg: float = 0.0
    tilt_deg: float = 0.0
    zoom: float = 1.0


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

    def rays(self, pixels: ArrayLike) -> Floats:
        """The direction that each (x, y) looks in, scaled to advance one metre along the optical axis."""
        off_axis = (np.asarray(pixels, float) - (self.width / 2, self.height / 2)) / self.focal_px
        rays: Floats = off_axis @ self.axes[:2] + self.axes[2]
        return rays

    def project(self, offsets: ArrayLike) -> tuple[Floats, Floats]:
        """The pixel of each offset from the lens, and its depth along the optical axis.

        A pixel means nothing where the depth is not positive: that point is behind the camera.
        """
        local = np.asarray(offsets, float) @ self.axes.T
        depth = local[..., 2]
        scale = self.focal_px / np.maximum(depth, 1e-9)
        return local[..., :2] * scale[..., None] + (self.width / 2, self.height / 2), depth
