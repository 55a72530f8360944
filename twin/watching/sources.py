"""Finds the reader for a source of pictures. The readers come from `hardware`, through entry points."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from actors.arrays import Image
from actors.errors import InputError
from twin.plugins import registered

if TYPE_CHECKING:  # the capture process imports this module, and does without pydantic
    from twin.scenario.camera import Camera


class Picture(NamedTuple):
    number: int
    time_s: float
    image: Image


class Footage(Protocol):
    """Recorded pictures. `length` is the number of frames that the file claims, if it claims any."""

    fps: float
    length: int | None
    notes: list[str]
    stretch: tuple[float, float]
    """How many of the pictures' pixels, which are square, make one of the file's: across and down."""

    def pictures(self, step: int, first: int = 1) -> Iterator[Picture]:
        """Frames `first`, `first + step` and so on. The first of the file is 1."""


class Stream(Protocol):
    """A live camera. `name` is its address without anything that could be a password."""

    name: str
    cure: str
    """What to try, after a read that gave nothing. Once a file has ended, any remarks on it."""
    ended: bool
    """Whether it was a file, and is over."""

    def read(self) -> Picture | None:
        """Blocks, for a bounded time, until there is a new frame. Its time is when it came, by `time.monotonic`."""

    def close(self) -> None: ...


def open_footage(path: Path, unstated_fps: float) -> Footage:
    footage: Footage = registered("footage")["file"].load()(path, unstated_fps)
    return footage


def open_stream(source: str, node: "Camera | None" = None) -> Stream | None:
    """`None` if the source is no address of a live camera. With a node's settings, frames are no wider than theirs."""
    if url := re.match(r"(\w+)://", source):
        scheme = url[1].lower()
    elif re.fullmatch(r"/dev/video\d+|/dev/v4l/.+", source) or (source.isdecimal() and not Path(source).exists()):
        scheme = "usb"
    else:
        return None
    if scheme not in (cameras := registered("cameras")):
        raise InputError(f"{scheme}:// is no kind of camera: use {', '.join(f'{name}://' for name in sorted(cameras))}")
    stream: Stream = cameras[scheme].load()(source, node)
    return stream
