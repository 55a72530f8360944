import cv2
import numpy as np
import pytest

from actors.errors import InputError
from actors.geometry import Pose, View
from actors.usual.scoring import Scorer


@pytest.mark.parametrize("fps", [2, 4, 10, 30])
def test_walkers_at_the_learned_pace_stay_below_the_alert_level_at_any_rate(stage, walkway, fps):
    scores = stage.scores(walkway, stage.frames(stage.walkers(), 3, fps))
    assert scores.max() < 0.9
    assert scores[-1] > 0.4


@pytest.mark.parametrize("fps", [8, 30])
def test_something_twice_as_fast_is_found_though_no_detector_sees_it(stage, walkway, fps):
    cart = stage.Figure(105, 2 * stage.WALK_PX_S, width=30, height=20, detected=False)
    last = stage.watch(walkway, stage.frames([*stage.walkers(), cart], 2, fps))[-1]
    x1, y1, x2, y2 = cart.box(2 - 1 / fps)
    assert last.score > 1
    assert x1 - 5 < np.mean(last.box[::2]) < x2 + 5
    assert y1 - 5 < np.mean(last.box[1::2]) < y2 + 5


def test_uneven_frames_score_like_even_ones(stage, walkway):
    frames = list(stage.frames(stage.walkers(), 3, 30))
    uneven = [frames[i] for i in np.cumsum([0, *[1, 7, 2, 5, 3, 4] * 4])]
    assert stage.scores(walkway, uneven)[-1] == pytest.approx(stage.scores(walkway, frames)[-1], abs=0.05)


def test_a_larger_picture_gets_the_same_score_and_a_box_in_its_own_pixels(stage, walkway):
    small = list(stage.frames([stage.Figure(80, 60)], 1.5))
    large = [(cv2.resize(image, None, fx=4, fy=4), t, boxes * np.float32([4, 4, 4, 4, 1])) for image, t, boxes in small]
    one, other = stage.watch(walkway, small)[-1], stage.watch(walkway, large)[-1]
    assert other.score == pytest.approx(one.score, rel=0.05)
    assert other.box == pytest.approx(np.multiply(one.box, 4), abs=4 * 36)
    assert other.box[0] > 320


def test_a_picture_of_another_aspect_is_refused(walkway):
    with pytest.raises(InputError, match=r"640 x 360.*ptz-twin learn"):
        Scorer(walkway).score(np.zeros((360, 640, 3), np.uint8), 0, np.zeros((0, 5), np.float32))


def _flicker(image, time_s, rng):
    return cv2.convertScaleAbs(image, alpha=rng.uniform(0.6, 1.4))


def _noise(image, time_s, rng):
    return (image + rng.normal(0, 12, (*image.shape[:2], 1))).clip(0, 255).astype(np.uint8)


def _blackout(image, time_s, rng):
    return image * np.uint8(not 1 < time_s < 2)


@pytest.mark.parametrize("spoil", [_flicker, _noise, _blackout])
@pytest.mark.parametrize("busy", [False, True])
def test_light_and_sensor_noise_warrant_no_alert(stage, walkway, spoil, busy):
    rng = np.random.default_rng(1)
    frames = stage.frames(stage.walkers() * busy, 3)
    assert stage.scores(walkway, ((spoil(image, t, rng), t, boxes) for image, t, boxes in frames)).max() < 0.9


def test_a_swaying_mast_warrants_no_alert(stage, walkway):
    frames = stage.frames(stage.walkers(), 3, pan_px=lambda time_s: 8 * np.sin(4 * time_s))
    assert stage.scores(walkway, frames).max() < 0.9


def test_a_squat_figure_ranks_above_walkers_but_warrants_no_alert(stage, walkway):
    seated = stage.Figure(105, stage.WALK_PX_S, height=26, width=24)
    walkers = stage.scores(walkway, stage.frames(stage.walkers(), 3))
    with_seated = stage.scores(walkway, stage.frames([*stage.walkers(), seated], 3))
    assert walkers[-1] + 0.1 < with_seated[-1] <= with_seated.max() < 1


@pytest.mark.parametrize("learned", [False, True])
def test_the_score_outlasts_a_crowd_that_fled_and_then_fades(stage, walkway, learned):
    frames = list(stage.frames(stage.walkers(70, until_s=2), 3))
    empty, _, nobody = frames[-1]
    frames += [(empty, float(time_s), nobody) for time_s in range(3, 90)]
    by_time = dict(zip((t for _, t, _ in frames), stage.scores(walkway if learned else None, frames), strict=True))
    assert by_time[5] > 1 > by_time[15]
    assert by_time[89] < 0.1


def test_the_score_falls_soon_after_a_lone_runner_has_gone(stage, walkway):
    scores = stage.scores(walkway, stage.frames([stage.Figure(80, 70, until_s=2)], 4))
    assert scores[19] > 1
    assert scores[39] < 0.4


@pytest.mark.parametrize("fps", [2, 10, 30])
@pytest.mark.parametrize(("speed_m_s", "strange"), [(1.5, False), (4.0, True)])
@pytest.mark.parametrize("height", [24, 48])
def test_without_a_view_a_runner_is_strange_and_a_walker_is_not_at_any_distance(stage, fps, speed_m_s, strange, height):
    person = stage.Figure(100, speed_m_s / 1.7 * height, height=height, width=height // 3)
    assert (stage.scores(None, stage.frames([person], 2.4, fps))[-1] > 1) == strange


def test_without_a_view_a_pan_does_not_make_bystanders_run(stage):
    standing = [stage.Figure(y, 0, 250) for y in (40, 100, 160)]
    assert stage.scores(None, stage.frames(standing, 2, pan_px=lambda time_s: 90 * time_s)).max() < 0.2


@pytest.mark.parametrize(("speed_m_s", "least", "most"), [(0, 0, 0.1), (4.5, 1.2, 1.8)])
def test_a_head_that_reports_its_pose_needs_no_background_to_tell_a_runner_from_a_bystander(speed_m_s, least, most):
    scorer, blank = Scorer(None), np.zeros((360, 640, 3), np.uint8)
    for time_s in np.arange(0, 2, 0.125):
        view, east_m = View(640, 360, pose=Pose(20 * time_s - 20, -10)), speed_m_s * (time_s - 1)
        ((x, top), (_, bottom)), _ = view.project([(east_m, 15, -1.3), (east_m, 15, -3)])
        found = scorer.score(blank, time_s, np.float32([[x - 10, top, x + 10, bottom, 0.9]]), view)
    assert least <= found.score < most


@pytest.mark.parametrize("learned", [False, True])
def test_a_jump_in_time_is_not_taken_for_motion(stage, walkway, learned):
    frames = list(stage.frames(stage.walkers(), 2))
    times_s = [*np.arange(20) / 10, *(100 + np.arange(20) / 10), *np.arange(20) / 10]
    jumping = [(image, time_s, boxes) for (image, _, boxes), time_s in zip(frames * 3, times_s, strict=True)]
    scores = stage.scores(walkway if learned else None, jumping).reshape(3, 20)
    assert scores[1:] == pytest.approx(scores[[0, 0]], abs=0.01)


@pytest.mark.parametrize("learned", [False, True])
def test_degenerate_boxes_leave_the_score_finite(stage, walkway, learned):
    bad = np.float32([[5, 5, 5, 5, 0.9], [50, 50, 40, 40, 0.9], [-900, -900, -800, -700, 0.9]])
    frames = ((image, t, bad) for image, t, _ in stage.frames([], 1))
    assert np.isfinite(stage.scores(walkway if learned else None, frames)).all()
