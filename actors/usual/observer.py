"""Turns frames into movement and people, in the same way for learning and for scoring."""

import math
from dataclasses import dataclass

import numpy as np

from actors.arrays import Boxes, Floats, Image
from actors.geometry import View
from actors.usual.movement import STILL, Movement, Size, working_boxes
from actors.usual.people import BoxTracker, Person
from actors.usual.points import PointTracker
from actors.vision.picture_motion import PictureMotion

SHORTEST_FLOW_STEP_S = 0.075
SHORTEST_BOX_STEP_S = 0.18
"""Frames that come sooner are skipped: a distant walker would move less than the error of measuring it."""
LONGEST_STEP_S = 1.6
"""After a longer gap nothing can be recognised, and following starts afresh."""


@dataclass(frozen=True, slots=True)
class Step:
    """What happened since the last frame that was looked at."""

    duration_s: float
    """0 where there is no such frame."""
    movement: Movement
    """Only of a fixed camera."""
    people: list[Person]
    boxes: Floats


class Observer:
    """With `fixed`, the camera stands still and optical flow is used. Without, only boxes, and it may turn."""

    def __init__(self, size: Size, *, fixed: bool) -> None:
        self.size = size
        self._points = PointTracker(size) if fixed else None
        self._shortest_step_s = SHORTEST_FLOW_STEP_S if fixed else SHORTEST_BOX_STEP_S
        self._camera = PictureMotion()
        self._people = BoxTracker()
        self._view: View | None = None
        self._last_s = -math.inf

    def cut(self) -> None:
        """The next frame does not follow the last."""
        self._last_s = -math.inf

    def observe(self, image: Image, time_s: float, boxes: Boxes, view: View | None = None) -> Step | None:
        """None for a frame that comes too soon after the last to be worth a look."""
        step_s = time_s - self._last_s
        if 0 <= step_s < self._shortest_step_s:
            return None
        self._last_s = time_s
        if not 0 < step_s <= LONGEST_STEP_S:
            step_s = 0.0
            self._people.forget()
            if self._points is not None:
                self._points.forget()
        if self._points is None and view:
            self._follow_head(view)
        elif self._points is None and len(boxes):
            self._follow_camera(image, boxes)
        scaled = working_boxes(boxes, image, self.size)
        people = self._people.follow(scaled, time_s)
        movement = STILL if self._points is None else self._points.follow(image, time_s)
        return Step(step_s, movement, people, scaled)

    def _follow_head(self, view: View) -> None:
        old, self._view = self._view, view
        if old is None:
            self._people.forget()
        elif old != view:
            self._people.turn(old, view, self.size[0] / view.width, self.size[1] / view.height)

    def _follow_camera(self, image: Image, boxes: Boxes) -> None:
        motion = self._camera.estimate(image, boxes)
        if motion is not None:
            scale = np.divide(self.size, image.shape[1::-1])
            self._people.move(motion * scale[:, None] / (*scale, 1))
