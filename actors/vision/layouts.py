"""How each family of detector takes a picture and gives boxes, and how to tell them apart from the graph alone."""

import math
from functools import lru_cache
from typing import Protocol

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.errors import InputError
from actors.vision.model_file import Graph

LOWEST_SCORE = 0.05
COARSEST_STRIDE = 32
BUILTIN_PIXELS = 512 * 288  # measured: the most that leaves a margin under half of YOLOX-Nano's time
BUILTIN_STRIDES = {"stride8": 8, "stride16": 16}
YOLO_STRIDES = (8, 16, 32)
YOLO_PADDING = (114, 114, 114)  # the grey that both YOLO families are trained with
YOLO_SIDE = 640  # their usual size, for graphs that take any
SSD_SIDE = 300


class Layout(Protocol):
    """One family's conventions. Only the built-in one heeds a `scale`; None means that of a whole frame."""

    family: str

    def scale_for(self, width: int, height: int) -> float: ...

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]: ...

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        """Every person's box above LOWEST_SCORE, in the image's pixels, duplicates included."""


class Builtin:
    """BGRA bytes of any size in. For each cell: the centre's offset and log size in strides, and a logit."""

    family = "builtin"

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def scale_for(self, width: int, height: int) -> float:
        return _scale_within_budget(width, height)

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]:
        return _padded_size(*_scaled_size(width, height, scale or self.scale_for(width, height)))

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        height, width = image.shape[:2]
        size = _scaled_size(width, height, scale or self.scale_for(width, height))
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
        return _corner_boxes(cells[:, :4], 1 / (1 + np.exp(-cells[:, 4])), width / size[0], height / size[1])


def builtin_input(image: Image, size: tuple[int, int]) -> Image:
    """Resized and padded. A fourth channel, which the network ignores, lets onnxruntime use a faster kernel."""
    small = cv2.cvtColor(cv2.resize(image, size), cv2.COLOR_BGR2BGRA)
    return _padded(small, _padded_size(*size), (0, 0, 0))[None]


class Ssd:
    """Stretched RGB bytes in. Boxes (y1, x1, y2, x2 as shares of the picture), classes and scores out."""

    family = "ssd"

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._size = (graph.input_shape[2] or SSD_SIDE, graph.input_shape[1] or SSD_SIDE)
        names = [name.split(":")[0] for name in graph.output_names]
        wanted = ("detection_boxes", "detection_classes", "detection_scores")
        # TensorFlow's Object Detection API names its outputs and counts classes from 1; TensorFlow Lite does neither.
        named = all(name in names for name in wanted)
        self._outputs = [names.index(name) for name in wanted] if named else [0, 1, 2]
        self._person = int(named)

    def fits(self) -> bool:
        outputs = self._graph.probe(np.zeros((1, *self._size[::-1], 3), np.uint8))
        if len(outputs) < 4:
            return False
        boxes, classes, scores = (outputs[i] for i in self._outputs)
        return scores.ndim == 2 and classes.shape == scores.shape and boxes.shape == (*scores.shape, 4)

    def scale_for(self, width: int, height: int) -> float:
        return self._size[1] / height  # of the two factors, the one that sets a person's height

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]:
        return self._size

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        outputs = self._graph.run(cv2.cvtColor(cv2.resize(image, self._size), cv2.COLOR_BGR2RGB)[None])
        boxes, classes, scores = (outputs[i][0] for i in self._outputs)
        rows = np.column_stack([boxes[:, [1, 0, 3, 2]] * np.tile(image.shape[1::-1], 2), scores])
        return np.asarray(rows[(classes == self._person) & (scores > LOWEST_SCORE)], np.float32)


class _Letterboxed:
    """Planes of floats in, with the picture in the top left corner."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._fixed = (graph.input_shape[3], graph.input_shape[2])

    def scale_for(self, width: int, height: int) -> float:
        return min((self._fixed[0] or YOLO_SIDE) / width, (self._fixed[1] or YOLO_SIDE) / height)

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]:
        least = _padded_size(*_scaled_size(width, height, self.scale_for(width, height)))
        return self._fixed[0] or least[0], self._fixed[1] or least[1]

    def _letterbox(self, image: Image) -> tuple[Image, float]:
        height, width = image.shape[:2]
        scale = self.scale_for(width, height)
        small = cv2.resize(image, None, fx=max(scale, 1 / width), fy=max(scale, 1 / height))
        return _padded(small, self.input_size(width, height, None), YOLO_PADDING), scale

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
        return _corner_boxes(boxes, scores[kept], 1 / scale, 1 / scale)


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
        return _corner_boxes(table[:, :4], table[:, 4], 1 / scale, 1 / scale)


def recognise(graph: Graph) -> Layout:
    """The layout that a graph follows."""
    shape = graph.input_shape
    if len(shape) == 4:
        if graph.output_names == list(BUILTIN_STRIDES) and shape[3] == 4:
            return Builtin(graph)
        for layout in (Ssd(graph),) if graph.input_type == "uint8" else (Yolox(graph), Ultralytics(graph)):
            if layout.fits():
                return layout
    raise InputError(
        f"{graph.path} is not a person detector in a known layout: {graph.describe()}. "
        'Use "builtin", or an ONNX export of SSD MobileNet, YOLOX or Ultralytics YOLOv8 or 11 (see docs/models.md).'
    )


@lru_cache(maxsize=64)
def _scale_within_budget(width: int, height: int) -> float:
    """The largest scale at which the picture, padding included, has at most BUILTIN_PIXELS."""
    blocks = BUILTIN_PIXELS // COARSEST_STRIDE**2
    return COARSEST_STRIDE * max(min(across / width, blocks // across / height) for across in range(1, blocks + 1))


@lru_cache(maxsize=8)
def _yolo_grid(width: int, height: int) -> Boxes:
    """The column, row and stride of each cell, in the order of the output."""
    cells = [(x, y, s) for s in YOLO_STRIDES for y in range(height // s) for x in range(width // s)]
    return np.array(cells, np.float32)


def _scaled_size(width: int, height: int, scale: float) -> tuple[int, int]:
    return max(1, round(width * scale)), max(1, round(height * scale))


def _padded_size(width: int, height: int) -> tuple[int, int]:
    return width + -width % COARSEST_STRIDE, height + -height % COARSEST_STRIDE


def _padded(image: cv2.typing.MatLike, size: tuple[int, int], colour: tuple[int, int, int]) -> Image:
    below, right = size[1] - image.shape[0], size[0] - image.shape[1]
    return np.asarray(cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=colour), np.uint8)


def _corner_boxes(centred: Boxes, scores: Boxes, x_factor: float, y_factor: float) -> Boxes:
    """Rows of centre and size in the network's pixels, as scored corners in the image's."""
    centres, halves = centred[:, :2], centred[:, 2:] / 2
    rows = np.column_stack([centres - halves, centres + halves, scores])
    return np.asarray(rows * (x_factor, y_factor, x_factor, y_factor, 1), np.float32)
