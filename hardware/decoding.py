"""Decodes a video with PyAV, be it a file or a camera's stream. It needs neither NumPy nor OpenCV."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

_MOST_ASPECT = 4  # H.264's table ends at 32:11, so anything beyond this is a mistake in the file


class Coded(NamedTuple):
    """A frame, with the time that its container gives it. `decode` gives `None` for one that is beyond repair."""

    stamp_s: float | None
    decode: Callable[[], av.VideoFrame | None]


class Decoder:
    """Goes on past damage, and counts it. With 0 `threads`, FFmpeg chooses.

    `end_s` is where the frames that have been read end, by the container's times.
    """

    def __init__(self, container: InputContainer, threads: int) -> None:
        self._container, self._converter = container, VideoReformatter()
        self.stream = stream = cast("av.VideoStream", container.streams.best("video"))
        codec = stream.codec_context
        codec.thread_type, codec.thread_count = "AUTO", threads
        self._stands_alone = codec.name == "mjpeg"
        if self._stands_alone:  # otherwise FFmpeg hides a JPEG's damage without a word
            codec.options = {"err_detect": "explode"}
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.flaws, self.end_s = 0, 0.0

    def __iter__(self) -> Iterator[Coded]:
        """A JPEG needs no other frame, so it is decoded only if it is asked for."""
        only_decoding_times = self._container.format.name == "avi"  # from which FFmpeg guesses the others badly
        for packet in self._packets():
            if self._stands_alone and packet:
                yield Coded(self._seconds(packet.pts), partial(self._only_frame, packet))
            elif not self._stands_alone:
                for frame in self._decode(packet):
                    yield Coded(self._seconds(frame.dts if only_decoding_times else frame.pts), partial(_itself, frame))

    def square_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Its width and height in square pixels. One side grows, so that nothing is lost."""
        aspect = self._pixel_aspect if 1 / _MOST_ASPECT <= self._pixel_aspect <= _MOST_ASPECT else 1
        return round(frame.width * max(aspect, 1)), round(frame.height / min(aspect, 1))

    def to_bgr(self, frame: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
        """Scaled in the same pass, which costs less than converting a large picture first."""
        method = "AREA" if width < frame.width else "BILINEAR"
        return self._converter.reformat(frame, width, height, "bgr24", interpolation=method, threads=1)

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """The last is `None`, which makes the decoder give up the frames that it holds."""
        try:
            for packet in self._container.demux(self.stream):
                if packet.size:
                    self.end_s = max(self.end_s, self._seconds((packet.pts or 0) + (packet.duration or 0)) or 0)
                    self.flaws += packet.is_corrupt
                    yield packet
        except av.FFmpegError:
            self.flaws += 1
        yield None

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        with suppress(av.FFmpegError):
            frames = self.stream.decode(packet)
            self.flaws += sum(frame.is_corrupt for frame in frames)
            return frames
        self.flaws += 1
        return []

    def _only_frame(self, packet: "av.Packet[Any]") -> av.VideoFrame | None:
        """The strict decoder gives nothing of a damaged JPEG, so what is left of that comes from a lenient one."""
        with suppress(av.FFmpegError):
            return next(iter(self._decode(packet) or av.CodecContext.create("mjpeg", "r").decode(packet)), None)
        return None

    def _seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None or not (time_base := self.stream.time_base) else float(ticks * time_base)


def _itself(frame: av.VideoFrame) -> av.VideoFrame:
    return frame
