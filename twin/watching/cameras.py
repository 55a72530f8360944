"""Recorded and live pictures behind the camera port."""

import threading
import time
from collections.abc import Callable, Iterator

from actors.arrays import Image
from actors.errors import InputError
from actors.geometry import Pose, View
from actors.messages import Frame
from actors.ports import Reply
from twin.runtime.clock import Clock, WallClock
from twin.scenario.node import Node
from twin.watching.sources import Picture, Stream

_RETRY_S = 2.0


class _Held:
    """The picture that jobs may read. Its size is its own; the lens and any pose are the node's."""

    def __init__(self, node: Node, *, posed: bool) -> None:
        self._node, self._posed = node, posed
        self._image: Image | None = None

    def pixels(self) -> Image:
        if self._image is None:
            raise LookupError("no frame has been captured")
        return self._image

    def _deliver(self, picture: Picture, reply: Reply) -> None:
        self._image, (height, width), node = picture.image, picture.image.shape[:2], self._node
        view = View(width, height, node.camera.fov_deg, node.patrol.pose if self._posed else Pose())
        reply(Frame(picture.number, picture.time_s, view))


class FootageCamera(_Held):
    """Stepped pacing: time jumps to each frame's own, and with the last frame the run has nothing left to do."""

    def __init__(self, clock: Clock, pictures: Iterator[Picture], node: Node, *, posed: bool) -> None:
        super().__init__(node, posed=posed)
        self._clock, self._pictures = clock, pictures

    def capture(self, reply: Reply) -> None:
        if picture := next(self._pictures, None):
            self._clock.after(max(picture.time_s - self._clock.now_s, 0), self._deliver, picture, reply)


class LiveCamera(_Held):
    """Reads on a thread of its own. A camera that has worked once is tried again for ever; `tell` hears of it."""

    def __init__(
        self, clock: WallClock, stream: Stream, node: Node, tell: Callable[[str], None], *, posed: bool
    ) -> None:
        super().__init__(node, posed=posed)
        self._clock, self._stream, self._tell = clock, stream, tell
        self._closed = threading.Event()
        if stream.read() is None:
            raise InputError(f"{stream.name} gives no picture: check the address, the login and the cable")

    def capture(self, reply: Reply) -> None:
        threading.Thread(target=self._read, args=(reply,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._stream.close()

    def _read(self, reply: Reply) -> None:
        lost = False
        while (frame := self._stream.read()) is None:
            if not lost:
                self._clock.soon(self._tell, f"{self._stream.name} fell silent at {time.strftime('%X')}")
            lost = True
            if self._closed.wait(_RETRY_S):
                return
        if lost:
            self._clock.soon(self._tell, f"{self._stream.name} came back at {time.strftime('%X')}")
        self._clock.soon(self._deliver, Picture(frame[0], self._clock.wall_s(), frame[1]), reply)
