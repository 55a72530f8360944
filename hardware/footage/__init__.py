"""Recorded pictures: a video file, or a folder of images."""

import re
from pathlib import Path

from actors.errors import InputError
from hardware.footage.recorded import Recorded

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def open_footage(path: Path, unstated_fps: float) -> Recorded:
    """`unstated_fps` is for pictures that come with no times. Only the library that this path needs is loaded."""
    if re.match(r"\w{2,}:/|.*[@?=]", path.as_posix()) and not path.exists():  # not echoed: it may hold a password
        raise InputError("that is no file or folder: a live camera's address is written as rtsp://host/path")
    if not path.exists():
        raise InputError(f"there is no file or folder {path}: check the path")
    if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        from hardware.footage.images import Images

        return Images(path, unstated_fps)
    from hardware.footage.video import VideoFile

    return VideoFile(path, unstated_fps)
