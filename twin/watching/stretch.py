"""Pixels that are not square. The actors see the picture as a player shows it, and the user deals in the file's."""

from dataclasses import dataclass, replace

import numpy as np

from actors.actor import Message
from actors.arrays import Boxes, Image
from actors.geometry import Box, Point
from actors.messages import Detections, Frame, Tracks
from actors.objects.windows import Searched
from actors.ports import Done, Job
from actors.vision.jobs import Detect, Detected
from actors.zone import Zone
from twin.assembly.knowledge import Knowledge
from twin.runtime.station import Observer
from twin.scenario.node import Node


@dataclass(frozen=True, slots=True)
class Stretch:
    """How many of the actors' pixels make one of the file's. Each method returns its argument if that is one."""

    across: float = 1.0
    down: float = 1.0

    def node(self, node: Node) -> Node:
        if self == Stretch() or not node.landmarks:
            return node
        marks = tuple(mark.model_copy(update={"pixel": self._point(mark.pixel)}) for mark in node.landmarks)
        return node.model_copy(update={"landmarks": marks})

    def knowledge(self, known: Knowledge) -> Knowledge:
        return known if self == Stretch() else replace(known, zones=[self._zone(zone) for zone in known.zones])

    def detections(self, job: Job) -> Job:
        return job if self == Stretch() else _Stretched(job, self)

    def undone_for(self, observer: Observer) -> Observer:
        back = Stretch(1 / self.across, 1 / self.down)
        return observer if self == back else lambda now_s, node, message: observer(now_s, node, back._message(message))

    def boxes(self, boxes: Boxes) -> Boxes:
        return np.multiply(boxes, (self.across, self.down, self.across, self.down, 1), dtype=np.float32)

    def _message(self, message: Message) -> Message:
        match message:
            case Detections(frame, boxes):
                return replace(message, frame=self._frame(frame), boxes=self.boxes(boxes))
            case Tracks(frame, tracks):
                tracks = tuple(replace(track, box=track.box and self._box(track.box)) for track in tracks)
                return Tracks(self._frame(frame), tracks)
            case Searched(frame, verdicts):
                return Searched(self._frame(frame), tuple(replace(v, window=self._box(v.window)) for v in verdicts))
        return message

    def _frame(self, frame: Frame) -> Frame:
        width, height = map(round, self._point((frame.view.width, frame.view.height)))
        return replace(frame, view=replace(frame.view, width=width, height=height))

    def _zone(self, zone: Zone) -> Zone:
        if zone.units != "px":
            return zone
        shape = "line" if zone.line else "polygon"
        return Zone.model_validate(zone.model_dump() | {shape: [self._point(at) for at in getattr(zone, shape)]})

    def _box(self, box: Box) -> Box:
        return *self._point(box[:2]), *self._point(box[2:])

    def _point(self, point: Point) -> Point:
        return point[0] * self.across, point[1] * self.down


@dataclass(frozen=True, slots=True)
class _Stretched:
    name = "detect"
    serves = Detect
    job: Job
    stretch: Stretch

    def run(self, image: Image, request: Detect) -> Done:
        found = self.job.run(image, request).result
        assert isinstance(found, Detected)
        return Done(Detected(self.stretch.boxes(found.boxes)))
