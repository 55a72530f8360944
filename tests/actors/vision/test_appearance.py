import cv2
import numpy as np
import pytest

from actors.errors import InputError
from actors.vision.appearance import load_encoder
from actors.vision.model_file import BUILTIN_FOLDER

WHOLE_CROP = np.array([[0, 0, 64, 128, 1]], np.float32)
RED, BLUE, GREY = (30, 30, 190), (170, 70, 30), (90, 90, 90)


@pytest.fixture(scope="module")
def encoder():
    return load_encoder()


def draw_person(image, left, top, height, shirt, trousers):
    width = height // 3
    cv2.circle(image, (left + width // 2, top + height // 14), height // 14, (120, 150, 200), -1)
    image[top + height // 7 : top + height // 2, left : left + width] = shirt
    image[top + height // 2 : top + height, left + width // 8 : left + width * 7 // 8] = trousers
    return left, top, left + width, top + height, 1


def rank_1(encoder, data, count):
    """The share of probes whose nearest gallery crop is the same person. Both folders sort by identity."""
    probes, gallery = (
        np.vstack([encoder.encode(cv2.imread(str(path)), WHOLE_CROP) for path in sorted(folder.glob("*.jpg"))[:count]])
        for folder in (data / "data/reid/probe", data / "data/reid/gallery")
    )
    return np.mean((probes @ gallery.T).argmax(1) == np.arange(count))


def test_the_same_clothes_at_another_size_are_nearer_than_other_clothes(encoder):
    image = np.full((360, 640, 3), (80, 130, 100), np.uint8)
    people = [(20, 20, 240, RED, GREY), (200, 50, 42, RED, GREY), (300, 20, 240, BLUE, GREY)]
    near, far, other = encoder.encode(image, np.array([draw_person(image, *p) for p in people], np.float32))
    assert near @ far > near @ other + 0.2


def test_every_box_gets_128_numbers_of_unit_length_however_odd(encoder):
    image = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)
    boxes = [[-30, -30, 20, 40], [150, 80, 400, 400], [500, 500, 520, 560], [9, 9, 9, 9], [50, 60, 40, 20]]
    descriptors = encoder.encode(image, np.array([*boxes, [np.nan, 0, np.inf, 50]], np.float32))
    assert (descriptors.shape, descriptors.dtype) == ((6, 128), np.float32)
    np.testing.assert_allclose(np.linalg.norm(descriptors, axis=1), 1, rtol=1e-5)
    assert encoder.input_pixels == 64 * 32


def test_no_boxes_give_no_rows(encoder):
    assert encoder.encode(np.zeros((9, 9, 3), np.uint8), np.zeros((0, 5), np.float32)).shape == (0, 128)


def test_most_strangers_are_recognised_on_another_camera_among_a_hundred(encoder, data):
    assert rank_1(encoder, data, 100) > 0.6


def test_osnet_loads_by_path_and_recognises_people(data):
    osnet = load_encoder(str(data / "models/osnet_x0_25_msmt17.onnx"))
    assert (osnet.length, osnet.input_pixels) == (512, 256 * 128)
    assert rank_1(osnet, data, 20) > 0.6


def test_a_detector_is_no_encoder():
    with pytest.raises(InputError, match=r"person\.onnx is not an appearance encoder"):
        load_encoder(str(BUILTIN_FOLDER / "person.onnx"))


@pytest.mark.parametrize("file", ["yolox_nano.onnx", "ssd_mobilenet_v1.onnx"])
def test_nor_is_a_published_detector(data, file):
    with pytest.raises(InputError, match="is not an appearance encoder"):
        load_encoder(str(data / "models" / file))
