"""Finds the reader for a source of pictures. The readers come from `hardware`, through entry points."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from actors.arrays import Image
from actors.errors import InputError
from twin.plugins import registered


class Picture(NamedTuple):
    number: int
    time_s: float
    image: Image


class Footage(Protocol):
    """Recorded pictures. `length` is the number of frames that the file claims, if it claims any."""

    fps: float
    length: int | None
    notes: list[str]

    def pictures(self, step: int) -> Iterator[Picture]:
        """Frames 1, 1 + step, 1 + 2 step and so on."""


class Stream(Protocol):
    """A live camera. `name` is its address without anything that could be a password."""

    name: str

    def read(self) -> tuple[int, Image] | None:
        """Blocks, for a bounded time, until the next frame and its number. `None` if the camera gives none."""

    def close(self) -> None: ...


def open_footage(path: Path, folder_fps: float) -> Footage:
    footage: Footage = registered("footage")["file"].load()(path, folder_fps)
    return footage


def open_stream(source: str) -> Stream | None:
    """`None` if the source is no address of a live camera."""
    if url := re.match(r"(\w+)://", source):
        scheme = url[1].lower()
    elif re.fullmatch(r"/dev/video\d+|/dev/v4l/.+", source) or (source.isdecimal() and not Path(source).exists()):
        scheme = "usb"
    else:
        return None
    if scheme not in (cameras := registered("cameras")):
        raise InputError(f"{scheme}:// is no kind of camera: use {', '.join(f'{name}://' for name in sorted(cameras))}")
    stream: Stream = cameras[scheme].load()(source)
    return stream
