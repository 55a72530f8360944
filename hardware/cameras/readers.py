"""Each kind of camera as a series of frames. They run in the capture process, and each loads only what it needs."""

import itertools
import math
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from hardware.cameras.handover import BEHIND

_DRIFT = 1e-3  # how much slower than ours a camera's clock may run: ten times a poor crystal's error
_TOO_LATE_S = 2.0
_ROW_PX = 128  # rpicam-vid pads the rows of raw pictures: to 64 bytes up to the Pi 4, and we assume 128 on a Pi 5


class Pixels(NamedTuple):
    """`rows` is a buffer of BGR, and each row may end in padding."""

    height: int
    width: int
    rows: Any


class Grabbed(NamedTuple):
    """`came_s` is by `time.monotonic`. `pixels` takes the greatest width, or 0, and may be called on any one thread."""

    came_s: float
    pixels: Callable[[int], Pixels | None]


Frames: TypeAlias = Generator[Grabbed | None, None, str | None]
"""`None` is a frame to skip. What it returns at the end is a remark for the user."""


class Lateness:
    """How much longer than the quickest so far each frame was on its way, by the stream's own timestamps."""

    def __init__(self) -> None:
        self._quickest_s, self._last = math.inf, (0.0, math.inf)
        self._caught_up = False

    def of(self, came_s: float, stamp_s: float) -> float:
        """Infinite for the frames that queued while the stream was opened, which come in a rush."""
        gap_s, step_s = came_s - self._last[0], stamp_s - self._last[1]
        if step_s <= 0:  # the stamps have begun again, or there are none
            self._quickest_s = math.inf
        self._caught_up |= self._last[1] < math.inf and gap_s > max(step_s * 0.75, 0.01)
        self._quickest_s = min(self._quickest_s + _DRIFT * gap_s, came_s - stamp_s)
        self._last = came_s, stamp_s
        return came_s - stamp_s - self._quickest_s if self._caught_up else math.inf


def network(url: str, timestamps: bool, threads: int, ca_file: str | None) -> Frames:
    # Over UDP a busy link loses parts of pictures. Guessing the frame rate would only delay the first.
    options = {"rtsp_transport": "tcp", "fpsprobesize": "0", "tls_verify": "1"}
    return _decoded(url, None, options | ({"ca_file": ca_file} if ca_file else {}), threads, timestamps=timestamps)


def usb(device: int | str, width: int, height: int, fps: float) -> Frames:
    """The camera picks its nearest mode. Zeros leave the choice to it."""
    import cv2

    capture = cv2.VideoCapture(device)
    for key, value in ((cv2.CAP_PROP_FRAME_WIDTH, width), (cv2.CAP_PROP_FRAME_HEIGHT, height), (cv2.CAP_PROP_FPS, fps)):
        if value:
            capture.set(key, value)
    while capture.grab():  # every frame is taken, or the driver would queue old ones
        came_s, image = time.monotonic(), capture.retrieve()[1]
        yield None if image is None else Grabbed(came_s, partial(_scaled, image.view))
    return None


def picam(arguments: list[str], width: int, height: int, fps: float) -> Frames:
    """Raw pictures from rpicam-vid, in a width that needs no padding."""
    wide = math.ceil(width / _ROW_PX) * _ROW_PX
    high = round(height * wide / width / 2) * 2
    size = ["--width", str(wide), "--height", str(high), "--framerate", f"{fps:g}"]
    raw = ["--timeout", "0", "--nopreview", "--codec", "yuv420", "--flush", "--output", "-"]
    program = subprocess.Popen([*arguments, *size, *raw], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert program.stdout
    layout = {"video_size": f"{wide}x{high}", "pixel_format": "yuv420p"}
    return (yield from _decoded(f"pipe:{program.stdout.fileno()}", "rawvideo", layout, 1, timestamps=False))


def file(path: str, loop: bool, unstated_fps: float) -> Frames:
    """At its own rate. A computer that cannot keep up plays it slowly."""
    from hardware.footage import open_footage

    footage = open_footage(Path(path), unstated_fps)
    due_s = time.monotonic()
    for _ in itertools.count() if loop else range(1):
        last_s = None
        for shot in footage.shots():
            due_s = max(due_s + (1 / footage.fps if last_s is None else shot.time_s - last_s), time.monotonic() - 1)
            time.sleep(max(due_s - time.monotonic(), 0))
            last_s = shot.time_s
            yield Grabbed(due_s, partial(_scaled, shot.pixels))
    return " ".join(footage.notes)


def _decoded(url: str, kind: str | None, options: dict[str, str], threads: int, *, timestamps: bool) -> Frames:
    import av

    from hardware.decoding import Decoder

    def pixels(decode: Callable[[], av.VideoFrame | None], most: int) -> Pixels | None:
        if (frame := decode()) is None:
            return None
        width, height = _fitted(decoder.square_size(frame), most)
        return Pixels(height, width, decoder.to_bgr(frame, width, height).planes[0])

    av.logging.restore_default_callback()  # the parent reads the cause of a failure from FFmpeg's complaints
    container = av.open(url, format=kind, container_options=options)
    decoder, lateness = Decoder(container, threads), Lateness()
    for stamp_s, decode in decoder:  # every frame is taken, or old ones would queue
        now_s = time.monotonic()
        late_s = lateness.of(now_s, stamp_s or 0.0) if timestamps else 0
        if _TOO_LATE_S <= late_s < math.inf:
            print(BEHIND, file=sys.stderr)
        yield Grabbed(now_s - late_s, partial(pixels, decode)) if late_s < _TOO_LATE_S else None
    return None


def _scaled(read: Callable[[], Any], most: int) -> Pixels | None:
    import cv2

    if (image := read()) is None:
        return None
    width, height = _fitted((image.shape[1], image.shape[0]), most)
    return Pixels(height, width, cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def _fitted(size: tuple[int, int], most: int) -> tuple[int, int]:
    width, height = size
    return (most, max(round(height * most / width), 1)) if 0 < most < width else size


READERS: dict[str, Callable[..., Frames]] = {"network": network, "usb": usb, "picam": picam, "file": file}
