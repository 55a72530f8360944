import cv2
import numpy as np
import pytest

from actors.vision.detector import load_detector, suppress, vote

BUDGET = 512 * 288


@pytest.fixture(scope="module")
def detector():
    return load_detector()


def first_frame(sequence):
    """The picture, and the boxes that the benchmark's annotators gave it."""
    rows = np.loadtxt(sequence / "gt/gt.txt", delimiter=",")
    boxes = rows[(rows[:, 0] == 1) & (rows[:, 6] > 0), 2:6]
    return cv2.VideoCapture(str(sequence / "video.mp4")).read()[1], np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]


@pytest.fixture(scope="module")
def pets(data):
    return first_frame(data / "data/mot/PETS09-S2L1")


def best_overlaps(truth, found):
    shared = (np.minimum(truth[:, None, 2:], found[:, 2:4]) - np.maximum(truth[:, None, :2], found[:, :2])).clip(0)
    areas = (truth[:, None, 2:] - truth[:, None, :2]).prod(2) + (found[:, 2:4] - found[:, :2]).prod(1)
    return (shared.prod(2) / (areas - shared.prod(2))).max(1, initial=0)


def confident(boxes):
    return boxes[boxes[:, 4] > 0.45]


def test_it_finds_every_walker_seen_from_a_mast_and_ranks_them_above_all_clutter(detector, pets):
    image, truth = pets
    assert best_overlaps(truth, confident(detector.detect(image))[: len(truth)]).min() > 0.5


def test_it_still_finds_them_in_a_dim_grey_noisy_picture(detector, pets):
    image, truth = pets
    night = image.mean(2, keepdims=True) * 0.3 + np.random.default_rng(0).normal(0, 3, (*image.shape[:2], 1))
    found = confident(detector.detect(night.clip(0, 255).astype(np.uint8).repeat(3, 2)))
    assert best_overlaps(truth, found).min() > 0.5


def test_a_closer_look_finds_someone_too_small_for_the_whole_frame(detector, pets):
    image, truth = pets
    frame = np.full((1080, 1920, 3), 128, np.uint8)
    frame[:192, :256] = cv2.resize(image, (256, 192), interpolation=cv2.INTER_AREA)  # people of 25 px
    assert best_overlaps(truth / 3, confident(detector.detect(frame))).max() < 0.5
    assert best_overlaps(truth / 3, confident(detector.detect(frame[:192, :256], scale=2))).min() > 0.5


def test_boxes_come_best_first_and_the_same_on_any_number_of_threads(detector, pets):
    found = detector.detect(pets[0])
    assert found.dtype == np.float32
    assert (np.diff(found[:, 4]) <= 0).all()
    assert found[:, 4].min() >= 0.05
    np.testing.assert_allclose(load_detector(threads=2).detect(pets[0]), found, rtol=1e-5)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (17, 9), (333, 777), (3840, 2160), (5000, 3), (2, 9000)])
def test_any_frame_fits_the_pixel_budget_and_a_blank_one_shows_nobody(detector, width, height):
    found = detector.detect(np.full((height, width, 3), 90, np.uint8))
    assert confident(found).shape == (0, 5)
    assert 0.9 * BUDGET <= detector.input_pixels(width, height) <= BUDGET


def test_a_wide_frame_needs_no_padding_and_a_crop_is_padded_to_32(detector):
    assert detector.scale_for(640, 360) == pytest.approx(0.8)
    assert detector.input_pixels(640, 360) == BUDGET
    assert detector.input_pixels(50, 70, scale=2) == 128 * 160


def test_a_crop_of_no_pixels_shows_nobody(detector):
    assert detector.detect(np.zeros((0, 40, 3), np.uint8), scale=2).shape == (0, 5)


@pytest.mark.parametrize(("most_overlap", "scores"), [(0.3, [0.9]), (0.5, [0.9, 0.6])])
def test_suppression_drops_the_worse_of_two_boxes_that_overlap_too_much(most_overlap, scores):
    one_third_shared = np.array([[5, 0, 15, 30, 0.6], [0, 0, 10, 30, 0.9]], np.float32)
    assert suppress(one_third_shared, most_overlap)[:, 4] == pytest.approx(scores)


def test_a_box_is_averaged_with_its_duplicates_but_not_with_a_neighbour():
    candidates = np.array([[0, 0, 20, 60, 0.8], [2, 0, 22, 60, 0.4], [12, 0, 32, 60, 0.8]], np.float32)
    np.testing.assert_allclose(vote(candidates[:1], candidates), [[0.4, 0, 20.4, 60, 0.8]], atol=1e-5)


@pytest.mark.parametrize(
    ("file", "family"),
    [("ssd_mobilenet_v1.onnx", "ssd"), ("yolox_nano.onnx", "yolox"), ("yolov8n_int8.onnx", "ultralytics")],
)
def test_published_detectors_find_the_large_people_of_a_street(data, file, family):
    image, truth = first_frame(data / "data/mot/TUD-Campus")
    other = load_detector(str(data / "models" / file))
    assert other.family == family
    assert (best_overlaps(truth, confident(other.detect(image))) > 0.5).sum() >= len(truth) / 2


def test_yolox_gives_the_boxes_that_came_with_the_sequence(data, pets):
    rows = np.loadtxt(data / "data/mot/PETS09-S2L1/det/det.txt", delimiter=",")
    given = rows[(rows[:, 0] == 1) & (rows[:, 6] > 0.45), 2:6]
    found = confident(load_detector(str(data / "models/yolox_nano.onnx")).detect(pets[0]))
    assert best_overlaps(np.c_[given[:, :2], given[:, :2] + given[:, 2:]], found).min() > 0.9
