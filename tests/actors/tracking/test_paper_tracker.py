import numpy as np
import pytest

from actors.geometry import Pose, View
from actors.tracking.paper_tracker import PaperTracker
from actors.tracking.tracker import Observation

RED, BLUE = np.eye(2, dtype=np.float32)
REDDISH, BLUISH = np.float32([0.8, 0.6]), np.float32([0.6, 0.8])


def frame(time_s, lefts, pan_deg=0.0, score=0.9):
    boxes = np.array([(x, 100, x + 30, 180, score) for x in lefts], np.float32).reshape(-1, 5)
    return Observation(time_s, View(640, 360, pose=Pose(pan_deg)), boxes)


def identities(tracker, seen, looks=()):
    """From left to right."""
    return [m.identity for m in sorted(tracker.update(seen, dict(enumerate(looks))), key=lambda m: m.box)]


def test_every_person_costs_a_descriptor_in_every_frame():
    tracker = PaperTracker()
    for step in range(3):
        assert tracker.doubts(frame(step, [100, 300])) == [0, 1]
        assert identities(tracker, frame(step, [100, 300]), [RED, BLUE]) == [1, 2]
    assert tracker.doubts(frame(3, [100], score=0.2)) == []


def test_walkers_who_cross_keep_their_identities_by_motion_alone():
    tracker = PaperTracker()
    found = [identities(tracker, frame(step / 4, [100 + 15 * step, 400 - 15 * step - 7])) for step in range(20)]
    assert (found[0], found[-1]) == ([1, 2], [2, 1])


@pytest.mark.parametrize(("motion_weight", "expected"), [(1.0, [1, 2]), (0.0, [2, 1])])
def test_lambda_weighs_motion_against_appearance(motion_weight, expected):
    tracker = PaperTracker(motion_weight=motion_weight)
    identities(tracker, frame(0, [100, 140]), [RED, BLUE])
    assert identities(tracker, frame(0.5, [100, 140]), [BLUISH, REDDISH]) == expected


@pytest.mark.parametrize(("look", "expected"), [(BLUISH, [1]), (BLUE, [2])])
def test_a_cosine_distance_over_the_gate_is_someone_else(look, expected):
    tracker = PaperTracker()
    identities(tracker, frame(0, [100]), [RED])
    assert identities(tracker, frame(0.1, [100]), [look]) == expected


@pytest.mark.parametrize(("gap_s", "expected"), [(1.9, [1]), (2.1, [2])])
def test_a_track_lives_for_its_lifetime_in_seconds(gap_s, expected):
    tracker = PaperTracker(lifetime_s=2)
    identities(tracker, frame(0, [100]))
    identities(tracker, frame(1, []))
    assert identities(tracker, frame(gap_s, [100])) == expected


def test_it_tracks_in_the_image_and_so_loses_people_in_a_pan():
    tracker = PaperTracker()
    identities(tracker, frame(0, [305]), [RED])
    assert identities(tracker, frame(0.125, [103], pan_deg=20), [RED]) == [2]
