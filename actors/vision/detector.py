"""Finds people in a picture, with the built-in network or another ONNX file."""

from typing import Protocol

import cv2
import numpy as np

from actors.arrays import Boxes, Image
from actors.vision.layouts import Layout, recognise
from actors.vision.model_file import BUILTIN, Graph, find_model

# Chosen on held-out training pictures, where voting adds two points of AP at IoU 0.75.
VOTER_OVERLAP = 0.65
VOTER_SCORE = 0.25


class Detector(Protocol):
    """Anything that finds people."""

    def detect(self, image: Image) -> Boxes:
        """Rows of x1, y1, x2, y2, score in the image's pixels, best first, with scores from 0.05."""


class OnnxDetector:
    """A network in one of the known layouts, followed by non-maximum suppression."""

    def __init__(self, layout: Layout, nms_overlap: float) -> None:
        self._layout = layout
        self._nms_overlap = nms_overlap

    @property
    def family(self) -> str:
        """One of "builtin", "ssd", "yolox" and "ultralytics"."""
        return self._layout.family

    def scale_for(self, width: int, height: int) -> float:
        """The factor by which a whole frame of this size is resized for the network."""
        return self._layout.scale_for(width, height)

    def input_pixels(self, width: int, height: int, scale: float | None = None) -> int:
        """How many pixels the network works through for a picture of this size, padding included."""
        across, down = self._layout.input_size(width, height, scale)
        return across * down

    def detect(self, image: Image, scale: float | None = None) -> Boxes:
        """Rows of x1, y1, x2, y2, score, best first. A box may reach a little beyond the image.

        `scale` resizes the image by that factor instead of as a whole frame. Only the built-in network heeds it.
        """
        if image.size == 0:
            return np.zeros((0, 5), np.float32)
        candidates = self._layout.candidates(image, scale)
        kept = suppress(candidates, self._nms_overlap)
        return vote(kept, candidates) if self.family == "builtin" else kept  # others run as published


def suppress(boxes: Boxes, most_overlap: float) -> Boxes:
    """Best first, without those whose intersection over union with a better one exceeds `most_overlap`."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:4] - boxes[:, :2]])
    kept = cv2.dnn.NMSBoxes(rectangles.tolist(), boxes[:, 4].tolist(), 0, most_overlap)
    return boxes.take(np.array(kept, int), axis=0)


def vote(kept: Boxes, candidates: Boxes) -> Boxes:
    """Moves each confident box to the mean of the candidates that agree with it, weighted by their squared scores."""
    confident, voters = kept[:, 4] > VOTER_SCORE, candidates[candidates[:, 4] > VOTER_SCORE]
    x1, y1, x2, y2 = kept[confident, :4].T[..., None]
    left, top, right, bottom, scores = voters.T
    across, down = np.minimum(x2, right) - np.maximum(x1, left), np.minimum(y2, bottom) - np.maximum(y1, top)
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    union = (x2 - x1) * (y2 - y1) + (right - left) * (bottom - top) - shared
    weights = (shared >= VOTER_OVERLAP * union) * scores**2
    voted = kept.copy()
    voted[confident, :4] = weights @ voters[:, :4] / weights.sum(axis=1, keepdims=True)
    return voted


def load_detector(model: str = BUILTIN, *, nms_overlap: float = 0.5, threads: int = 1) -> OnnxDetector:
    """Opens "builtin", the path of an ONNX file, or "owner/repo" or "owner/repo/file.onnx" on huggingface.co."""
    return OnnxDetector(recognise(Graph(find_model(model, "person.onnx"), threads)), nms_overlap)
