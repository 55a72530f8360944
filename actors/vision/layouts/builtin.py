"""The detector that ships in the package."""

import math
from functools import lru_cache

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.vision.layouts.grid import COARSEST_STRIDE, LOWEST_SCORE, corner_boxes, padded, padded_size, scaled_size
from actors.vision.model_file import Graph

BUILTIN_PIXELS = 512 * 288  # measured: the most that leaves a margin under half of YOLOX-Nano's time
BUILTIN_STRIDES = {"stride8": 8, "stride16": 16}


class Builtin:
    """BGRA bytes of any size in. For each cell: the centre's offset and log size in strides, and a logit."""

    family = "builtin"

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def scale_for(self, width: int, height: int) -> float:
        return _scale_within_budget(width, height)

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]:
        return padded_size(*scaled_size(width, height, scale or self.scale_for(width, height)))

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        height, width = image.shape[:2]
        size = scaled_size(width, height, scale or self.scale_for(width, height))
        levels = []
        for level, stride in zip(self._graph.run(builtin_input(image, size)), BUILTIN_STRIDES.values(), strict=True):
            rows, columns = np.nonzero(level[0, :, :, 4] > math.log(LOWEST_SCORE / (1 - LOWEST_SCORE)))
            cells = level[0, rows, columns]
            cells[:, 0] += columns + 0.5
            cells[:, 1] += rows + 0.5
            cells[:, 2:4] = np.exp(cells[:, 2:4])
            cells[:, :4] *= stride
            levels.append(cells)
        cells = np.concatenate(levels)
        return corner_boxes(cells[:, :4], 1 / (1 + np.exp(-cells[:, 4])), width / size[0], height / size[1])


def builtin_input(image: Image, size: tuple[int, int]) -> Image:
    """Resized and padded. A fourth channel, which the network ignores, lets onnxruntime use a faster kernel."""
    small = cv2.cvtColor(cv2.resize(image, size), cv2.COLOR_BGR2BGRA)
    return padded(small, padded_size(*size), (0, 0, 0))[None]


@lru_cache(maxsize=64)
def _scale_within_budget(width: int, height: int) -> float:
    """The largest scale at which the picture, padding included, has at most BUILTIN_PIXELS."""
    blocks = BUILTIN_PIXELS // COARSEST_STRIDE**2
    return COARSEST_STRIDE * max(min(across / width, blocks // across / height) for across in range(1, blocks + 1))
