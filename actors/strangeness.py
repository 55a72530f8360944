"""The actors that give each frame one score: higher is stranger, and 1 warrants an alert."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from actors.actor import Effect, Message, RunJob, Send
from actors.arrays import Boxes, Image
from actors.behaviours.paper import AgainstAverage
from actors.behaviours.scene import Scene
from actors.geometry import View
from actors.messages import Detections, Scored, Track, Tracks
from actors.ports import Done
from actors.tracking.ground import feet_range_m
from actors.usual.scoring import Scorer, Strangeness


@dataclass(frozen=True, slots=True)
class Score(Message):
    """`view` is given once the head has shown that it reports its pose."""

    time_s: float
    boxes: Boxes
    view: View | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class ScoreFound(Message):
    strangeness: Strangeness


@dataclass(frozen=True, slots=True)
class ScoreJob:
    name = "score"
    serves = Score
    scorer: Scorer
    learned: bool = False

    def run(self, image: Image, request: Score) -> Done:
        found = ScoreFound(self.scorer.score(image, request.time_s, request.boxes, request.view))
        return Done(found, {"usual" if self.learned else "score": 1})


class ScoreActor:
    """From the picture's movement, against a learned view if there is one."""

    subscribes = (Detections, Tracks)

    def __init__(self) -> None:
        self._boxes: Boxes | None = None
        self._seen: Tracks | None = None
        self._has_turned = False

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Detections(boxes=boxes):
                self._boxes = boxes
            case Tracks(frame) if self._boxes is not None:
                self._has_turned |= frame.view.pose != (self._seen or message).frame.view.pose
                self._seen = message
                return [RunJob(Score(frame.taken_s, self._boxes, frame.view if self._has_turned else None))]
            case ScoreFound(found) if self._seen:
                where = None
                if found.box is not None and self._seen.sightlines:
                    sight = self._seen.sightlines.sight(found.box)
                    where = Track(0, sight.at(feet_range_m(sight)), box=found.box)
                return [Send(Scored(self._seen.frame, found.score, where))]
        return []


class Regularity:
    """The paper's score: how far anyone's movement in the image is above the average."""

    def __init__(self) -> None:
        self._scene, self._averages = Scene(), AgainstAverage()

    def score(self, time_s: float, tracks: Sequence[Track]) -> float:
        self._scene.advance(time_s, tracks)
        return max((excess for _, _, excess in self._averages.excesses(self._scene)), default=0.0)


class TopSpeed:
    """For trajectories, which have no pixels: the fastest person's speed, against that of running."""

    def __init__(self, running_m_s: float) -> None:
        self._scene, self._running_m_s = Scene(), running_m_s

    def score(self, time_s: float, tracks: Sequence[Track]) -> float:
        self._scene.advance(time_s, tracks)
        return max((trail.motion.speed_m_s for trail in self._scene.present), default=0.0) / self._running_m_s


@dataclass(frozen=True, slots=True)
class TrackScoreActor:
    """From the tracks alone."""

    subscribes = (Tracks,)
    measure: Regularity | TopSpeed

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        if not isinstance(message, Tracks):
            return []
        return [Send(Scored(message.frame, self.measure.score(message.frame.taken_s, message.tracks)))]
