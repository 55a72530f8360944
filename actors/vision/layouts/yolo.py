"""YOLOX, and Ultralytics' YOLOv8 and 11."""

from functools import lru_cache

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.vision.layouts.grid import LOWEST_SCORE, corner_boxes, padded, padded_size, scaled_size
from actors.vision.model_file import Graph

YOLO_STRIDES = (8, 16, 32)
YOLO_PADDING = (114, 114, 114)  # the grey that both YOLO families are trained with
YOLO_SIDE = 640  # their usual size, for graphs that take any


class _Letterboxed:
    """Planes of floats in, with the picture in the top left corner."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._fixed = (graph.input_shape[3], graph.input_shape[2])

    def scale_for(self, width: int, height: int) -> float:
        return min((self._fixed[0] or YOLO_SIDE) / width, (self._fixed[1] or YOLO_SIDE) / height)

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]:
        least = padded_size(*scaled_size(width, height, self.scale_for(width, height)))
        return self._fixed[0] or least[0], self._fixed[1] or least[1]

    def _letterbox(self, image: Image) -> tuple[Image, float]:
        height, width = image.shape[:2]
        scale = self.scale_for(width, height)
        small = cv2.resize(image, None, fx=max(scale, 1 / width), fy=max(scale, 1 / height))
        return padded(small, self.input_size(width, height, None), YOLO_PADDING), scale

    def _probe(self) -> tuple[Boxes, int]:
        """The only output's table for a blank picture (empty if there is none), and the number of grid cells."""
        width, height = self.input_size(YOLO_SIDE, YOLO_SIDE, None)
        outputs = self._graph.probe(np.zeros((1, 3, height, width), np.float32))
        table = outputs[0][0] if len(outputs) == 1 and np.ndim(outputs[0]) == 3 else np.zeros((0, 0), np.float32)
        return table, len(_yolo_grid(width, height))


class Yolox(_Letterboxed):
    """BGR of 0 to 255 in. For each cell: offset and log size in strides, objectness, and a score for each class."""

    family = "yolox"

    def fits(self) -> bool:
        table, cells = self._probe()
        # Other families give the same shape, but with centres in pixels, which run across the whole input.
        return len(table) == cells and table.shape[1] >= 6 and bool(np.median(table[:, :2]) < YOLO_STRIDES[0])

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        boxed, scale = self._letterbox(image)
        table = self._graph.run(cv2.dnn.blobFromImage(boxed))[0][0]
        scores = table[:, 4] * table[:, 5]
        kept = scores > LOWEST_SCORE
        table, grid = table[kept], _yolo_grid(boxed.shape[1], boxed.shape[0])[kept]
        boxes = np.hstack([table[:, :2] + grid[:, :2], np.exp(table[:, 2:4])]) * grid[:, 2:]
        return corner_boxes(boxes, scores[kept], 1 / scale, 1 / scale)


class Ultralytics(_Letterboxed):
    """RGB of 0 to 1 in. A column for each cell: centre and size in pixels, and a score for each class (YOLOv8, 11)."""

    family = "ultralytics"

    def fits(self) -> bool:
        table, cells = self._probe()
        return len(table) >= 5 and table.shape[1] == cells

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        boxed, scale = self._letterbox(image)
        table = self._graph.run(cv2.dnn.blobFromImage(boxed, 1 / 255, swapRB=True))[0][0]
        table = table[:5, table[4] > LOWEST_SCORE].T
        return corner_boxes(table[:, :4], table[:, 4], 1 / scale, 1 / scale)


@lru_cache(maxsize=8)
def _yolo_grid(width: int, height: int) -> Boxes:
    """The column, row and stride of each cell, in the order of the output."""
    cells = [(x, y, s) for s in YOLO_STRIDES for y in range(height // s) for x in range(width // s)]
    return np.array(cells, np.float32)
