"""The actor that decides when a node sleeps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from actors.actor import Boot, Effect, Message, SetTimer, Sleep
from actors.messages import Alert, CalendarTime, Outbox, Tracks, moment_at
from actors.schedule import Location, Schedule
from actors.upkeep.notices import Motion

# All assumed.
_SETTLE_S = 2.0  # after a boot: the uplink has spoken up by then, and the gauges have been read
_OUTBOX_S = 60.0  # a gateway that has not answered by then will not soon; the store keeps the rest for the next time
_IN_SIGHT_S = 600.0  # the longest that someone merely in view keeps a node up: it may be a scarecrow
_SHORTEST_SLEEP_S = 10.0
_RETHINK_S = 60.0  # schedules are written to the minute
_LONGEST_SLEEP_S = 86400.0


@dataclass(frozen=True, slots=True)
class Habits:
    """A node is up in the hours of `awake`, and for `linger_s` after it last saw or sensed anyone."""

    awake: Schedule
    wake_on_motion: Schedule
    location: Location | None
    linger_s: float
    wake_delay_s: float
    heartbeat_s: float


@dataclass(frozen=True, slots=True)
class Bedtime(Message):
    turn: int


class SleepActor:
    """Wakes early enough to be running when its hours begin or a heartbeat is due.

    A node that needs the time to read its schedule, and has not been told it, stays awake.
    """

    subscribes = (CalendarTime, Outbox, Motion, Tracks, Alert)

    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._calendar: CalendarTime | None = None
        self._booted_s = self._wanted_s = self._busy_until_s = 0.0
        self._waiting = self._turn = 0

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        linger_s = self._habits.linger_s
        match message:
            case Boot():
                self._booted_s = self._wanted_s = now_s
                self._busy_until_s = now_s + _SETTLE_S
                return self._rethink(_SETTLE_S)
            case Motion() if self._holds(self._habits.wake_on_motion, now_s):
                self._wanted_s, self._busy_until_s = now_s, now_s + linger_s
            case Alert():
                self._wanted_s, self._busy_until_s = now_s, now_s + linger_s
            case Tracks(_, tracks) if tracks and now_s - self._wanted_s < _IN_SIGHT_S:
                self._busy_until_s = now_s + linger_s
            case CalendarTime():
                self._calendar = message
                return self._rethink(_SETTLE_S / 10)
            case Outbox(waiting):
                self._waiting = waiting
                return [] if waiting else self._rethink(_SETTLE_S / 10)
            case Bedtime(turn) if turn == self._turn:
                return self._decide(now_s)
        return []

    def _rethink(self, after_s: float) -> Sequence[Effect]:
        self._turn += 1
        return [SetTimer(max(after_s, 0.01), Bedtime(self._turn))]

    def _decide(self, now_s: float) -> Sequence[Effect]:
        habits = self._habits
        if self._holds(habits.awake, now_s):
            self._wanted_s = self._busy_until_s = max(now_s, self._busy_until_s)
            return self._rethink(_RETHINK_S)
        if (up_s := self._busy_until_s + _OUTBOX_S * bool(self._waiting) - now_s) > 0:
            return self._rethink(up_s)
        until_motion = self._holds(habits.wake_on_motion, now_s)
        for_s = self._next_duty_s(now_s, until_motion) - now_s - habits.wake_delay_s
        return [Sleep(for_s, until_motion)] if for_s >= _SHORTEST_SLEEP_S else self._rethink(_SHORTEST_SLEEP_S)

    def _next_duty_s(self, now_s: float, until_motion: bool) -> float:
        """The next heartbeat, or the first change in either schedule before it."""
        habits = self._habits
        beat_s = now_s + min(habits.heartbeat_s - (now_s - self._booted_s) % habits.heartbeat_s, _LONGEST_SLEEP_S)
        for minute in range(1, math.ceil((beat_s - now_s) / _RETHINK_S) + 1):
            time_s = now_s + minute * _RETHINK_S
            if self._holds(habits.awake, time_s) or self._holds(habits.wake_on_motion, time_s) != until_motion:
                return time_s - _RETHINK_S
        return beat_s

    def _holds(self, schedule: Schedule, time_s: float) -> bool:
        return schedule.is_armed(moment_at(self._calendar, time_s), self._habits.location)
