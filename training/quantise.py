"""Turns a network into an int8 ONNX file that takes BGRA bytes, as OpenCV lays them out."""

import logging
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn
from torch.nn import functional

from training.rounding import round_weights

OPSET = 17
INPUT = "bgra"


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, samples: Iterable[np.ndarray]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        sample = next(self._samples, None)
        return None if sample is None else {INPUT: sample.transpose(0, 3, 1, 2).astype(np.float32)}


def export_int8(
    network: nn.Module, samples: list[np.ndarray], outputs: list[str], path: Path, *, any_size: bool
) -> None:
    """`samples` are 1 x H x W x 4 inputs, which guide the rounding and set the range of every activation."""
    round_weights(network, torch.from_numpy(np.vstack(samples)[..., :3]).permute(0, 3, 1, 2).float())
    first = next(layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    first.weight = nn.Parameter(functional.pad(first.weight, (0, 0, 0, 0, 0, 1)))
    height, width = samples[0].shape[1:3]
    axes = {INPUT: {2: "height", 3: "width"}} | {name: {1: f"{name}_rows", 2: f"{name}_columns"} for name in outputs}
    logging.getLogger().setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        floats, integers = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 4, height, width),),
            floats,
            input_names=[INPUT],
            output_names=outputs,
            dynamic_axes=axes if any_size else None,
            opset_version=OPSET,
            dynamo=False,
        )
        quantization.quantize_static(
            floats,
            integers,
            _Samples(samples),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize", "MaxPool"],
            nodes_to_exclude=_after_last_convolutions(onnx.load(floats).graph),
            per_channel=True,
            reduce_range=True,  # 7-bit weights: with 8, sums saturate on x86 processors that lack VNNI
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={
                "CalibMovingAverage": True,  # the mean of each sample's extremes, so that no outlier sets a range
                "TensorQuantOverrides": {INPUT: [{"rmin": np.float32(0), "rmax": np.float32(255)}]},
            },
        )
        model = onnx.load(integers)
    _take_bytes(model.graph)
    del model.metadata_props[:], model.graph.value_info[:]
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _after_last_convolutions(graph: onnx.GraphProto) -> list[str]:
    """Linear layers stay in float: 256 levels are too few for a box's size."""
    products = {node.output[0] for node in graph.node if node.op_type == "MatMul"}
    return [node.name for node in graph.node if products.intersection(node.input)]


def _take_bytes(graph: onnx.GraphProto) -> None:
    """Pixels are already integers of step 1, so their quantiser becomes a transpose, which onnxruntime cancels."""
    node = next(node for node in graph.node if INPUT in node.input)
    node.CopyFrom(onnx.helper.make_node("Transpose", [INPUT], node.output, "to_planes", perm=[0, 3, 1, 2]))
    height, width = (size.dim_param or size.dim_value for size in graph.input[0].type.tensor_type.shape.dim[2:])
    graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info(INPUT, onnx.TensorProto.UINT8, [1, height, width, 4]))
