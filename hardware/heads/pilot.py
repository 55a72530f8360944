"""Turns a `Move` or a `Turn` into what any head can do, and judges when it has arrived. It has no clock or thread.

A move at top speed is one go-to. A slower one drives each motor until it must brake, and a go-to takes up the rest.
"""

import math
from collections.abc import Callable
from enum import Enum, auto

from actors.actor import Move, Turn
from actors.geometry import Pose
from hardware.heads.gearing import AIM, Codes, Gearing, Motor
from hardware.heads.whereabouts import Whereabouts
from hardware.heads.wire import STILL, Wire
from twin.scenario.head import Head

# By motor, in degrees and in the zoom's logarithm. All are assumed.
_ON_TARGET = (0.1, 0.1, 0.01)
_WORTH_DRIVING = (0.5, 0.5, 0.05)
_SHORT_DEG = 2.0  # a head that ends farther off than this has failed

_SETTLED_S = 0.3  # what Frigate found to work for cameras that report MOVING for ever
_JAMMED_S = 1.0
_KEEP_ALIVE_S = 1.0  # ONVIF moves time out, Pelco domes stop by themselves, and datagrams get lost
_RETRY_S = 5.0
_CREEP_S = 0.5  # how long a correction takes, on a head with no go-to


class _Phase(Enum):
    IDLE = auto()
    DRIVING = auto()
    SETTLING = auto()


