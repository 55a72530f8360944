"""A camera that renders nothing, and holds frames back while there is nobody to see."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import cast

from actors.arrays import Image
from actors.geometry import Pose, View
from actors.messages import Frame
from actors.ports import Reply
from twin.devices.board import SimulatedBoard
from twin.devices.camera import SimulatedCamera
from twin.devices.head import SimulatedHead
from twin.fast.lookout import Lookout
from twin.fast.lull import MOVING, STILL, Lull
from twin.fast.sketch import Sketch, sketch
from twin.runtime.clock import Clock
from twin.scenario.node import Node
from twin.streams import stream
from twin.world import Viewpoint, World
from twin.world.people.track import Stance

_TALLEST_M = 2.3  # that a scenario allows
_LEAST_SHARE = 7 / 640  # of the width of the picture: even a closer look finds hardly anyone smaller
_view = lru_cache(maxsize=256)(View)  # a view keeps its axes, which cost more than the rest of an empty frame's sketch


class SketchingCamera(SimulatedCamera):
    def __init__(
        self,
        clock: Clock,
        node: Node,
        head: SimulatedHead,
        board: SimulatedBoard,
        viewpoint: Viewpoint,
        world: World,
        present: Callable[[float], Sequence[Stance]],
        seed: int,
    ) -> None:
        rng, fixed = stream(seed, node.name, "camera"), node.patrol.kind == "fixed"
        super().__init__(clock, node.camera, head, board, viewpoint, rng)
        widest = View(node.camera.width, node.camera.height, node.camera.fov_deg)
        reach_m = _TALLEST_M * widest.focal_px / (_LEAST_SHARE * min(widest.width, 640))
        view = self._view(head.true_pose_at(0.0)) if fixed else None
        self._world, self._lookout = (
            world,
            Lookout(node.at, view, reach_m, present, world.next_body_s, world.duration_s),
        )
        self._aimed: tuple[Frame, View] | None = None
        self._attend_s, self._held = -math.inf, dict[object, Reply]()
        self._lull = Lull(STILL if fixed else MOVING, board, head, self._lookout.next_near_s, world.next_body_s, rng)

    def capture(self, reply: Reply) -> None:
        now_s = self._clock.now_s
        self._lookout.note_zoom(now_s, self._frame.view.pose.zoom)
        if attending := now_s < self._attend_s:
            self._lull.stop(now_s)
        pause_s = 0.0 if attending else self._lull.pause_s(now_s)
        self.skipped_frames = self._lull.skipped_frames
        if pause_s:
            self._held[hold := object()] = reply
            self._clock.after(pause_s, self._capture_late, hold)
        else:
            super().capture(reply)

    def attend(self, until_s: float) -> None:
        self._attend_s = until_s
        for hold in list(self._held):
            self.capture(self._held.pop(hold))

    def pixels(self) -> Image:
        if self._image is None:
            self._image = cast(Image, self._sketch())
        return self._image

    def switch(self, on: bool) -> None:
        self._lull.stop(self._clock.now_s)
        self.skipped_frames = self._lull.skipped_frames
        self._held.clear()
        super().switch(on)

    def _capture_late(self, hold: object) -> None:
        if reply := self._held.pop(hold, None):
            super().capture(reply)

    def _view(self, pose: Pose) -> View:
        return _view(self._settings.width, self._settings.height, self._settings.fov_deg, pose)

    def true_view(self, frame: Frame) -> View:
        """The sketch and the referee both ask."""
        if self._aimed is None or self._aimed[0] is not frame:
            self._aimed = frame, super().true_view(frame)
        return self._aimed[1]

    def _sketch(self) -> Sketch:
        view, taken_s = self.true_view(self._frame), self._frame.taken_s
        if self._world.next_body_s(taken_s) > taken_s or not (truth := self._viewpoint.truth(view, taken_s)):
            grey = bool(self._viewpoint.lighting.at(taken_s).infrared_m)
            return sketch(view, taken_s, (), {}, noise=0, smear_px=0, grey=grey)
        *_, noise, smear_px, grey = self.shot()
        feet = {person.figure: self._world.track(person.figure).at(taken_s)[:3] for person in truth}
        return sketch(view, taken_s, truth, feet, noise=noise, smear_px=math.hypot(*smear_px), grey=grey)
