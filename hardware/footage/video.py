"""A video file."""

import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type
from av.stream import Disposition

from actors.arrays import Image
from actors.errors import InputError
from hardware.decoding import Decoder
from hardware.footage.containers import claimed_s, is_torn, lacks_index
from hardware.footage.recorded import Recorded, Shot

_TEXT = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg will play a text file, as a scrolling terminal
_RAW = re.compile(r"h264|hevc|mjpeg|\w+_pipe")  # streams with no container, and so with no times
_SLACK_FRAMES = 2.5  # containers round their times and lengths
_RESTART_S = 1.0  # times that go back by more than this have begun again, as in recordings that were joined
_PAUSE_S, _PAUSE_FRAMES = 1.0, 10  # a gap longer than both is worth a note


class VideoFile(Recorded):
    """Frames come as a player shows them, upright and with square pixels, and all in the size of the first.

    Times are the file's own, from 0, so a variable frame rate keeps speeds right.
    """

    def __init__(self, path: Path, unstated_fps: float = 30) -> None:
        self._path, self._unstated_fps, self.notes = path, unstated_fps, []
        with self._opened(threads=1) as decoder:
            stream, kind = decoder.stream, decoder.stream.container.format.name
            first = next(filter(None, (coded.decode() for coded in decoder)), None)
            rate = stream.guessed_rate if kind == "avi" or _RAW.fullmatch(kind) else stream.average_rate
            self.fps = float(rate or stream.guessed_rate or unstated_fps)
            if first is None or kind in _TEXT:
                raise self._refusal()
            try:
                decoder.to_bgr(first, 16, 16)
            except av.FFmpegError:
                raise InputError(f"{path} has colours that cannot be converted: encode it again as BT.709") from None
            if (lost_s := (first.time or 0) - _start_s(stream)) > _SLACK_FRAMES / self.fps and kind != "avi":
                self._note(f"{path} begins between two key frames: its first {lost_s:.1f} s cannot be read.")
            if _RAW.fullmatch(kind) and not stream.codec_context.framerate:
                self._rate_note(f"{path} states no frame rate, so its frames were")
            # On several threads FFmpeg can lose its mark on a spoilt frame, the only sign that a raw stream is cut.
            self._threads = 1 if _RAW.fullmatch(kind) else 0
            self._claimed_s = claimed_s(stream)
            counted = stream.frames if kind != "avi" else 0  # an AVI also counts empty frames
            self.length = counted or round(self._claimed_s * self.fps) or None
            self._is_torn = is_torn(path, kind)
            self._size, self._turn = (first.width, first.height), _turn_of(first)
            self._square_size = decoder.square_size(first)
        across, down = self._square_size[0] / first.width, self._square_size[1] / first.height
        self.stretch = (down, across) if self._turn[0] else (across, down)

    def shots(self) -> Iterator[Shot]:
        number, period_s, zero_s, pause_s = 0, 1 / self.fps, None, 0.0
        time_s = -period_s
        with self._opened(self._threads) as decoder:
            for stamp_s, decode in decoder:
                if stamp_s is not None and (zero_s is None or stamp_s - zero_s < time_s - _RESTART_S):
                    zero_s = stamp_s - (time_s + period_s)
                earlier_s, stated_s = time_s, -math.inf if stamp_s is None or zero_s is None else stamp_s - zero_s
                time_s = round(stated_s if stated_s > time_s else time_s + period_s, 9)
                pause_s = max(pause_s, time_s - earlier_s)
                # Frames that damage has taken keep their numbers.
                number += max(round((time_s - earlier_s) * self.fps), 1) if decoder.flaws else 1
                yield Shot(number, time_s, partial(self._pixels, decoder, decode))
            self._judge(decoder, time_s + period_s, pause_s)

    def _pixels(self, decoder: Decoder, decode: Callable[[], av.VideoFrame | None]) -> Image | None:
        if (frame := decode()) is None:
            return None
        if (frame.width, frame.height) != self._size:
            self._note("{} changes size: all frames were scaled to {} x {}.".format(self._path, *self._size))
        stored, (transposed, flip) = decoder.to_bgr(frame, *self._square_size).to_ndarray(), self._turn
        image = cv2.transpose(stored) if transposed else stored
        return np.ascontiguousarray(image if flip is None else cv2.flip(image, flip), np.uint8)

    def _judge(self, decoder: Decoder, read_s: float, pause_s: float) -> None:
        if decoder.end_s < self._claimed_s - _SLACK_FRAMES / self.fps:
            self._note(f"{self._path} is cut off: {read_s:.1f} s of its {self._claimed_s:.1f} s could be read.")
        elif self._is_torn:
            self._note(f"{self._path} is cut off: {read_s:.1f} s could be read.")
        elif decoder.flaws:
            self._note(f"{self._path} is damaged or cut off: of the {read_s:.1f} s read, frames are spoilt or missing.")
        elif pause_s > max(_PAUSE_S, _PAUSE_FRAMES / self.fps):
            self._note(f"{self._path} has no frames for up to {pause_s:.1f} s: it was paused, or is damaged.")

    @contextmanager
    def _opened(self, threads: int) -> Iterator[Decoder]:
        try:
            container = self._container()
        except OSError as error:
            raise InputError(f"{self._path} cannot be read ({error.strerror}): check its permissions") from None
        except av.FFmpegError:
            raise self._refusal() from None
        with container:
            stream = container.streams.best("video")
            if not stream or stream.codec_context is None or stream.disposition & Disposition.attached_pic:
                raise self._refusal()
            yield Decoder(container, threads)

    def _container(self, kind: str | None = None) -> InputContainer:
        with warnings.catch_warnings(action="ignore", category=av.UnusedOptionWarning):  # only a raw stream heeds it
            container = av.open(self._path, format=kind, container_options={"framerate": str(self._unstated_fps)})
        if container.format.name == "mpjpeg":  # a saved HTTP stream, for which FFmpeg would make up 25 frames a second
            container.close()
            return self._container("mjpeg")
        return container

    def _refusal(self) -> InputError:
        if lacks_index(self._path):
            return InputError(
                f"{self._path} was cut off before its index (the moov box) was written, and no frame can be found "
                "without one: rebuild it with untrunc, and record to .mkv or .ts, which survive a power cut"
            )
        return InputError(
            f"{self._path} is not a video that can be read: give a video file, a folder of images, "
            "or a .csv of trajectories"
        )


def _start_s(stream: av.VideoStream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _turn_of(frame: av.VideoFrame) -> tuple[bool, int | None]:
    """The display matrix as whether to transpose, and then a code for `cv2.flip`, if any."""
    if (matrix := frame.side_data.get(Type.DISPLAYMATRIX)) is None:
        return False, None
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()  # x' = a x + c y, and y' = b x + d y
    transposed = abs(b) > abs(a)
    mirrored = (c < 0, b < 0) if transposed else (a < 0, d < 0)
    return transposed, {(True, False): 1, (False, True): 0, (True, True): -1}.get(mirrored)
