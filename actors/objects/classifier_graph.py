"""Turns timm's weights of MobileNetV3-Large (Howard et al., ICCV 2019) into an ONNX graph, without PyTorch."""

import runpy
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from actors.errors import InputError
from actors.extras import needing

with needing("objects"):
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    # The classes of ONNX's messages, without the package round them, whose tables of types take 0.8 s to import.
    _ONNX = runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")))

Weights: TypeAlias = NDArray[np.float32]

# Table 1 of the paper: the blocks of each stage, the stride of its first, and its activation.
STAGES = ((1, 1, "Relu"), (2, 2, "Relu"), (3, 2, "Relu"), (4, 2, "HardSwish"), (2, 1, "HardSwish"), (3, 2, "HardSwish"))
NORM_EPSILON = 1e-5  # PyTorch's default, which timm keeps for these weights

_FLOAT = _ONNX["TensorProto"].FLOAT


def convert(weights_file: Path) -> bytes:
    """A graph from N x 3 x height x width standardised RGB to N x 1000 logits."""
    try:
        return _Builder(load_file(weights_file)).model()
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{weights_file} does not hold timm's weights of mobilenetv3_large_100. "
            "Download model.safetensors again, or export another network as ONNX and give that."
        ) from error


class _Builder:
    def __init__(self, weights: dict[str, Weights]) -> None:
        self._weights = weights
        self._nodes: list[dict[str, Any]] = []
        self._constants: list[dict[str, Any]] = []

    def model(self) -> bytes:
        x = self._node("HardSwish", self._convolve("picture", "conv_stem", "bn1", stride=2))
        for stage, (count, stride, activation) in enumerate(STAGES):
            for block in range(count):
                x = self._block(x, f"blocks.{stage}.{block}", 1 if block else stride, activation)
        x = self._node("HardSwish", self._convolve(x, "blocks.6.0.conv", "blocks.6.0.bn1"))
        x = self._node("Flatten", self._node("GlobalAveragePool", x))
        logits = self._dense(self._node("HardSwish", self._dense(x, "conv_head")), "classifier")
        graph = {
            "name": "mobilenetv3_large_100",
            "node": self._nodes,
            "initializer": self._constants,
            "input": [_port("picture", "count", 3, "height", "width")],
            "output": [_port(logits, "count", 1000)],
        }
        model = _ONNX["ModelProto"](graph=graph, opset_import=[{"domain": "", "version": 14}], ir_version=8)
        return bytes(model.SerializeToString())

    def _block(self, x: str, name: str, stride: int, activation: str) -> str:
        first, last = self._weights[f"{name}.conv_pw.weight"], self._weights.get(f"{name}.conv_pwl.weight")
        if last is None:  # the first block does not expand
            y = self._node(activation, self._convolve(x, f"{name}.conv_dw", f"{name}.bn1"))
            return self._node("Add", self._convolve(y, f"{name}.conv_pw", f"{name}.bn2"), x)
        y = self._node(activation, self._convolve(x, f"{name}.conv_pw", f"{name}.bn1"))
        y = self._node(activation, self._convolve(y, f"{name}.conv_dw", f"{name}.bn2", stride))
        if f"{name}.se.conv_reduce.weight" in self._weights:
            squeezed = self._node("Relu", self._convolve(self._node("GlobalAveragePool", y), f"{name}.se.conv_reduce"))
            gate = self._node("HardSigmoid", self._convolve(squeezed, f"{name}.se.conv_expand"), alpha=1 / 6)
            y = self._node("Mul", y, gate)
        y = self._convolve(y, f"{name}.conv_pwl", f"{name}.bn3")
        return self._node("Add", y, x) if stride == 1 and len(last) == first.shape[1] else y

    def _convolve(self, x: str, name: str, norm: str | None = None, stride: int = 1) -> str:
        """A convolution with its batch norm folded in."""
        kernel = self._weights[f"{name}.weight"]
        if norm:
            gain = self._weights[f"{norm}.weight"] / np.sqrt(self._weights[f"{norm}.running_var"] + NORM_EPSILON)
            kernel = kernel * gain[:, None, None, None]
            bias = self._weights[f"{norm}.bias"] - gain * self._weights[f"{norm}.running_mean"]
        else:
            bias = self._weights[f"{name}.bias"]
        outputs, inputs, side, _ = kernel.shape
        return self._node(
            "Conv",
            x,
            self._constant(kernel),
            self._constant(bias),
            group=outputs if inputs == 1 else 1,
            kernel_shape=[side] * 2,
            pads=[side // 2] * 4,
            strides=[stride] * 2,
        )

    def _dense(self, x: str, name: str) -> str:
        matrix, bias = self._weights[f"{name}.weight"].squeeze(), self._weights[f"{name}.bias"]
        return self._node("Gemm", x, self._constant(matrix), self._constant(bias), transB=1)

    def _constant(self, values: Weights) -> str:
        name, raw = f"weights{len(self._constants)}", values.astype("<f4").tobytes()
        self._constants.append({"name": name, "dims": values.shape, "data_type": _FLOAT, "raw_data": raw})
        return name

    def _node(self, operation: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operation}{len(self._nodes)}"
        listed = [_attribute(*each) for each in sorted(attributes.items())]
        self._nodes.append({"op_type": operation, "input": inputs, "output": [output], "attribute": listed})
        return output


def _attribute(name: str, value: float | list[int]) -> dict[str, Any]:
    kind, field = {float: ("FLOAT", "f"), int: ("INT", "i"), list: ("INTS", "ints")}[type(value)]
    return {"name": name, "type": kind, field: value}


def _port(name: str, *shape: int | str) -> dict[str, Any]:
    sizes = [{"dim_param" if isinstance(size, str) else "dim_value": size} for size in shape]
    return {"name": name, "type": {"tensor_type": {"elem_type": _FLOAT, "shape": {"dim": sizes}}}}
