"""Describes what a person looks like, so that the tracker can tell people apart."""

import cv2
import numpy as np

from actors.arrays import Boxes, Descriptors, Image
from actors.errors import InputError
from actors.vision.model_file import BUILTIN, Graph, find_model

# What re-identification networks from torchreid and FastReID expect: RGB, standardised as for ImageNet.
IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)
USUAL_WIDTH, USUAL_HEIGHT = 128, 256


class Encoder:
    """A network from crops to descriptors: the built-in kind (BGRA bytes) or the usual kind (planes of floats)."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._takes_bytes = graph.input_type == "uint8"
        outputs = []
        if len(graph.input_shape) == 4:
            height, width = graph.input_shape[1:3] if self._takes_bytes else graph.input_shape[2:]
            self._size = (width or USUAL_WIDTH, height or USUAL_HEIGHT)
            outputs = graph.probe(self._tensor(np.zeros((*self._size[::-1], 3), np.uint8)))
        if len(outputs) != 1 or np.ndim(outputs[0]) < 2 or outputs[0][0].size != outputs[0].shape[1]:
            raise InputError(
                f"{graph.path} is not an appearance encoder: {graph.describe()}. "
                f'Use "{BUILTIN}", or an ONNX file that turns N x 3 x height x width floats into N descriptors.'
            )
        self.length: int = outputs[0].shape[1]
        """The numbers in one descriptor."""

    @property
    def input_pixels(self) -> int:
        """How many pixels the network works through for each person."""
        return self._size[0] * self._size[1]

    def encode(self, image: Image, boxes: Boxes) -> Descriptors:
        """One row of unit length for each box. Each is run alone, so that it does not depend on the others."""
        rows = np.empty((len(boxes), self.length), np.float32)
        for row, box in zip(rows, boxes, strict=True):
            row[:] = self._graph.run(self._tensor(crop(image, box, self._size)))[0][0].ravel()
        rows[~rows.any(axis=1)] = 1  # a row of zeros has no direction
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _tensor(self, pixels: Image) -> cv2.typing.MatLike:
        if self._takes_bytes:
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)[None]
        planes = ((pixels[..., ::-1] - IMAGENET_MEAN) / IMAGENET_DEVIATION).transpose(2, 0, 1)
        return np.repeat(planes[None], self._graph.input_shape[0] or 1, axis=0)  # some exports fix the batch size


def crop(image: Image, box: Boxes, size: tuple[int, int]) -> Image:
    """The part of the box that lies in the image, and at least its nearest pixel, resized to `size`."""
    height, width = image.shape[:2]
    x1, y1, x2, y2 = np.nan_to_num(box[:4]).clip(0, (width - 1, height - 1, width, height)).round().astype(int)
    part = image[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)]
    # Halving averages exactly, as area resampling would, at a fraction of its cost.
    if len(part) > 1.5 * size[1]:
        part = np.asarray(cv2.resize(part, (2 * size[0], 2 * size[1])), np.uint8)
    return np.asarray(cv2.resize(part, size), np.uint8)


def load_encoder(model: str = BUILTIN, *, threads: int = 1) -> Encoder:
    """Opens "builtin", the path of an ONNX file, or "owner/repo" or "owner/repo/file.onnx" on huggingface.co."""
    return Encoder(Graph(find_model(model, "appearance.onnx"), threads))
