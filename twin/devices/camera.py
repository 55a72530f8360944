"""A simulated camera: the world's picture from the head's pose, late, blurred and noisy."""

import math
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from actors.actor import Message
from actors.arrays import Image
from actors.geometry import Pose, View
from actors.messages import Frame
from actors.ports import Reply
from twin.devices.node_board import frame_work
from twin.runtime.clock import Clock
from twin.scenario.camera import Camera
from twin.world import Viewpoint
from twin.world.sensor import Sensor

_LIGHT_STEP_S = 60.0
# A cloth over the lens, by eye: it lets a dim blur through by day, and throws the infrared back by night.
_CLOTH_CELLS, _CLOTH_PASSES, _CLOTH_GLARE = (4, 3), 0.3, 170


class Shot(NamedTuple):
    """All that decides a picture. `view` is where the lens really pointed."""

    view: View
    taken_s: float
    exposure_s: float
    noise: float
    smear_px: tuple[float, float]
    grey: bool


class Aim(Protocol):
    """What a camera asks of its head: the pose that it reports, and the true one."""

    def pose_at(self, time_s: float) -> Pose: ...

    def true_pose_at(self, time_s: float) -> Pose: ...


class Spender(Protocol):
    def spend(self, work: Mapping[str, float], reply: Reply, result: Message) -> None:
        """Answer with the result, once the board has done this work."""


def exposure_and_noise(settings: Camera, darkness: float) -> tuple[float, float]:
    """Each rises to its night value as `darkness` goes from 0 to 1."""
    exposure_s = settings.exposure + darkness * max(settings.night_exposure - settings.exposure, 0)
    return exposure_s, settings.noise + darkness * max(settings.night_noise - settings.noise, 0)


class SimulatedCamera:
    """Takes frames at its own rate, whether or not anyone wants them. Only those captured are rendered.

    A frame carries the pose that the head reports, and shows the scene from the true one.
    """

    def __init__(
        self,
        clock: Clock,
        settings: Camera,
        head: Aim,
        board: Spender,
        viewpoint: Viewpoint,
        rng: np.random.Generator,
    ) -> None:
        self._clock, self._settings, self._head, self._board = clock, settings, head, board
        self._viewpoint, self._sensor = viewpoint, Sensor(settings.noise, rng)
        self._frame, self._number = Frame(0, 0.0, self._view(head.pose_at(0.0))), 0
        self._image: Image | None = None
        self._frozen: Image | None = None
        self._on, self._covered, self._switchings = True, False, 0
        self._metered_s = self._on_s = self._infrared_s = 0.0
        self.saw_night, self.skipped_frames = False, 0.0

    def capture(self, reply: Reply) -> None:
        fps, delay_s = self._settings.fps, self._settings.delay
        newest = math.floor((self._clock.now_s - delay_s) * fps + 1e-6) + 1
        self._number = number = max(newest, self._number + 1)
        wait_s = max((number - 1) / fps + delay_s - self._clock.now_s, 0)
        self._clock.after(wait_s, self._take, number, reply, self._switchings)

    def pixels(self) -> Image:
        if self._image is None:
            self._image = self.picture(self.shot()) if self._frozen is None else self._frozen
        return self._image

    def shot(self) -> Shot:
        """Of the frame last delivered."""
        return self.shot_at(self._frame.taken_s)

    def true_view(self, frame: Frame) -> View:
        """Where the lens really pointed, for a frame of the last few seconds."""
        return self._view(self._head.true_pose_at(frame.taken_s))

    def switch(self, on: bool) -> None:
        self._meter(self._clock.now_s)
        self._on, self._switchings = on, self._switchings + 1

    def freeze(self, frozen: bool) -> None:
        """Frames keep coming, and all show this moment."""
        self._frozen = self.picture(self.shot_at(self._clock.now_s)) if frozen else None

    def cover(self, covered: bool) -> None:
        self._covered = covered

    def energy_j(self, until_s: float) -> dict[str, float]:
        """Of the camera and of its infrared. No call may ask about an earlier time than the last."""
        self._meter(until_s)
        settings = self._settings
        return {"camera": settings.watts * self._on_s, "infrared": settings.infrared_watts * self._infrared_s}

    def _meter(self, until_s: float) -> None:
        while self._on and self._metered_s < until_s:
            end_s = min(self._metered_s + _LIGHT_STEP_S, until_s)
            light, seconds = self._viewpoint.lighting.at((self._metered_s + end_s) / 2), end_s - self._metered_s
            self._on_s += seconds
            self._infrared_s += seconds * bool(light.infrared_m)
            self.saw_night |= bool(light.darkness)
            self._metered_s = end_s
        self._metered_s = until_s

    def _take(self, number: int, reply: Reply, switchings: int) -> None:
        def deliver(_: object) -> None:
            self._frame, self._image = frame, None
            reply(frame)

        if switchings == self._switchings:
            taken_s = (number - 1) / self._settings.fps
            frame = Frame(number, taken_s, self._view(self._head.pose_at(taken_s)))
            self._board.spend(frame_work(frame.view), deliver, frame)

    def shot_at(self, taken_s: float, scene_s: float | None = None) -> Shot:
        """`scene_s` is the scene's time, if it is not the head's."""
        scene_s = taken_s if scene_s is None else scene_s
        light, view = self._viewpoint.lighting.at(scene_s), self._view(self._head.true_pose_at(taken_s))
        exposure_s, noise = exposure_and_noise(self._settings, light.darkness)
        return Shot(view, scene_s, exposure_s, noise, self._smear_px(view, taken_s, exposure_s), bool(light.infrared_m))

    def picture(self, shot: Shot) -> Image:
        image = self._viewpoint.render(shot.view, shot.taken_s, shot.exposure_s)
        if self._covered:
            blur = cv2.resize(image, _CLOTH_CELLS, interpolation=cv2.INTER_AREA) * _CLOTH_PASSES
            dimmed = (blur + _CLOTH_GLARE * shot.grey).astype(np.uint8)
            image = np.asarray(cv2.resize(dimmed, (shot.view.width, shot.view.height), interpolation=cv2.INTER_CUBIC))
        return self._sensor.expose(image, shot.smear_px, shot.noise, shot.grey)

    def _view(self, pose: Pose) -> View:
        return View(self._settings.width, self._settings.height, self._settings.fov_deg, pose)

    def _smear_px(self, view: View, taken_s: float, exposure_s: float) -> tuple[float, float]:
        """How far the middle of the picture moved while the shutter was open."""
        opened = self._view(self._head.true_pose_at(max(taken_s - exposure_s, 0)))
        if opened == view:
            return 0.0, 0.0
        (x, y), _ = view.project(opened.axes[2])
        return float(x - view.width / 2), float(y - view.height / 2)
