"""Replaces the exported detector's Resize nodes, which onnxruntime runs byte by byte. The outputs stay the same."""

import numpy as np
import onnx
from onnx.helper import make_graph, make_node

_TO_PIXELS, _TO_PLANES = [0, 2, 3, 1], [0, 3, 1, 2]  # onnxruntime cancels these against its own
_FACTORS = "doubling_factors"


def double_by_copying(model: onnx.ModelProto) -> None:
    graph = model.graph
    scales = {node.input[2] for node in graph.node if node.op_type == "Resize"}
    kept = (node for node in graph.node if scales.isdisjoint(node.output))
    nodes = [step for node in kept for step in (_copies(node) if node.op_type == "Resize" else [node])]
    factors = onnx.numpy_helper.from_array(np.array([1, 2, 2, 1], np.int64), _FACTORS)
    graph.CopyFrom(make_graph(nodes, graph.name, graph.input, graph.output, [*graph.initializer, factors]))
    onnx.checker.check_model(model)


def _copies(resize: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Each pixel twice, and then each row twice."""
    pixels, wide, tall, shape, new_shape, doubled = (f"{resize.name}/{step}" for step in range(6))
    return [
        make_node("Transpose", resize.input[:1], [pixels], perm=_TO_PIXELS),
        make_node("Concat", [pixels, pixels], [wide], axis=3),
        make_node("Concat", [wide, wide], [tall], axis=2),
        make_node("Shape", [pixels], [shape]),
        make_node("Mul", [shape, _FACTORS], [new_shape]),
        make_node("Reshape", [tall, new_shape], [doubled]),
        make_node("Transpose", [doubled], resize.output, perm=_TO_PLANES),
    ]
