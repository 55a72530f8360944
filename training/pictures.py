"""Reads the pictures of a data set."""

from pathlib import Path

import cv2
import numpy as np

from actors.arrays import Image


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> Image:
    if (image := cv2.imread(str(path), flags)) is None:
        raise SystemExit(f"{path} is missing, or is no picture")
    return np.asarray(image, np.uint8)
