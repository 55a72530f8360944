"""A second, magnified look at movement too small for the detector's pass over the whole frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.geometry import Box
from actors.vision.detector import OnnxDetector

CONFIDENT = 0.45  # the score that separates people from clutter

_SMALL_PX = 30  # in the network's input: below this height the detector starts to miss people
_WINDOW_PX = 56  # likewise: the side of the square that is magnified
_MAGNIFICATION = 2
_MOST_LOOKS = 2  # in one frame, which adds about a quarter to the detector's time


def worth_a_look(candidates: Sequence[Box], found: Boxes, scale: float, turn: int) -> tuple[Box, ...]:
    """The small candidates that no confident box explains. When there are too many, they take turns."""
    explained = [tuple(row) for row in found[found[:, 4] >= CONFIDENT, :4].tolist()]
    chosen: list[Box] = []
    for box in candidates:
        small = max(box[2] - box[0], box[3] - box[1]) * scale < _SMALL_PX
        if small and not any(_touch(box, other) for other in (*explained, *chosen)):
            chosen.append(box)
    first = turn * _MOST_LOOKS % len(chosen) if len(chosen) > _MOST_LOOKS else 0
    return tuple((chosen[first:] + chosen[:first])[:_MOST_LOOKS])


def look_closer(detector: OnnxDetector, image: Image, regions: Sequence[Box], found: Boxes) -> tuple[Boxes, int]:
    """`found` with the small people in these regions added, and how many pixels the network was given."""
    height, width = image.shape[:2]
    scale = detector.scale_for(width, height)
    side = min(round(_WINDOW_PX / scale), width, height)
    parts = [found]
    for x1, y1, x2, y2 in regions:
        left = min(max(round((x1 + x2 - side) / 2), 0), width - side)
        top = min(max(round((y1 + y2 - side) / 2), 0), height - side)
        boxes = detector.detect(image[top : top + side, left : left + side], scale=scale * _MAGNIFICATION)
        # What the window cuts is part of something larger, which the whole frame shows better.
        whole = (boxes[:, :2] > 1).all(axis=1) & (boxes[:, 2:4] < side - 1).all(axis=1)
        parts.append(boxes[whole] + np.array([left, top, left, top, 0], np.float32))
    boxes = np.concatenate(parts)
    corner_and_size = np.hstack([boxes[:, :2], boxes[:, 2:4] - boxes[:, :2]])
    kept = np.array(cv2.dnn.NMSBoxes(corner_and_size.tolist(), boxes[:, 4].tolist(), 0, 0.5), int)
    return boxes[kept], len(regions) * detector.input_pixels(side, side, scale * _MAGNIFICATION)


def _touch(a: Sequence[float], b: Sequence[float]) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