class Pilot:
    """`fault` says what is wrong with the head's motion, if anything is."""

    def __init__(self, wire: Wire, gearing: Gearing, settings: Head, arrived: Callable[[Pose], None]) -> None:
        self._wire, self._gearing, self._settings, self._arrived = wire, gearing, settings, arrived
        self.where = Whereabouts(gearing, settings)
        self._axes = self.where.axes
        self._phase, self._codes = _Phase.IDLE, STILL
        self._goals: list[float] = []
        self._command: Move | Turn = Turn(0)
        self._ordered_s = self._sent_s = self._rests_s = 0.0
        self._again_s = math.inf
        self._finished = self._retried = False
        self.fault = ""

    @property
    def busy(self) -> bool:
        return self._phase is not _Phase.IDLE

    def finish(self) -> None:
        self._finished = True

    def halt(self, now_s: float) -> None:
        self._drive(now_s, STILL)
        self._phase, self._again_s = _Phase.IDLE, math.inf

    def start(self, now_s: float, command: Move | Turn) -> None:
        self._command, self._retried, self._again_s = command, False, math.inf
        top_deg_s, gearing = self._settings.speed_deg_s, self._gearing
        speed = min(abs(command.speed_deg_s or top_deg_s), top_deg_s)
        self._goals = [axis.halting_at(now_s + self._settings.delay) for axis in self._axes]
        if isinstance(command, Move):
            wanted = gearing.from_site(command.pose)
            self._goals = [gearing.reachable(motor, wanted[motor], self._goals[motor]) for motor in Motor]
        elif command.speed_deg_s:
            self._goals[Motor.PAN] = gearing.limits[Motor.PAN][command.speed_deg_s > 0]
        if isinstance(command, Move) and self._wire.goes_to and (speed == top_deg_s or not self.where.placed):
            self._go(now_s)
        else:
            self._set_off(now_s, [speed] * 3)

    def tick(self, now_s: float) -> float:
        """Call it after any news, and no later than the time that it returns."""
        if now_s >= self._again_s:
            self.start(now_s, self._command)
        if self._phase is _Phase.DRIVING:
            return self._steer(now_s)
        if self._phase is _Phase.SETTLING and self._has_settled(now_s):
            self._conclude(now_s)
        return self._rests_s if self.busy and self._rests_s > now_s else math.inf

    def _set_off(self, now_s: float, speeds: list[float]) -> None:
        left = [self._left(motor, now_s) for motor in Motor]
        pan, tilt, zoom = (
            self._gearing.code(m, math.copysign(speeds[m], left[m])) if abs(left[m]) > _WORTH_DRIVING[m] else 0
            for m in Motor
        )
        if (pan, tilt, zoom) == STILL:
            self._end_drive(now_s)
        elif (pan, tilt, zoom) != self._codes:  # a sweep moves its target on with every frame
            self._drive(now_s, (pan, tilt, zoom))

    def _steer(self, now_s: float) -> float:
        velocities = [self._gearing.velocity(motor, self._codes[motor]) for motor in Motor]
        left_s = [self._left(motor, now_s) / velocities[motor] if velocities[motor] else 0.0 for motor in Motor]
        jammed = [
            bool(v) and self._still_s(m) > _JAMMED_S + _WORTH_DRIVING[m] / abs(v)
            for m, v in zip(Motor, velocities, strict=True)
        ]
        if jammed[Motor.PAN] or jammed[Motor.TILT]:
            self.fault = "does not turn: free it, or set head.pan_limits_deg and tilt_limits_deg to its end stops"
        elif all(self._axes[m].moved_s > self._ordered_s + self._settings.delay for m in AIM if velocities[m]):
            self.fault = ""
        jammed[Motor.PAN] &= math.isfinite(self._goals[Motor.PAN])  # an endless turn keeps trying
        pan, tilt, zoom = (self._codes[motor] if left_s[motor] > 0.002 and not jammed[motor] else 0 for motor in Motor)
        if (pan, tilt, zoom) == STILL:
            self._end_drive(now_s)
            return now_s
        if (pan, tilt, zoom) != self._codes:
            self._drive(now_s, (pan, tilt, zoom))
        elif now_s - self._sent_s >= _KEEP_ALIVE_S:
            self._wire.drive(self._codes)
            self._sent_s = now_s
        # While a motor speeds up, its braking point comes nearer at up to twice its speed.
        return now_s + min(left_s[motor] for motor in Motor if self._codes[motor]) / 2

    def _end_drive(self, now_s: float) -> None:
        if self._wire.goes_to and self._command != Turn(0) and (self.where.placed or isinstance(self._command, Move)):
            self._go(now_s)
        else:
            self._drive(now_s, STILL)

    def _drive(self, now_s: float, codes: Codes) -> None:
        self._wire.drive(codes)
        start_s = now_s + self._settings.delay
        self._rests_s = max(self._axes[m].drive(start_s, self._gearing.velocity(m, codes[m])) for m in Motor)
        self._phase = _Phase.SETTLING if codes == STILL else _Phase.DRIVING
        self._codes, self._ordered_s, self._sent_s, self._finished = codes, now_s, now_s, True

    def _go(self, now_s: float) -> None:
        if self._codes != STILL:  # a head that ignores the go-to must not drive on
            self._wire.drive(STILL)
        gearing, start_s = self._gearing, now_s + self._settings.delay
        pan, tilt, zoom = (gearing.to_own(motor, self._goals[motor]) for motor in Motor)
        self._wire.go((pan, tilt, zoom))
        speeds = [abs(gearing.velocity(motor, gearing.top_codes[motor])) for motor in Motor]
        self._rests_s = max(self._axes[motor].go_to(start_s, self._goals[motor], speeds[motor]) for motor in Motor)
        if not self.where.placed:  # it may be starting from anywhere
            spans = (360, 180, gearing.limits[Motor.ZOOM][1])
            ramp_s = speeds[Motor.PAN] / self._settings.acceleration_deg_s2
            self._rests_s = max(self._rests_s, start_s + ramp_s + max(spans[m] / speeds[m] for m in Motor))
        self._phase, self._codes, self._ordered_s, self._finished = _Phase.SETTLING, STILL, now_s, False

    def _has_settled(self, now_s: float) -> bool:
        if now_s > self._rests_s + 2 * (self._rests_s - self._ordered_s) + 3:  # the deadline
            return True
        said_so = self._finished or not self._wire.finishes
        return all(
            self._reports_rest(motor, now_s)
            if self.where.has_feedback(now_s, motor)
            else now_s >= self._rests_s and said_so
            for motor in self._gearing.motors
        )

    def _reports_rest(self, motor: Motor, now_s: float) -> bool:
        axis, still_s = self._axes[motor], self._still_s(motor)
        off = abs(axis.at(axis.reported_s) - self._goals[motor])
        if off <= _ON_TARGET[motor] and (still_s > 0 or axis.reported_s >= self._rests_s):
            return True
        return still_s >= (_SETTLED_S if off <= _SHORT_DEG and motor is not Motor.ZOOM else _JAMMED_S)

    def _conclude(self, now_s: float) -> None:
        self._phase = _Phase.IDLE
        self.where.placed |= self._wire.goes_to and isinstance(self._command, Move)
        for motor in self._gearing.motors:
            if self.where.has_feedback(now_s, motor):
                self._axes[motor].settle()
        off_deg = max(abs(self._axes[motor].at(now_s) - self._goals[motor]) for motor in AIM)
        if self._command == Turn(0):
            self._wire.drive(STILL)  # in case the first was lost
            return
        bound_deg = _SHORT_DEG if self._wire.goes_to else _WORTH_DRIVING[Motor.PAN]
        if off_deg > bound_deg and not self._retried:
            self._retried = True
            if self._wire.goes_to:
                self._go(now_s)
            else:
                self._set_off(now_s, [abs(self._left(motor, now_s)) / _CREEP_S for motor in Motor])
            return
        self.fault = ""
        if off_deg > _SHORT_DEG:
            self.fault = f"stopped {off_deg:.0f}° from its target: free it, or check its limits and its units"
            self._wire.drive(STILL)
            self._again_s = now_s + _RETRY_S
        elif not self._wire.goes_to:
            self._wire.drive(STILL)
        if isinstance(self._command, Move):
            self._arrived(self.where.pose_at(now_s))

    def _left(self, motor: Motor, now_s: float) -> float:
        """How far short of its goal a motor would stop, if told to now."""
        return self._goals[motor] - self._axes[motor].halting_at(now_s + self._settings.delay)

    def _still_s(self, motor: Motor) -> float:
        """For how long the reports have not changed, since the last order should have taken effect."""
        axis = self._axes[motor]
        return axis.reported_s - max(axis.moved_s, self._ordered_s + self._settings.delay)
