"""Recorded and live pictures behind the camera port."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from actors.actor import Message
from actors.arrays import Image
from actors.errors import InputError
from actors.geometry import Pose, View
from actors.messages import DeviceState, Frame
from actors.ports import Reply
from twin.runtime.clock import Clock, WallClock
from twin.scenario.camera import Camera
from twin.scenario.node import Node
from twin.watching.sources import Picture, Stream, open_footage, open_stream

PoseAt: TypeAlias = Callable[[float], Pose]

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.5, 8.0


class _Held:
    """The picture that jobs may read. Its size is its own; the lens and the pose are the node's."""

    def __init__(self, fov_deg: float, pose_at: PoseAt) -> None:
        self._fov_deg, self._pose_at = fov_deg, pose_at
        self._image: Image | None = None

    def pixels(self) -> Image:
        if self._image is None:
            raise LookupError("no frame has been captured")
        return self._image

    def _deliver(self, picture: Picture, reply: Reply) -> None:
        self._image, (height, width) = picture.image, picture.image.shape[:2]
        reply(Frame(picture.number, picture.time_s, View(width, height, self._fov_deg, self._pose_at(picture.time_s))))


class FootageCamera(_Held):
    """Stepped pacing: time jumps to each frame's own, and with the last frame the run has nothing left to do."""

    def __init__(self, clock: Clock, pictures: Iterator[Picture], node: Node, *, posed: bool) -> None:
        super().__init__(node.camera.fov_deg, _fixed(node, posed=posed))
        self._clock, self._pictures = clock, pictures

    def capture(self, reply: Reply) -> None:
        if picture := next(self._pictures, None):
            self._clock.after(max(picture.time_s - self._clock.now_s, 0), self._deliver, picture, reply)


class StreamCamera(_Held):
    """Reads on a thread of its own, and tries for ever. `pose_at` and `tell` are called on the clock's thread.

    `tell` hears a `DeviceState` when the pictures stop, and another when they come again.
    """

    def __init__(self, clock: WallClock, stream: Stream, settings: Camera, pose_at: PoseAt, tell: Reply) -> None:
        super().__init__(settings.fov_deg, pose_at)
        self._clock, self.stream, self._delay_s, self._tell = clock, stream, settings.delay, tell
        self._requests: queue.SimpleQueue[Reply | None] = queue.SimpleQueue()
        self._closed, self._taken_s = threading.Event(), 0.0
        threading.Thread(target=self._serve, name="camera", daemon=True).start()

    def capture(self, reply: Reply) -> None:
        self._requests.put(reply)

    def close(self) -> None:
        self._closed.set()
        self._requests.put(None)
        self.stream.close()

    def _serve(self) -> None:
        while (reply := self._requests.get()) and (picture := self._next()):
            self._clock.soon(self._deliver, picture, reply)

    def _next(self) -> Picture | None:
        while picture := self._read():
            taken_s = picture.time_s - time.monotonic() + self._clock.wall_s() - self._delay_s
            if taken_s > self._taken_s:  # neither before the run began nor out of order
                self._taken_s = taken_s
                return picture._replace(time_s=taken_s)
        return None

    def _read(self) -> Picture | None:
        stream, failures = self.stream, 0
        while (picture := stream.read()) is None:
            if stream.ended or not (failures or self._closed.is_set()):
                detail = f"has ended. {stream.cure}" if stream.ended else f"gives no picture: {stream.cure}"
                detail = detail.removesuffix(". ")
                self._clock.soon(self._tell, DeviceState("camera", False, f"{stream.name} {detail}"))
            if stream.ended or self._closed.wait(min(_FIRST_RETRY_S * 2 ** min(failures, 10), _LONGEST_RETRY_S)):
                return None
            failures += 1
        if failures:
            self._clock.soon(self._tell, DeviceState("camera", True, f"{stream.name} works again"))
        return picture


class LiveCamera(StreamCamera):
    """For `watch`: a camera that stays put, and must work at the start. `note` hears of each outage in words."""

    def __init__(
        self, clock: WallClock, stream: Stream, node: Node, note: Callable[[str], None], *, posed: bool
    ) -> None:
        def tell(state: Message) -> None:
            assert isinstance(state, DeviceState)
            news = "came back" if state.working else "ended" if stream.ended else "fell silent"
            note(f"{stream.name} {news} at {time.strftime('%X')}")
            if stream.ended:
                if stream.cure:
                    note(stream.cure)
                clock.stop()

        if stream.read() is None:
            raise InputError(f"{stream.name} gives no picture: {stream.cure}")
        super().__init__(clock, stream, node.camera, _fixed(node, posed=posed), tell)


def open_camera(source: str, clock: WallClock, settings: Camera, pose_at: PoseAt, tell: Reply) -> StreamCamera:
    """A live node's camera. A source that is no address is taken as the path of a video or a folder of images."""
    if not (stream := open_stream(source, settings)):
        open_footage(Path(source), settings.fps)  # it refuses a mistyped address without repeating it
        return open_camera(Path(source).absolute().as_uri(), clock, settings, pose_at, tell)
    return StreamCamera(clock, stream, settings, pose_at, tell)


def _fixed(node: Node, *, posed: bool) -> PoseAt:
    pose = node.patrol.pose if posed else Pose()
    return lambda _: pose
