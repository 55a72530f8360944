"""What has changed in the picture since the detector last looked at it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Image
from actors.geometry import Box

_CELLS = 160 * 90  # a person 16 px tall in 640 x 360 still fills four of them
_LEAST_CHANGE = 9  # grey levels; assumed, above what video compression does to a cell
_NOISE_SHARE, _NOISE_MULTIPLE = 0.8, 3.6  # about five deviations of Gaussian noise, also with half the view black
_MOST_REGIONS = 24  # beyond this the whole picture is changing: rain, or a camera in motion
_JOIN = np.ones((3, 3), np.uint8)


def thumbnail(image: Image) -> NDArray[np.uint8]:
    """Each cell is the mean of 4 x 4 samples, which costs the same for any size of picture. Colour is kept,
    since a red coat on a green lawn can be one shade of grey."""
    height, width = image.shape[:2]
    shrink = (_CELLS / (height * width)) ** 0.5
    columns, rows = max(round(width * shrink), 1), max(round(height * shrink), 1)
    halved = cv2.resize(image, (2 * columns, 2 * rows), interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.resize(halved, (columns, rows), interpolation=cv2.INTER_AREA))


def changed_regions(before: NDArray[np.uint8], after: NDArray[np.uint8], width: int, height: int) -> tuple[Box, ...]:
    """Where two thumbnails differ, in the pixels of a picture of this size."""
    everything = ((0.0, 0.0, float(width), float(height)),)
    if before.shape != after.shape:
        return everything
    blue, green, red = cv2.split(cv2.absdiff(before, after))
    change = cv2.max(cv2.max(blue, green), red)
    # Noise is what most cells show. When it is large, so much has changed that nothing can be called still.
    sample = change[::4, ::4].ravel()
    noise = float(np.sort(sample, kind="stable")[int(_NOISE_SHARE * len(sample))])
    if noise > _LEAST_CHANGE:
        return everything
    moved = cv2.compare(change, np.array(max(_LEAST_CHANGE, noise * _NOISE_MULTIPLE), float), cv2.CMP_GT)
    if not cv2.countNonZero(moved):
        return ()
    outlines, _ = cv2.findContours(cv2.dilate(moved, _JOIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) > _MOST_REGIONS:
        return everything
    across, down = width / change.shape[1], height / change.shape[0]
    cells = (cv2.boundingRect(outline) for outline in outlines)
    return tuple((x * across, y * down, (x + w) * across, (y + h) * down) for x, y, w, h in cells)
