"""The actor that notices a blind camera and a stuck head."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from actors.actor import Boot, Effect, Message, RunJob, SetTimer
from actors.geometry import View, wrap_deg
from actors.messages import CalendarTime, DeviceState, Frame, moment_at
from actors.schedule import Location
from actors.upkeep.notices import Captured, Commanded
from actors.upkeep.obedience import Obedience
from actors.upkeep.picture import CheckPicture, PictureChecked
from actors.upkeep.troubles import Sign, Troubles

# All assumed.
_CHECK_S = 5.0
_DARK = 40.0  # the mean grey level below which a blank picture may be only the night
_BLACK = 15.0  # and below which it shows no infrared on anything
_DAYLIGHT_DEG = -4.0  # of the sun; about 20 lux under a clear sky
_WIDE_DEG = 25.0  # a narrower view may be filled by one plain wall
_TURNED = 0.1  # of the picture's width


@dataclass(frozen=True, slots=True)
class FramesDue(Message):
    pass


class EyesightActor:
    """Checks a frame every few seconds, whoever captured it.

    A camera is frozen when its picture has not changed by a bit for `frozen_s`. That is infinite for one without noise.
    """

    subscribes = (Captured, Commanded, CalendarTime, DeviceState)

    def __init__(
        self, obedience: Obedience, location: Location | None, *, silence_s: float, frozen_s: float, infrared: bool
    ) -> None:
        self._obedience, self._location, self._silence_s, self._frozen_s = obedience, location, silence_s, frozen_s
        self._infrared = infrared
        self._calendar: CalendarTime | None = None
        self._frame_s = self._changed_s = 0.0
        self._checking: Frame | None = None
        self._checked = Frame(0, -math.inf, View(1, 1))
        self._full_view: View | None = None
        self._driver_failed = {"camera": False, "head": False}
        self._troubles = Troubles(
            silent=Sign("camera_blind", clear_after=3),
            blank=Sign("camera_blind", raise_after=4, clear_after=3),
            frozen=Sign("camera_blind", clear_after=3),
            camera=Sign("camera_blind", raise_after=3, clear_after=3),
            pan=Sign("head_stuck"),
            tilt=Sign("head_stuck"),
            scene=Sign("head_stuck", raise_after=3, clear_after=2),
            head=Sign("head_stuck", raise_after=3, clear_after=3),
        )

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Boot(stored):
                self._troubles.restore(stored)
                self._frame_s = self._changed_s = now_s
                return [SetTimer(_CHECK_S, FramesDue())]
            case FramesDue():
                return [*self._on_tick(now_s), SetTimer(_CHECK_S, FramesDue())]
            case Captured(frame):
                return self._on_frame(now_s, frame)
            case PictureChecked() if self._checking:
                return self._on_check(now_s, self._checking, message)
            case Commanded(command):
                self._obedience.command = command
            case CalendarTime():
                self._calendar = message
            case DeviceState(device, working) if device in self._driver_failed:
                self._driver_failed[device] = not working
        return []

    def _on_tick(self, now_s: float) -> list[Effect]:
        """A driver's news is weighed here, so that a reconnection of a few seconds troubles nobody."""
        judge, silent_s = self._troubles.judge, now_s - self._frame_s
        silent = True if silent_s >= self._silence_s else False if self._checked.number else None
        drivers = (judge(now_s, device, failed) for device, failed in self._driver_failed.items())
        return sum(drivers, judge(now_s, "silent", silent))

    def _on_frame(self, now_s: float, frame: Frame) -> list[Effect]:
        self._frame_s = now_s
        pan, tilt = self._obedience.stuck_axes(frame.taken_s, frame.view.pose)
        effects = [*self._troubles.judge(now_s, "pan", pan), *self._troubles.judge(now_s, "tilt", tilt)]
        if self._checking is None and frame.taken_s - self._checked.taken_s >= _CHECK_S:
            self._checking = frame
            effects.insert(0, RunJob(CheckPicture()))
        return effects

    def _on_check(self, now_s: float, frame: Frame, seen: PictureChecked) -> list[Effect]:
        turned = self._checked.number > 0 and _turned(self._checked.view, frame.view)
        self._checked, self._checking = frame, None
        if not seen.repeated or seen.blank:
            self._changed_s = now_s
        frozen = False if seen.repeated is False else now_s - self._changed_s >= self._frozen_s or None
        # A frozen picture stays the same whatever the head does, so it says nothing about the head.
        stuck = seen.same_scene if turned and not (seen.repeated and self._frozen_s < math.inf) else None
        judge = self._troubles.judge
        return [
            *judge(now_s, "blank", self._is_covered(frame, seen)),
            *judge(now_s, "frozen", frozen),
            *judge(now_s, "scene", stuck),
        ]

    def _is_covered(self, frame: Frame, seen: PictureChecked) -> bool | None:
        if not seen.blank:
            self._full_view = frame.view
            return False
        wide = _width_deg(frame.view) >= _WIDE_DEG
        painted = self._infrared and seen.brightness < _BLACK
        not_the_night = seen.brightness >= _DARK or painted or self._is_daylight(frame.taken_s)
        return True if not_the_night and (wide or frame.view == self._full_view) else None

    def _is_daylight(self, time_s: float) -> bool:
        moment = moment_at(self._calendar, time_s)
        return bool(moment and self._location and self._location.sun_elevation_deg(moment) > _DAYLIGHT_DEG)


def _width_deg(view: View) -> float:
    return 2 * view.half_angles_deg()[0]


def _turned(before: View, after: View) -> bool:
    pan_deg, tilt_deg = after.pose.pan_deg - before.pose.pan_deg, after.pose.tilt_deg - before.pose.tilt_deg
    return math.hypot(wrap_deg(pan_deg), tilt_deg) > _TURNED * max(_width_deg(before), _width_deg(after))
