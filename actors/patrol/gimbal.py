"""What a patrol knows of its own mount, lens and head."""

import math
from dataclasses import dataclass, replace

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, Point3, Pose, View, pose_towards, wrap_deg
from actors.tracking.mount import STATURE_M

LEAST_SIZE = 25 / 640  # a person's height, as a share of the picture's width, that the built-in detector needs
_CLIMBER_M = 3.6  # the head of someone on top of a fence
_THERE_DEG, _THERE_ZOOM = 1.0, 1.1  # assumed: a real head reports a pose this near the one that it was sent to
_WIDEST_ARC_DEG = 350.0  # a reported pan is a bearing, which tells the two ends of a longer arc apart no more
_LATE_FACTOR, _LATE_S = 1.5, 2.0


@dataclass(frozen=True, slots=True)
class Gimbal:
    """`zoom_s` is the time from the widest view to the narrowest."""

    eye: Point3
    lens: View
    pan_limits_deg: tuple[float, float] | None
    tilt_limits_deg: tuple[float, float]
    max_zoom: float
    speed_deg_s: float
    acceleration_deg_s2: float
    delay_s: float
    zoom_s: float

    def view(self, pose: Pose) -> View:
        return replace(self.lens, pose=pose)

    def half_angles_deg(self, zoom: float) -> tuple[float, float]:
        """From the middle of the picture to its side, and to its top."""
        return self.lens.half_angles_deg(zoom)

    def size_at(self, ranges_m: Floats | float) -> Floats:
        """How tall a person is at zoom 1, as a share of the picture's width."""
        distances_m = np.maximum(np.hypot(ranges_m, self.eye[2] - STATURE_M / 2), 1)
        upright = np.maximum(ranges_m / distances_m, 0.5)  # from above they are foreshortened, but have a breadth
        sizes: Floats = STATURE_M * upright / distances_m * self._focal_widths
        return sizes

    def towards(self, place: Point, height_m: float) -> Pose:
        """The pose that centres a point, at zoom 1."""
        x, y, z = self.eye
        return pose_towards(place[0] - x, place[1] - y, height_m - z)

    def watching_tilt_deg(self, zoom: float) -> float:
        """The steepest tilt that still shows a climber's head, out to where people grow too small."""
        far_m = STATURE_M * self._focal_widths * zoom / LEAST_SIZE
        top_deg = max(math.degrees(math.atan2(_CLIMBER_M - self.eye[2], range_m)) for range_m in (far_m / 2, far_m))
        return self.reachable(Pose(tilt_deg=top_deg - self.half_angles_deg(zoom)[1])).tilt_deg

    def reachable(self, pose: Pose) -> Pose:
        """The nearest pose within the head's limits."""
        return Pose(
            onto_arc(pose.pan_deg, self.pan_limits_deg),
            min(max(pose.tilt_deg, self.tilt_limits_deg[0]), self.tilt_limits_deg[1]),
            min(max(pose.zoom, 1), self.max_zoom),
        )

    def turn_deg(self, start: Pose, end: Pose) -> float:
        """The pan from one pose to another, clockwise if positive. End stops may force the long way round."""
        turn_deg = onto_arc(end.pan_deg, self.pan_limits_deg) - onto_arc(start.pan_deg, self.pan_limits_deg)
        return turn_deg if self.pan_limits_deg else wrap_deg(turn_deg)

    def swing_s(self, angles_deg: Floats | float, speed_deg_s: float) -> Floats:
        """From rest to rest."""
        turns_deg = np.abs(angles_deg)
        top_deg_s = np.minimum(np.maximum(np.sqrt(turns_deg * self.acceleration_deg_s2), 1e-9), speed_deg_s)
        times_s: Floats = turns_deg / top_deg_s + top_deg_s / self.acceleration_deg_s2
        return times_s

    def move_s(self, start: Pose, end: Pose, speed_deg_s: float) -> float:
        angle_deg = max(abs(self.turn_deg(start, end)), abs(end.tilt_deg - start.tilt_deg))
        zoom_s = self.zoom_s * abs(math.log(end.zoom / start.zoom)) / max(math.log(self.max_zoom), 1e-6)
        return self.delay_s + max(float(self.swing_s(angle_deg, speed_deg_s)), min(zoom_s, self.zoom_s))

    def overdue_s(self, start: Pose, end: Pose, speed_deg_s: float) -> float:
        """After this long, a head that has not arrived is not going to."""
        return _LATE_FACTOR * self.move_s(start, end, speed_deg_s) + _LATE_S

    @property
    def _focal_widths(self) -> float:
        return self.lens.focal_px / self.lens.width


def usable(arc_deg: tuple[float, float]) -> tuple[float, float]:
    """An arc in order, and short of a full turn."""
    middle_deg, half_deg = sum(arc_deg) / 2, min(abs(arc_deg[1] - arc_deg[0]), _WIDEST_ARC_DEG) / 2
    return middle_deg - half_deg, middle_deg + half_deg


def onto_arc(pan_deg: float, arc_deg: tuple[float, float] | None) -> float:
    """The same bearing as a pan on the arc, or else its nearer end."""
    if arc_deg is None:
        return wrap_deg(pan_deg)
    (low, high), middle_deg = usable(arc_deg), sum(arc_deg) / 2
    return min(max(middle_deg + wrap_deg(pan_deg - middle_deg), low), high)


def is_at(pose: Pose, target: Pose) -> bool:
    off_deg = max(abs(wrap_deg(pose.pan_deg - target.pan_deg)), abs(pose.tilt_deg - target.tilt_deg))
    return off_deg <= _THERE_DEG and 1 / _THERE_ZOOM <= pose.zoom / target.zoom <= _THERE_ZOOM
