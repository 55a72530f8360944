"""Takes the camera's own motion out of the tracks, by carrying their filters into each new picture."""

import math
from collections.abc import Iterable

from actors.arrays import Floats
from actors.geometry import Point, View
from actors.tracking.boxes import is_outside
from actors.tracking.kalman import BoxFilter, copied

SLIP = 0.1
"""The share of a shift that may be wrong. Assumed: a head reports its pose late, and a moving camera sees parallax."""


def is_still(picture_motion: Floats) -> bool:
    """Whether a 2 x 3 map leaves every pixel where it was."""
    return bool(picture_motion.tolist() == [[1, 0, 0], [0, 1, 0]])


def carry_by_map(filters: Iterable[BoxFilter], picture_motion: Floats) -> None:
    """Move filters of (x, y, width, height) by a 2 x 3 map of pixels."""
    (a, b, right), (c, d, down) = picture_motion.tolist()
    scale = math.sqrt(abs(a * d - b * c))
    for box_filter in filters:
        x, y, _, _ = box_filter
        centre = a * x.mean + b * y.mean + right, c * x.mean + d * y.mean + down
        _move(box_filter, centre, (a * x.rate + b * y.rate, c * x.rate + d * y.rate), scale)


class ViewChange:
    """From one pose of the camera to another."""

    def __init__(self, old: View, new: View) -> None:
        self._old, self._new, self._turn = old, new, (new.axes @ old.axes.T).tolist()

    def carried(self, box_filter: BoxFilter) -> BoxFilter | None:
        """A copy of the filter that keeps its direction on the site, or `None` if the new picture does not show it."""
        old, new, (x, y, _, _) = self._old, self._new, box_filter
        off_x, off_y, focal_px = x.mean - old.width / 2, y.mean - old.height / 2, old.focal_px
        right, down, depth = [a * off_x + b * off_y + c * focal_px for a, b, c in self._turn]
        if depth < 1e-3 * focal_px:
            return None
        right_rate, down_rate, depth_rate = [a * x.rate + b * y.rate for a, b, _ in self._turn]
        scale, receding = new.focal_px / depth, depth_rate / depth
        centre = right * scale + new.width / 2, down * scale + new.height / 2
        rate = (right_rate - right * receding) * scale, (down_rate - down * receding) * scale
        _move(carried := copied(box_filter), centre, rate, scale)
        return None if is_outside(carried, new) else carried


def _move(box_filter: BoxFilter, centre: Point, rate: Point, scale: float) -> None:
    x, y, width, height = box_filter
    slip_x, slip_y = SLIP * (centre[0] - x.mean), SLIP * (centre[1] - y.mean)
    if 0.98 < scale < 1.02:  # The usual case, in which the doubts hardly change.
        width.mean *= scale
        height.mean *= scale
    else:
        for axis in box_filter:
            axis.rescale(scale)
    x.mean, y.mean = centre
    x.rate, y.rate = rate
    most = height.mean * height.mean
    x.variance += min(slip_x * slip_x, most)
    y.variance += min(slip_y * slip_y, most)
