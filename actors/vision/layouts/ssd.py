"""SSD MobileNet, the paper's detector, in either of its exports."""

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.vision.layouts.grid import LOWEST_SCORE
from actors.vision.model_file import Graph

SSD_SIDE = 300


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
