"""The actor that holds the trails, runs every rule over them and raises alerts."""

import math
from collections.abc import Sequence

from actors.actor import Effect, Message, Send
from actors.behaviours.alarm import Alarm
from actors.behaviours.scene import Behaviour, Every, Finding, Scene
from actors.behaviours.zones import is_ignored
from actors.messages import CalendarTime, Scored, Track, Tracks
from actors.schedule import Location
from actors.zone import Zone

_CHECK_S = 0.2  # no rule needs to be asked more often
_UNUSUAL_FOR_S = 0.5


class BehaviourActor:
    """With `unusual`, a frame score that stays above 1 is a finding too."""

    subscribes = (Tracks, Scored, CalendarTime)

    def __init__(
        self, rules: Sequence[Behaviour], ignored: Sequence[Zone], location: Location | None, *, unusual: bool
    ) -> None:
        self._rules, self._ignored, self._location, self._unusual = rules, ignored, location, unusual
        self._scene, self._alarm = Scene(), Alarm()
        self._check, self._usual_s = Every(_CHECK_S), -math.inf

    @property
    def kinds(self) -> tuple[str, ...]:
        """Of all the alerts that it can raise."""
        return tuple(dict.fromkeys([*(kind for rule in self._rules for kind in rule.kinds), "unusual"]))

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case CalendarTime():
                self._scene.calendar = message
            case Tracks(frame, tracks, sightlines):
                self._scene.advance(frame.taken_s, [t for t in tracks if not self._is_ignored(t)], sightlines)
                if self._check.is_due(frame.taken_s):
                    return self._raise([finding for rule in self._rules for finding in rule.check(self._scene)])
            case Scored(frame, score, where) if self._unusual:
                if score <= 1 or where is None or self._is_ignored(where) or self._usual_s == -math.inf:
                    self._usual_s = frame.taken_s
                elif frame.taken_s - self._usual_s > _UNUSUAL_FOR_S:
                    return self._raise([Finding("unusual", where.at, (), score, min(1.0, score - 0.5), math.inf)])
        return []

    def _raise(self, findings: Sequence[Finding]) -> Sequence[Effect]:
        return [Send(alert) for alert in self._alarm.alerts(self._scene.now_s, findings, self._scene.sees)]

    def _is_ignored(self, track: Track) -> bool:
        return bool(self._ignored) and is_ignored(self._ignored, track, self._scene.moment, self._location)
