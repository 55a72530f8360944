import tracemalloc

import numpy as np
import pytest

from actors.errors import InputError
from actors.usual import learning
from actors.usual.learning import Learner
from actors.usual.movement import Movement


def pace_px_s(usual, x, y):
    """To the right, in the stage's own pixels."""
    scale = np.divide(usual.size, (320, 216))
    return usual.pace_px_s(Movement(np.array([[x, y]]) * scale, np.array([[1.0, 0]]), np.zeros(1)))[0] / scale[0]


def test_the_pace_is_the_walkers_speed_or_a_little_more(stage, walkway):
    assert 1 <= pace_px_s(walkway, 160, 80) / stage.WALK_PX_S < 1.2


def test_perspective_carries_over_to_where_nobody_walked(stage):
    def walker(y):
        return stage.Figure(y, 10 + y / 5, x=y, height=20 + y // 5, width=10 + y // 15)

    usual = stage.learn(stage.frames([walker(30), walker(75), walker(180)], 10))
    assert 1 <= pace_px_s(usual, 160, 130) / walker(130).speed_px_s < 1.4
    assert usual.build.height_at(np.array([[160, 130]]))[0] == pytest.approx(walker(130).height, rel=0.05)


def test_speed_is_usual_on_a_road_and_strange_beside_it(stage):
    def car(y):
        return stage.Figure(y, 60, width=44, height=24, detected=False)

    usual = stage.learn(stage.frames([*stage.walkers()[:2], car(190)], 15))
    assert stage.scores(usual, stage.frames([car(190)], 3)).max() < 1
    assert stage.scores(usual, stage.frames([car(50)], 3))[-1] > 1


def test_one_runner_in_the_footage_does_not_make_running_usual(stage):
    runner = stage.Figure(80, 70)
    usual = stage.learn(stage.frames(stage.walkers(), 20), stage.frames([runner], 3))
    assert stage.scores(usual, stage.frames([runner], 2))[-1] > 1


def test_an_empty_view_is_taken_for_one_where_people_walk(stage):
    usual = stage.learn(stage.frames([], 3))
    assert stage.scores(usual, stage.frames(stage.walkers(), 2)).max() < 1
    assert stage.scores(usual, stage.frames([stage.Figure(80, 80)], 2, fps=12))[-1] > 1


def test_the_same_footage_gives_the_same_bytes(stage):
    one, other = (stage.learn(stage.frames(stage.walkers(), 3)).to_bytes() for _ in range(2))
    assert one == other


def test_the_time_across_a_cut_is_not_footage(stage):
    frames = list(stage.frames([], 4))
    assert stage.learn(frames[:16], frames[20:]).footage_s == pytest.approx(1.5 + 1.9)


@pytest.mark.parametrize("duration_s", [0, 1])
def test_too_little_footage_is_refused(stage, duration_s):
    with pytest.raises(InputError, match="too little"):
        stage.learn(stage.frames(stage.walkers(), duration_s))


def test_pictures_of_different_sizes_are_refused(stage):
    other = np.zeros((360, 640, 3), np.uint8), 0, np.zeros((0, 5), np.float32)
    with pytest.raises(InputError, match="320 x 216 and of 640 x 360"):
        stage.learn(stage.frames([], 3), [other])


def test_memory_stays_flat_and_early_footage_is_not_forgotten(stage, monkeypatch):
    monkeypatch.setattr(learning, "MOST_ROWS", 600)
    learner = Learner()
    for frame in stage.frames(stage.walkers(), 10):
        learner.add(*frame)
    learner.cut()
    slow = list(stage.frames(stage.walkers(13), 10))
    tracemalloc.start()
    held_bytes = np.zeros(len(slow))
    for number, frame in enumerate(slow):
        learner.add(*frame)
        held_bytes[number], _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes[-1] - held_bytes[30] < 30_000  # 70 frames of some 50 points would take 140,000
    assert 0.95 <= pace_px_s(learner.finish(), 160, 80) / stage.WALK_PX_S < 1.2
