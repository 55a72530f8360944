"""Tells which of ImageNet's 1000 classes each window of a picture shows."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Image
from actors.errors import InputError
from actors.geometry import Box
from actors.objects.classifier_default import open_converted
from actors.objects.kinds import CLASS_COUNT
from actors.vision.appearance import IMAGENET_DEVIATION, IMAGENET_MEAN, crop
from actors.vision.model_file import Graph, find_model

DEFAULT = "default"
USUAL_SIDE_PX = 224

Scaling: TypeAlias = Literal["usual", "torch", "signed", "unit", "bytes", "caffe"]
"""How a network wants its pixels, which an ONNX file does not say.

"usual" is "bytes" for one that takes bytes, else "torch" with channels first and "signed" with channels last.
"""

# What each family subtracts from a pixel of 0 to 255, and then divides it by. Caffe's order is blue, green, red.
_SCALINGS = {
    "torch": (IMAGENET_MEAN, IMAGENET_DEVIATION),
    "signed": (127.5, 127.5),
    "unit": (0.0, 255.0),
    "bytes": (0.0, 1.0),
    "caffe": ((103.939, 116.779, 123.68), 1.0),
}
_INPUT_TYPES = {"float": np.float32, "float16": np.float16, "uint8": np.uint8}


class Classifier:
    """An ImageNet network: channels first or last, logits or probabilities, with or without a background class."""

    def __init__(self, graph: Graph, side_px: int = USUAL_SIDE_PX, scaling: Scaling = "usual") -> None:
        self._graph, self.path = graph, graph.path
        shape = graph.input_shape
        outputs = []
        if len(shape) == 4 and graph.input_type in _INPUT_TYPES:
            self._batch = shape[0] or 1  # some exports fix the batch size
            self._channels_last = shape[3] == 3
            height, width = shape[1:3] if self._channels_last else shape[2:]
            self._size = (width or side_px, height or side_px)
            if scaling == "usual":
                scaling = "bytes" if graph.input_type == "uint8" else "signed" if self._channels_last else "torch"
            self._takes_bgr = scaling == "caffe"
            self._mean, self._deviation = (np.array(part, np.float32).reshape(-1, 1, 1) for part in _SCALINGS[scaling])
            outputs = graph.probe(self._tensor(np.full((*self._size[::-1], 3), 128, np.uint8)))
        widths = [np.size(output) / self._batch for output in outputs]
        scores = [index for index, width in enumerate(widths) if width in (CLASS_COUNT, CLASS_COUNT + 1)]
        if not scores:
            raise InputError(
                f'{graph.path} is not an ImageNet classifier: {graph.describe()}. Use "{DEFAULT}", '
                "or an ONNX file that turns a colour picture into 1000 or 1001 scores."
            )
        self._output = scores[0]
        trial = self._scores(outputs)
        self._gives_bytes = outputs[self._output].dtype == np.uint8  # a quantised softmax, in 256ths
        self._gives_logits = not self._gives_bytes and (trial.min() < 0 or abs(trial.sum() - 1) > 0.02)

    @property
    def input_pixels(self) -> int:
        """How many pixels the network works through for each window."""
        return self._size[0] * self._size[1] * self._batch

    def classify(self, image: Image, windows: Sequence[Box]) -> NDArray[np.float32]:
        """One row of 1000 probabilities for each x1, y1, x2, y2. Only what lies in the image is looked at.

        Each window is run alone: it then stays in the processor's cache, and does not depend on the others.
        """
        rows = np.empty((len(windows), CLASS_COUNT), np.float32)
        for row, window in zip(rows, windows, strict=True):
            scores = self._scores(self._graph.run(self._tensor(crop(image, np.array(window, np.float32), self._size))))
            if self._gives_logits:  # SciPy's softmax takes 0.2 s to import.
                scores = np.exp(scores - scores.max())
                scores /= scores.sum()
            row[:] = scores[-CLASS_COUNT:]  # the background comes first
        if self._gives_bytes:
            rows /= 256
        return rows

    def _tensor(self, pixels: Image) -> NDArray[Any]:
        planes = np.array(cv2.split(pixels)[:: 1 if self._takes_bgr else -1], np.float32)
        planes -= self._mean
        planes /= self._deviation
        batch = [planes.transpose(1, 2, 0) if self._channels_last else planes] * self._batch
        return np.ascontiguousarray(batch, _INPUT_TYPES[self._graph.input_type])

    def _scores(self, outputs: list[NDArray[Any]]) -> NDArray[np.float32]:
        return np.asarray(outputs[self._output].reshape(self._batch, -1)[0], np.float32)


def load_classifier(
    model: str = DEFAULT, threads: int = 1, *, side_px: int = USUAL_SIDE_PX, scaling: Scaling = "usual"
) -> Classifier:
    """Opens "default", a copy of its safetensors file, an ONNX file, or "owner/repo[/file.onnx]" on huggingface.co.

    Windows are resized to `side_px` for a network that takes any size, as the default does.
    """
    path = None if model == DEFAULT else find_model(model, usual=DEFAULT)
    graph = Graph(path, threads) if path and path.suffix != ".safetensors" else open_converted(path, threads)
    return Classifier(graph, side_px, scaling)
