"""Each layout is tried on a small graph with one known answer, written from its publisher's conventions."""

import math

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from actors.errors import InputError
from actors.vision.detector import load_detector

FRAME = np.zeros((100, 200, 3), np.uint8)
CELLS_AT_64 = 8 * 8 + 4 * 4 + 2 * 2


def saved(folder, nodes, input_type, input_shape, outputs, constants):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("image", input_type, input_shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "net.onnx")
    return str(folder / "net.onnx")


def constant_graph(folder, input_type, input_shape, outputs):
    nodes = [helper.make_node("Identity", [f"{name}_value"], [name]) for name in outputs]
    constants = {f"{name}_value": np.array(value, np.float32) for name, value in outputs.items()}
    return saved(folder, nodes, input_type, input_shape, outputs, constants)


def yolo_graph(folder, table):
    return constant_graph(folder, TensorProto.FLOAT, [1, 3, 64, 64], {"output": table[None]})


def test_tensorflow_lite_ssd_counts_people_as_class_0(tmp_path):
    outputs = {"a": [[[0.1, 0.2, 0.9, 0.4], [0, 0, 1, 1]]], "b": [[0, 1]], "c": [[0.7, 0.9]], "d": [2]}
    detector = load_detector(constant_graph(tmp_path, TensorProto.UINT8, [1, 300, 300, 3], outputs))
    assert detector.family == "ssd"
    np.testing.assert_allclose(detector.detect(FRAME), [[40, 10, 80, 90, 0.7]], rtol=1e-5)


@pytest.mark.parametrize("suffix", ["", ":0"])
def test_object_detection_api_ssd_counts_people_as_class_1_in_any_output_order(tmp_path, suffix):
    outputs = {
        f"num_detections{suffix}": [2],
        f"detection_scores{suffix}": [[0.9, 0.7]],
        f"detection_classes{suffix}": [[3, 1]],
        f"detection_boxes{suffix}": [[[0, 0, 1, 1], [0.1, 0.2, 0.9, 0.4]]],
    }
    detector = load_detector(constant_graph(tmp_path, TensorProto.UINT8, ["n", "h", "w", 3], outputs))
    np.testing.assert_allclose(detector.detect(FRAME), [[40, 10, 80, 90, 0.7]], rtol=1e-5)
    assert detector.input_pixels(200, 100) == 300 * 300


@pytest.mark.parametrize("classes", [1, 80])
def test_yolox_cells_are_decoded_on_their_grid(tmp_path, classes):
    table = np.zeros((CELLS_AT_64, 5 + classes))
    table[64 + 4 + 2, :6] = 0.5, 0, math.log(0.5), math.log(2), 0.9, 0.5  # stride 16, row 1, column 2
    detector = load_detector(yolo_graph(tmp_path, table))
    assert detector.family == "yolox"
    np.testing.assert_allclose(detector.detect(FRAME), [[112.5, 0, 137.5, 100, 0.45]], atol=1e-3)


@pytest.mark.parametrize("classes", [1, 20])
def test_ultralytics_boxes_return_to_the_frame_and_other_classes_are_left_out(tmp_path, classes):
    table = np.zeros((4 + classes, CELLS_AT_64))
    table[:5, 7] = 40, 16, 8, 32, 0.8
    table[:4, 9], table[5:, 9] = (10, 10, 8, 8), 0.9
    detector = load_detector(yolo_graph(tmp_path, table))
    assert detector.family == "ultralytics"
    np.testing.assert_allclose(detector.detect(FRAME), [[112.5, 0, 137.5, 100, 0.8]], atol=1e-3)


def test_a_fixed_size_graph_ignores_the_scale(tmp_path):
    table = np.zeros((5, CELLS_AT_64))
    table[:, 0] = 40, 16, 8, 32, 0.8
    detector = load_detector(yolo_graph(tmp_path, table))
    np.testing.assert_allclose(detector.detect(FRAME, scale=3), [[112.5, 0, 137.5, 100, 0.8]], atol=1e-3)
    assert detector.input_pixels(200, 100, scale=3) == 64 * 64


def test_an_ultralytics_graph_of_any_size_gets_640_pixels_on_the_long_side(tmp_path):
    """Every cell of this graph gives the same box, and the mean of its red pixels as the score."""
    weights = np.zeros((5, 3, 1, 1), np.float32)
    weights[4, 0] = 1
    constants = {"w": weights, "b": np.array([320, 180, 64, 128, 0], np.float32), "flat": np.array([1, 5, -1])}
    nodes = [helper.make_node("Conv", ["image", "w", "b"], ["dense"])]
    for s in (8, 16, 32):
        nodes.append(helper.make_node("AveragePool", ["dense"], [f"map{s}"], kernel_shape=[s, s], strides=[s, s]))
        nodes.append(helper.make_node("Reshape", [f"map{s}", "flat"], [f"cells{s}"]))
    nodes.append(helper.make_node("Concat", ["cells8", "cells16", "cells32"], ["output0"], axis=2))
    detector = load_detector(saved(tmp_path, nodes, TensorProto.FLOAT, ["n", 3, "h", "w"], ["output0"], constants))
    red = np.full((180, 320, 3), (0, 0, 204), np.uint8)
    np.testing.assert_allclose(detector.detect(red), [[144, 58, 176, 122, 0.8]], atol=1e-3)
    assert detector.input_pixels(320, 180) == 640 * 384


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(np.zeros((3 * CELLS_AT_64, 85)), id="three anchors a cell, as YOLOv5"),
        pytest.param(np.zeros((300, 6)), id="a list of final boxes, as YOLOv10"),
        pytest.param(np.full((CELLS_AT_64, 85), 32.0), id="YOLOX's shape, but already in pixels"),
        pytest.param(np.zeros(1000), id="a classifier"),
    ],
)
def test_other_layouts_are_refused_with_the_known_ones_named(tmp_path, table):
    with pytest.raises(InputError, match=r"net\.onnx is not a person detector.*SSD MobileNet, YOLOX or Ultralytics"):
        load_detector(yolo_graph(tmp_path, table))


def test_an_appearance_encoder_is_no_detector(data):
    with pytest.raises(InputError, match=r"osnet.* is not a person detector"):
        load_detector(str(data / "models/osnet_x0_25_msmt17.onnx"))
