"""One frame's detections, in the forms that association needs."""

import math
from functools import lru_cache

import numpy as np

from actors.arrays import Boxes, Floats
from actors.geometry import View

TO_CENTRED = np.array([[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]])
"""Takes rows of (x1, y1, x2, y2) to rows of (centre x, centre y, width, height)."""
TO_CORNERS = np.linalg.inv(TO_CENTRED)

CONFIDENT_SCORE = 0.45
"""From here up a box is more often a person than not. A weaker one may continue a track, but never starts one."""


class FrameBoxes:
    """`centred` and `visible` hold (centre x, centre y, width, height); `visible` stops at the picture's edge."""

    __slots__ = ("centred", "confident", "rows", "score_column", "scores", "visible")

    def __init__(self, boxes: Boxes, view: View) -> None:
        found = boxes.reshape(-1, 5).astype(float)
        if not math.isfinite(found.sum()):
            found[~np.isfinite(found).all(axis=1)] = 0.0
        self.rows: list[list[float]] = found.tolist()
        self.scores: list[float] = [score if x2 > x1 and y2 > y1 else 0.0 for x1, y1, x2, y2, score in self.rows]
        self.score_column = found[:, 4:]
        self.centred: Floats = found[:, :4].dot(TO_CENTRED)
        self.visible = visible_part(found[:, :4], view)
        self.confident = [index for index, score in enumerate(self.scores) if score >= CONFIDENT_SCORE]

    def covered(self, index: int, least_score: float = CONFIDENT_SCORE) -> float:
        """The largest share of this box that one other box, of `least_score` or more, covers."""
        x1, y1, x2, y2, _ = self.rows[index]
        most = 0.0
        for other in self.confident:
            left, top, right, bottom, score = self.rows[other]
            if left < x2 and right > x1 and other != index and score >= least_score:
                most = max(most, (min(x2, right) - max(x1, left)) * (min(y2, bottom) - max(y1, top)))
        return most / max((x2 - x1) * (y2 - y1), 1.0)


def visible_part(corners: Floats, view: View) -> Floats:
    """The centred boxes that a detector would draw: one sees only what is inside the picture.

    A box beyond an edge gets a negative size, so that the farther out it is, the worse it fits any detection.
    """
    least, most = _corner_limits(view.width, view.height)
    visible: Floats = np.minimum(np.maximum(corners, least), most).dot(TO_CENTRED)
    return visible


@lru_cache(maxsize=16)
def _corner_limits(width: int, height: int) -> tuple[Floats, Floats]:
    return np.array([0, 0, -np.inf, -np.inf]), np.array([np.inf, np.inf, width, height])
