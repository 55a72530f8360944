"""One anomaly score for each frame, from that frame and those before it."""

import math
from dataclasses import dataclass

from actors.arrays import Boxes, Image
from actors.errors import InputError
from actors.geometry import Box, View
from actors.usual.cues import ALERT_PACES, NOTHING, Cue, haste_in_view, haste_of_people, squatness
from actors.usual.model import Usual
from actors.usual.movement import Size, working_size
from actors.usual.observer import Observer, Step

SMOOTHING_S = 0.25
CROWD_SMOOTHING_S = 0.4
"""The time constants of the cues."""
LOST_S = 1.0
"""The time constant while nothing can be measured: the points on a lone runner come and go."""
AFTERMATH_S = 20.0
AFTERMATH_LEVEL = 1.5
"""A place that a crowd has fled is not back to normal. From this level at most, the score fades with this constant."""
STIRRED_LEVEL = 0.85
"""The least crowd level that has an aftermath. The busy walkways of the UCSD clips stay under 0.8."""
ASPECT_TOLERANCE = 0.02
"""Enough for a stream whose sides were rounded to a multiple of 16."""


@dataclass(frozen=True, slots=True)
class Strangeness:
    """How strange a frame is."""

    score: float
    """On one scale for all views: 0 is stillness, ordinary walking is about 0.6, and above 1 warrants an alert."""
    box: Box | None
    """Where, in the picture's own pixels."""


class Scorer:
    """Scores the frames of one camera, in order.

    With a learned view the camera must stand still, and anything that moves is held against the pace of its place.
    Without one the camera may turn, and people's speed is taken in body heights.
    """

    def __init__(self, usual: Usual | None) -> None:
        self._usual = usual
        self._shape: tuple[int, ...] = ()
        self._observer: Observer | None = None
        self._latest = Strangeness(0.0, None)
        self._restart()

    def score(self, image: Image, time_s: float, boxes: Boxes, view: View | None = None) -> Strangeness:
        """With a `view`, the camera's own motion is taken from its poses instead of its pictures.

        Raises InputError for a picture of another aspect than the learned view's.
        """
        if self._observer is None or image.shape != self._shape:
            self._observer, self._shape = self._observer_for(image), image.shape
        step = self._observer.observe(image, time_s, boxes, view)
        if step is not None:
            if not step.duration_s:
                self._restart()
            cue = self._strongest(step)
            self._latest = Strangeness(cue.level, _in_picture(cue.box, self._observer.size, image))
        return self._latest

    def _observer_for(self, image: Image) -> Observer:
        height, width = image.shape[:2]
        if self._usual is None:
            return Observer(working_size(width / height), fixed=False)
        if abs(width / height / self._usual.aspect - 1) > ASPECT_TOLERANCE:
            raise InputError(
                f"the view was learned from pictures {self._usual.aspect:.2f} times as wide as high, but these are "
                f"{width} x {height} ({width / height:.2f}): learn it again from this camera with `ptz-twin learn`"
            )
        return Observer(self._usual.size, fixed=True)

    def _restart(self) -> None:
        """Until motion has been measured, a learned view is taken to go at its usual pace."""
        self._alone = NOTHING if self._usual is None else Cue(1 / ALERT_PACES)
        self._crowd = self._aftermath = self._squat = NOTHING

    def _strongest(self, step: Step) -> Cue:
        if self._usual is None:
            alone, crowd = haste_of_people(step.people)
        else:
            alone, crowd = haste_in_view(step.movement, self._usual)
            self._squat = _smoothed(self._squat, squatness(step.people, self._usual), step.duration_s / SMOOTHING_S)
        self._alone = _smoothed(self._alone, alone, step.duration_s / (SMOOTHING_S if alone.box else LOST_S))
        self._crowd = _smoothed(self._crowd, crowd, step.duration_s / CROWD_SMOOTHING_S)
        self._aftermath = Cue(self._aftermath.level * math.exp(-step.duration_s / AFTERMATH_S), self._aftermath.box)
        if self._crowd.level > max(STIRRED_LEVEL, self._aftermath.level):
            self._aftermath = Cue(min(self._crowd.level, AFTERMATH_LEVEL), self._crowd.box)
        return max(self._alone, self._crowd, self._aftermath, self._squat, key=lambda cue: cue.level)


def _smoothed(old: Cue, new: Cue, time_constants: float) -> Cue:
    """The place stays with the old cue while the new one is less than half as strong."""
    level = new.level + (old.level - new.level) * math.exp(-time_constants)
    if level < 0.01:
        return Cue(level)
    return Cue(level, new.box if new.level > level / 2 else old.box)


def _in_picture(box: Box | None, size: Size, image: Image) -> Box | None:
    if box is None:
        return None
    height, width = image.shape[:2]
    x1, x2 = (min(max(x / size[0], 0.0), 1.0) * width for x in box[::2])
    y1, y2 = (min(max(y / size[1], 0.0), 1.0) * height for y in box[1::2])
    return x1, y1, x2, y2
