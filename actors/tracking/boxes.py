"""One frame's detections, in the form that association needs."""

import math
from bisect import bisect

from actors.arrays import Boxes
from actors.geometry import View
from actors.tracking.kalman import BoxFilter, Four

CONFIDENT_SCORE = 0.45
"""From here up a box is more often a person than not. A weaker one may continue a track, but never starts one."""


class FrameBoxes:
    """Boxes are known by their row in `boxes`. One with no area, or that is not a number, is left out."""

    __slots__ = ("_lefts", "_widest", "confident", "rows", "visible")

    def __init__(self, boxes: Boxes, view: View) -> None:
        self.rows: list[list[float]] = boxes.tolist()
        self.confident: list[int] = []
        self.visible: dict[int, Four] = {}
        """The part of each box that is inside the picture, centred."""
        right, bottom = float(view.width), float(view.height)
        for row, (x1, y1, x2, y2, score) in enumerate(self.rows):
            if x2 > x1 and y2 > y1 and score > 0.0 and x2 - x1 + y2 - y1 + score < math.inf:
                self.visible[row] = _visible_part(x1, y1, x2, y2, right, bottom)
                if score >= CONFIDENT_SCORE:
                    self.confident.append(row)
        self._lefts = sorted([(self.rows[row][0], row) for row in self.confident])
        self._widest = max([self.rows[row][2] - left for left, row in self._lefts], default=0.0)

    def score(self, row: int) -> float:
        return self.rows[row][4]

    def centred(self, row: int) -> Four:
        """Centre x, centre y, width and height."""
        x1, y1, x2, y2, _ = self.rows[row]
        return (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1

    def covered(self, row: int, least_score: float = CONFIDENT_SCORE) -> float:
        """The largest share of this box that one other box, of `least_score` or more, covers."""
        x1, y1, x2, y2, _ = self.rows[row]
        most = 0.0
        for _, other in self._lefts[bisect(self._lefts, (x1 - self._widest,)) : bisect(self._lefts, (x2,))]:
            left, top, right, bottom, score = self.rows[other]
            if right > x1 and other != row and score >= least_score:
                most = max(most, (min(x2, right) - max(x1, left)) * (min(y2, bottom) - max(y1, top)))
        return most / ((x2 - x1) * (y2 - y1))


def expected_box(box_filter: BoxFilter, view: View) -> Four:
    """The centred box that a detector would draw, seeing only what is inside the picture.

    One beyond an edge gets a negative size, so that the farther out it is, the worse it fits any detection.
    """
    x, y, width, height = box_filter
    across, up = 0.5 * width.mean, 0.5 * height.mean
    return _visible_part(x.mean - across, y.mean - up, x.mean + across, y.mean + up, view.width, view.height)


def is_outside(box_filter: BoxFilter, view: View) -> bool:
    _, _, width, height = expected_box(box_filter, view)
    return width <= 0 or height <= 0


def _visible_part(x1: float, y1: float, x2: float, y2: float, right: float, bottom: float) -> Four:
    if x1 < 0.0:
        x1 = 0.0
    if y1 < 0.0:
        y1 = 0.0
    if x2 > right:
        x2 = right
    if y2 > bottom:
        y2 = bottom
    return 0.5 * (x1 + x2), 0.5 * (y1 + y2), x2 - x1, y2 - y1
