"""What moves in a view. Everything is measured in the view's working picture, whatever the camera's own size."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from actors.arrays import Boxes, Floats, Image

Size: TypeAlias = tuple[int, int]
"""Width and height, in pixels."""

WORKING_PIXELS = 68_000
"""About 320 x 213. A larger picture costs more and ranked the UCSD clips no better."""
CELL_PX = 6
"""At most one point is followed in each cell of this side."""
SETTLED_S = 0.28
"""A point followed for less time is left out: its speed is mostly a limb's."""
SLOWEST_PX_S = 2.0
"""A slower point has slipped onto the background."""


def working_size(aspect: float) -> Size:
    """The working picture for a given width over height: a whole number of cells each way."""
    rows = math.sqrt(WORKING_PIXELS / aspect) / CELL_PX
    return CELL_PX * max(round(rows * aspect), 2), CELL_PX * max(round(rows), 2)


def working_boxes(boxes: Boxes, image: Image, size: Size) -> Floats:
    """The detections in working pixels, less any without an area."""
    height, width = image.shape[:2]
    scaled = boxes.reshape(-1, 5) * np.array([size[0] / width, size[1] / height] * 2 + [1])
    sound = np.isfinite(scaled).all(axis=1) & (scaled[:, 2] > scaled[:, 0]) & (scaled[:, 3] > scaled[:, 1])
    return np.asarray(scaled[sound], float)


@dataclass(frozen=True, slots=True)
class Movement:
    """One row for each moving point."""

    at_px: Floats
    velocity_px_s: Floats
    span_s: Floats
    """The time over which the velocity was measured."""

    @property
    def speed_px_s(self) -> Floats:
        return np.hypot(self.velocity_px_s[:, 0], self.velocity_px_s[:, 1])

    @property
    def heading_rad(self) -> Floats:
        return np.arctan2(self.velocity_px_s[:, 1], self.velocity_px_s[:, 0])

    @property
    def midway_px(self) -> Floats:
        """Where each point was halfway through its span, which is the place that its velocity belongs to."""
        return self.at_px - self.velocity_px_s * self.span_s[:, None] / 2

    def settled(self, least_s: float = SETTLED_S) -> "Movement":
        """The points that really move, and have been followed for at least this long."""
        rows = (self.span_s >= least_s) & (self.speed_px_s > SLOWEST_PX_S)
        return Movement(self.at_px[rows], self.velocity_px_s[rows], self.span_s[rows])


STILL = Movement(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros(0))
