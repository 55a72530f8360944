"""The actor that turns each frame's boxes into tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from actors.actor import Effect, Message, RunJob, Send
from actors.arrays import Descriptors
from actors.geometry import View
from actors.messages import Detections, Frame, Tracks
from actors.tracking.ground import Ground
from actors.tracking.mount import Calibration
from actors.tracking.tracker import Observation, Tracker
from actors.vision.jobs import Describe, Described, FindPictureMotion, PictureMoved


class TrackerActor:
    """Fetches what the tracker needs from the pixels, as jobs, and places its matches on the ground."""

    subscribes = (Detections,)

    def __init__(self, tracker: Tracker, calibration: Calibration, *, appearance: bool, picture_motion: bool) -> None:
        self._tracker, self._ground = tracker, Ground(calibration)
        self._appearance, self._picture_motion = appearance, picture_motion
        self._frame = Frame(0, 0.0, View(0, 0))
        self._seen = Observation(0.0, self._frame.view, np.zeros((0, 5), np.float32))
        self._rows: list[int] = []

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Detections(frame, boxes, still):
                self._frame, self._seen = frame, Observation(frame.taken_s, frame.view, boxes)
                if self._picture_motion and not still:
                    return [RunJob(FindPictureMotion(boxes))]
                return self._describe()
            case PictureMoved(motion):
                self._seen = replace(self._seen, picture_motion=motion)
                return self._describe()
            case Described(descriptors):
                return self._update(dict(zip(self._rows, descriptors, strict=True)))
        return []

    def _describe(self) -> Sequence[Effect]:
        self._rows = list(self._tracker.doubts(self._seen))
        if self._appearance and self._rows:
            return [RunJob(Describe(self._seen.boxes[self._rows]))]
        return self._update({})

    def _update(self, descriptors: Mapping[int, Descriptors]) -> Sequence[Effect]:
        tracks, sightlines = self._ground.place(self._seen, self._tracker.update(self._seen, descriptors))
        return [Send(Tracks(self._frame, tracks, sightlines))]
