"""From a picture to a network's grid of cells, and from cells back to boxes."""

import cv2
import numpy as np

from actors.arrays import Boxes, Image

LOWEST_SCORE = 0.05
COARSEST_STRIDE = 32


def scaled_size(width: int, height: int, scale: float) -> tuple[int, int]:
    return max(1, round(width * scale)), max(1, round(height * scale))


def padded_size(width: int, height: int) -> tuple[int, int]:
    return width + -width % COARSEST_STRIDE, height + -height % COARSEST_STRIDE


def padded(image: cv2.typing.MatLike, size: tuple[int, int], colour: tuple[int, int, int]) -> Image:
    below, right = size[1] - image.shape[0], size[0] - image.shape[1]
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=colour)
    return np.asarray(image, np.uint8)


def corner_boxes(centred: Boxes, scores: Boxes, x_factor: float, y_factor: float) -> Boxes:
    """Rows of centre and size in the network's pixels, as scored corners in the image's."""
    centres, halves = centred[:, :2], centred[:, 2:] / 2
    rows = np.column_stack([centres - halves, centres + halves, scores])
    return np.asarray(rows * (x_factor, y_factor, x_factor, y_factor, 1), np.float32)
