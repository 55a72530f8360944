"""How each family of detector takes a picture and gives boxes, and how to tell them apart from the graph alone."""

from typing import Protocol

from actors.arrays import Boxes, Image
from actors.errors import InputError
from actors.vision.layouts.builtin import BUILTIN_STRIDES, Builtin
from actors.vision.layouts.ssd import Ssd
from actors.vision.layouts.yolo import Ultralytics, Yolox
from actors.vision.model_file import Graph


class Layout(Protocol):
    """One family's conventions. Only the built-in one heeds a `scale`; None means that of a whole frame."""

    family: str

    def scale_for(self, width: int, height: int) -> float: ...

    def input_size(self, width: int, height: int, scale: float | None) -> tuple[int, int]: ...

    def candidates(self, image: Image, scale: float | None) -> Boxes:
        """Every person's box above LOWEST_SCORE, in the image's pixels, duplicates included."""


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
