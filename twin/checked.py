"""Wraps the user's classes, so that a wrong answer gets a message where it is given, not a crash further on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, TypeVar

import numpy as np

from actors.actor import Boot, Move, Turn
from actors.arrays import Boxes, Descriptors, Image
from actors.behaviours.scene import Behaviour, Finding, Scene
from actors.errors import InputError
from actors.geometry import Box, Pose
from actors.messages import Arrived, Tracks
from actors.objects.windows import Look, Sampler, Verdict
from actors.patrol import Command, Patrol
from actors.tracking.tracker import Match, Observation, Tracker
from actors.vision.detector import Detector

_Item = TypeVar("_Item")


def _wrong(plug_in: object, method: str, cure: str) -> InputError:
    return InputError(f"{type(plug_in).__name__}.{method} gave something unusable: {cure}")


def _finite(*values: Any) -> bool:
    """Of numbers, and of sequences of them."""
    try:
        return bool(np.isfinite(np.hstack(values)).all())
    except (TypeError, ValueError):
        return False


def _all_of(kind: type[_Item], answer: Any, plug_in: object, method: str) -> list[_Item]:
    items = list(answer) if isinstance(answer, Iterable) else [] if answer is None else [answer]
    if not all(isinstance(item, kind) for item in items):
        raise _wrong(plug_in, method, f"return a list of {kind.__name__}")
    return items


@dataclass(frozen=True, slots=True)
class CheckedDetector:
    own: Detector

    def detect(self, image: Image) -> Boxes:
        answer = self.own.detect(image)
        try:
            boxes = np.asarray(answer, np.float32).reshape(len(answer), 5)
        except (TypeError, ValueError):
            raise _wrong(self.own, "detect", "return rows of x1, y1, x2, y2, score") from None
        if not np.isfinite(boxes).all() or (boxes[:, 2:4] < boxes[:, :2]).any():
            raise _wrong(self.own, "detect", "each row must be finite, with x2 and y2 the far corner, not the size")
        return boxes


@dataclass(frozen=True, slots=True)
class CheckedTracker:
    own: Tracker

    def doubts(self, seen: Observation) -> Sequence[int]:
        rows = self.own.doubts(seen)
        if not isinstance(rows, Iterable) or not set(rows := list(rows)) <= set(range(len(seen.boxes))):
            raise _wrong(self.own, "doubts", "return a list of row numbers of `seen.boxes`, which may be empty")
        return rows

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        matches = _all_of(Match, self.own.update(seen, descriptors), self.own, "update")
        if not all(_finite(match.identity, match.box, match.score) and np.size(match.box) == 4 for match in matches):
            raise _wrong(self.own, "update", "a Match has a number as identity, a finite x1, y1, x2, y2 and a score")
        return matches


@dataclass(frozen=True, slots=True)
class CheckedPatrol:
    own: Patrol

    def steer(self, now_s: float, news: Boot | Arrived | Tracks) -> Command | None:
        if not isinstance(command := self.own.steer(now_s, news), Move | Turn | None):
            raise _wrong(self.own, "steer", "return a Move, a Turn or None")
        if isinstance(command, Turn) and not _finite(command.speed_deg_s):
            raise _wrong(self.own, "steer", "the speed of a Turn must be a finite number")
        if isinstance(command, Move) and not (
            isinstance(command.pose, Pose) and _finite(astuple(command.pose), command.speed_deg_s or 0)
        ):
            raise _wrong(self.own, "steer", "a Move takes a Pose, and its numbers must be finite")
        return command


@dataclass(frozen=True, slots=True)
class CheckedSampler:
    own: Sampler

    def windows(self, look: Look) -> Iterator[Box]:
        answer = self.own.windows(look)
        if not isinstance(answer, Iterable):
            raise _wrong(self.own, "windows", "return or yield boxes of x1, y1, x2, y2")
        for window in answer:
            try:
                x1, y1, x2, y2 = map(float, window)
            except (TypeError, ValueError):
                raise _wrong(self.own, "windows", "return or yield boxes of x1, y1, x2, y2") from None
            if not _finite(x1, y1, x2, y2) or min(x2 - x1, y2 - y1) < 1:
                raise _wrong(self.own, "windows", "a box is in pixels, with x2 and y2 the far corner, not the size")
            yield x1, y1, x2, y2

    def learn(self, look: Look, verdict: Verdict) -> None:
        self.own.learn(look, verdict)


class CheckedBehaviour:
    def __init__(self, own: Behaviour, zones: Sequence[str]) -> None:
        self._own, self._zones = own, (None, *zones)
        self.kinds = (own.kinds,) if isinstance(own.kinds, str) else tuple(own.kinds)

    def check(self, scene: Scene) -> Iterable[Finding]:
        for finding in _all_of(Finding, self._own.check(scene), self._own, "check"):
            if finding.kind not in self.kinds or finding.zone not in self._zones:
                raise _wrong(self._own, "check", "a finding's kind must be in `kinds`, and its zone one of the site's")
            if not _finite(finding.at, finding.measurement, finding.confidence) or np.size(finding.at) != 2:
                raise _wrong(self._own, "check", "a finding is `at` an x and a y, and its numbers must be finite")
            x, y, measurement, confidence = map(float, (*finding.at, finding.measurement, finding.confidence))
            yield replace(finding, at=(x, y), measurement=measurement, confidence=confidence)
