"""A folder of images, or a single one."""

import configparser
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mode

import cv2
import numpy as np

from actors.arrays import Image
from actors.errors import InputError
from hardware.footage import IMAGE_SUFFIXES
from hardware.footage.recorded import Recorded, Shot

_VOTERS = 5  # so many of the first images decide the frames' size, so that a stray cover picture does not
_MOST_NAMED = 5


class Images(Recorded):
    """In natural order, so that 2.jpg comes before 10.jpg. A MOTChallenge seqinfo.ini gives the frame rate."""

    def __init__(self, place: Path, fps: float) -> None:
        self._place, self._depth_bits, self._left_out, self.notes = place, 8, set[Path](), []
        paths = _listed(place) if place.is_dir() else [place]
        readable = ((path, image.shape[:2]) for path in paths if (image := _decode(path)) is not None)
        if not (sizes := dict(islice(readable, _VOTERS))):
            inner = place / "img1"  # where MOTChallenge keeps a sequence's
            cure = inner if inner.is_dir() else "a video, or a folder of JPEG or PNG files"
            raise InputError(f"{place} holds no image that can be read: give {cure}")
        self._height, self._width = size = mode(sizes.values())
        for path, its_size in sizes.items():
            if its_size == size:
                break
            paths.remove(path)  # it takes up no frame's number
            self._leave_out(path, "is not the size of the other images")
        self._paths, self.length = paths, len(paths)
        stated_fps = _stated_fps(place.absolute().parent / "seqinfo.ini")
        self.fps = stated_fps or fps
        if not stated_fps and len(paths) > 1:
            self._rate_note("The images were")

    def shots(self) -> Iterator[Shot]:
        for index, path in enumerate(self._paths):
            yield Shot(index + 1, index / self.fps, partial(self._read, path))

    def _read(self, path: Path) -> Image | None:
        if (image := _decode(path)) is None:
            self._leave_out(path, "is no readable image")
            return None
        if image.dtype != np.uint8:  # many cameras fill only 10 or 12 of the 16 bits
            self._depth_bits = max(self._depth_bits, int(image.max()).bit_length())
            image = (image >> self._depth_bits - 8).astype(np.uint8)
        if image.shape[:2] == (self._height, self._width):
            return image
        if not math.isclose(image.shape[1] / image.shape[0], self._width / self._height, rel_tol=0.02):
            self._leave_out(path, "is not the shape of the other images")
            return None
        self._note(f"{self._place} has images of several sizes: all were scaled to {self._width} x {self._height}.")
        return np.asarray(cv2.resize(image, (self._width, self._height), interpolation=cv2.INTER_AREA))

    def _leave_out(self, path: Path, why: str) -> None:
        if len(self._left_out) < _MOST_NAMED:
            self._left_out.add(path)
            self._note(f"{path} {why}, and was left out.")
        elif path not in self._left_out:
            self._note(f"More images of {self._place} were left out.")


def _listed(folder: Path) -> list[Path]:
    try:
        named = [path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."]
    except OSError as error:
        raise InputError(f"{folder} cannot be read ({error.strerror}): check its permissions") from None
    return sorted(filter(Path.is_file, named), key=lambda path: (_natural_order(path.stem), path.name))


def _decode(path: Path) -> Image | None:
    """Upright, by its EXIF data, in 8 or 16 bits, and without its alpha."""
    with suppress(OSError, cv2.error):
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if image is not None and image.dtype.kind == "u":
            return np.asarray(image)
    return None


def _natural_order(name: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())]


def _stated_fps(path: Path) -> float | None:
    info = configparser.ConfigParser()
    try:
        info.read(path, "utf-8-sig")
        fps = info.getfloat("Sequence", "frameRate", fallback=None)
    except (configparser.Error, ValueError):
        fps = math.nan
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"{path} has no usable frameRate under [Sequence]: correct it, or remove the file")
    return fps
