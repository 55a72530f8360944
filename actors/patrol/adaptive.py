"""Searches until someone is worth watching, watches until that is settled, and searches on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from actors.actor import Boot, Effect, Message, Move
from actors.behaviours.zones import is_ignored
from actors.geometry import Pose
from actors.messages import Alert, CalendarTime, Frame, Tracks
from actors.patrol.coverage import Coverage
from actors.patrol.framing import Framing
from actors.patrol.gimbal import is_at
from actors.patrol.search import Search
from actors.patrol.suspects import Suspect, Suspects
from actors.schedule import Location
from actors.zone import Zone

# All assumed.
_LEAD_S = 0.5  # a head is aimed where its suspect will be this long after the command takes effect
_CALENDAR_S = 5.0
_LOW_SUN_DEG = 3.0  # below it, a camera may be lengthening its exposure
_USUAL_PERIOD_S, _LONGEST_PERIOD_S = 0.25, 5.0


@dataclass(frozen=True, slots=True)
class Surroundings:
    zones: Sequence[Zone]
    location: Location | None
    exposure_s: float
    night_exposure_s: float


class Adaptive:
    """Once suspects have kept it from some place for `patience_s`, it looks there before it heeds any of them again."""

    subscribes = (Tracks, Alert, CalendarTime)

    def __init__(
        self,
        coverage: Coverage,
        search: Search,
        suspects: Suspects,
        framing: Framing,
        surroundings: Surroundings,
        patience_s: float,
    ) -> None:
        self._coverage, self._search, self._suspects, self._framing = coverage, search, suspects, framing
        self._surroundings, self._patience_s = surroundings, patience_s
        self._armed: list[Zone] = []
        self._ignored = [zone for zone in surroundings.zones if zone.ignore]
        self._exposure_s, self._consulted_s = surroundings.night_exposure_s, -math.inf
        self._moment: datetime | None = None
        self._last: Frame | None = None
        self._period_s = _USUAL_PERIOD_S
        self._aim, self._overdue_s = coverage.ring, math.inf
        self._catching_up = False

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Boot():
                return [Move(self._aim)]
            case CalendarTime():
                self._suspects.scene.calendar = message
                self._consulted_s = -math.inf
            case Alert():
                self._suspects.hear(message)
            case Tracks() if move := self._steer(now_s, message):
                self._aim = move.pose
                return [move]
        return []

    def _steer(self, now_s: float, seen: Tracks) -> Move | None:
        frame, last, self._last = seen.frame, self._last or seen.frame, seen.frame
        elapsed_s = min(frame.taken_s - last.taken_s, _LONGEST_PERIOD_S)
        self._period_s += (elapsed_s - self._period_s) / 4 * (elapsed_s > 0)
        moment, location = self._moment, self._surroundings.location
        tracks = [t for t in seen.tracks if not (self._ignored and is_ignored(self._ignored, t, moment, location))]
        self._suspects.see(frame.taken_s, tracks, seen.sightlines, self._armed, self._period_s)
        if frame.taken_s - self._consulted_s >= _CALENDAR_S:
            self._consult_calendar(frame.taken_s)
        self._search.note(frame, self._period_s, self._exposure_s, is_at(frame.view.pose, last.view.pose))

        # What has waited half as long is made up too, or the camera would soon have to leave again.
        neglected = self._coverage.neglected(self._patience_s / (2 if self._catching_up else 1))
        self._catching_up = bool(neglected.any())
        aim_s = now_s + self._framing.gimbal.delay_s + _LEAD_S
        ranked = [] if self._catching_up else self._suspects.ranked()
        watched = self._framing.together(ranked, aim_s)
        self._suspects.watch(watched, elapsed_s)
        if not watched:
            return self._search.steer(now_s, frame, neglected if self._catching_up else None)
        self._coverage.hold(elapsed_s)
        return self._follow(watched, now_s, aim_s, frame.view.pose)

    def _follow(self, watched: Sequence[Suspect], now_s: float, aim_s: float, pose: Pose) -> Move | None:
        self._search.break_off()
        aim, gimbal = self._framing.aim(watched, aim_s, self._aim), self._framing.gimbal
        if is_at(aim, self._aim) and (is_at(pose, aim) or now_s < self._overdue_s):
            return None
        self._overdue_s = now_s + gimbal.overdue_s(pose, aim, gimbal.speed_deg_s)
        return Move(aim)

    def _consult_calendar(self, time_s: float) -> None:
        """A node that does not know the time takes it to be night, with every zone armed."""
        here, moment, self._consulted_s = self._surroundings, self._suspects.scene.moment, time_s
        self._moment = moment
        self._armed = [zone for zone in here.zones if not zone.ignore and zone.schedule.is_armed(moment, here.location)]
        self._coverage.arm([zone.name for zone in self._armed])
        is_day = moment and here.location and here.location.sun_elevation_deg(moment) > _LOW_SUN_DEG
        self._exposure_s = here.exposure_s if is_day else max(here.exposure_s, here.night_exposure_s)
