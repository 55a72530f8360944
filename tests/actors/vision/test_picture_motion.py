import cv2
import numpy as np
import pytest

from actors.vision.picture_motion import PictureMotion

NOBODY = np.zeros((0, 5), np.float32)
PROBES = np.array([(160, 90, 1), (480, 90, 1), (320, 270, 1)])


def scenery(seed=0):
    """Blocks of many sizes, three pictures wide and high."""
    rng, canvas = np.random.default_rng(seed), np.full((1080, 1920, 3), 128, np.uint8)
    for size in np.geomspace(200, 12, 1500):
        x, y, width, height = (rng.random(4) * (1920, 1080, size, size)).astype(int)
        canvas[y : y + height, x : x + width] = rng.integers(0, 256, 3)
    return canvas


def shot(canvas, motion=((1, 0, 0), (0, 1, 0))):
    """The middle of the canvas, after its pixels have moved by `motion`."""
    to_picture = np.array(motion, float) @ [[1, 0, -640], [0, 1, -360], [0, 0, 1]]
    return cv2.warpAffine(canvas, to_picture, (640, 360))


def measured(first, second, boxes=NOBODY):
    estimator = PictureMotion()
    estimator.estimate(first, boxes)
    return estimator.estimate(second, boxes)


@pytest.mark.parametrize(
    "motion",
    [
        [[1, 0, 4], [0, 1, -2]],
        [[1, 0, -170], [0, 1, 15]],  # A sweep of 16° a second, at one frame a second.
        cv2.getRotationMatrix2D((320, 180), 2, 1.08),
    ],
    ids=["shake", "fast pan", "roll and zoom"],
)
def test_a_known_motion_is_measured_to_two_pixels(motion):
    canvas = scenery()
    found = measured(shot(canvas), shot(canvas, motion))
    assert pytest.approx(PROBES @ np.transpose(motion), abs=2) == PROBES @ found.T


@pytest.mark.parametrize(("noise", "brighter"), [(0, 0), (25, 0), (0, 8)])
def test_a_camera_that_stays_put_reports_exactly_no_motion(noise, brighter):
    rng, picture = np.random.default_rng(0), shot(scenery())
    first, second = ((picture + rng.normal(lift, noise, picture.shape)).clip(0, 255) for lift in (0, brighter))
    assert np.array_equal(measured(np.uint8(first), np.uint8(second)), np.eye(2, 3))


def test_a_drift_too_slow_to_see_in_one_frame_still_adds_up():
    canvas, estimator = scenery(), PictureMotion()
    steps = [estimator.estimate(shot(canvas, [[1, 0, step / 5], [0, 1, 0]]), NOBODY) for step in range(51)]
    assert sum((step @ (320, 180, 1))[0] - 320 for step in steps[1:]) == pytest.approx(10, abs=2)


def test_someone_who_fills_most_of_the_picture_is_not_taken_for_the_background():
    first, second, person = shot(scenery()), shot(scenery()), scenery(1)[:360, :420]
    first[:, 100:520], second[:, 115:535] = person, person
    assert np.array_equal(measured(first, second, np.float32([[100, 0, 520, 360, 0.9]])), np.eye(2, 3))


def test_the_motion_is_unknown_without_two_pictures_of_one_scene():
    picture, blank = shot(scenery()), np.zeros((360, 640, 3), np.uint8)
    assert PictureMotion().estimate(picture, NOBODY) is None
    assert measured(blank, blank) is None
    assert measured(picture, shot(scenery(1))) is None
    assert measured(picture, picture[:200]) is None
    assert measured(picture[:2, :3], picture[:2, :3]) is None
