import math

import numpy as np
import pytest

from actors.errors import InputError
from actors.geometry import Pose, View
from actors.tracking.ground import Ground, feet_range_m
from actors.tracking.mount import GuessedMount, KnownMount, Landmark, SurveyedView
from actors.tracking.tracker import Match, Observation

EYE = (2.0, -1.0, 5.0)
VIEW = View(640, 360, pose=Pose(20, -18))


def box_of(x, y, view=VIEW, lift=0.0, stature=1.72):
    (feet, head), _ = view.project(np.subtract([(x, y, lift), (x, y, lift + stature)], EYE))
    middle, half = (feet[0] + head[0]) / 2, (feet[1] - head[1]) / 6
    return middle - half, head[1], middle + half, feet[1]


def placed(ground, boxes, time_s=0.0, view=VIEW, motion=None):
    matches = [Match(identity, box, 0.9) for identity, box in enumerate(boxes, 1)]
    return ground.place(Observation(time_s, view, np.zeros((0, 5), np.float32), motion), matches)[0]


@pytest.mark.parametrize("pose", [Pose(20, -18), Pose(35, -25), Pose(15, -16, 3)])
def test_a_person_keeps_their_place_through_pan_tilt_and_zoom(pose):
    view = View(640, 360, pose=pose)
    [track] = placed(Ground(KnownMount(EYE)), [box_of(6, 13, view)], view=view)
    assert track.at == pytest.approx((6, 13), abs=0.1)


def test_feet_up_a_fence_project_far_beyond_it_and_the_track_says_it_is_unsure():
    view = View(640, 360, pose=Pose(0, -18))
    ground = Ground(KnownMount(EYE))
    *_, [standing], [climbing] = (
        placed(ground, [box_of(2, 17, view, lift)], time_s, view) for time_s, lift in enumerate([0] * 9 + [1.5])
    )
    assert feet_range_m(climbing.sight) == pytest.approx(25.7, abs=0.05)
    assert standing.doubt_m < 0.4 < 2 < climbing.doubt_m


def test_someone_cut_off_by_the_lower_edge_is_placed_by_their_head():
    x1, y1, x2, y2 = box_of(3.7, 3.7)
    assert y2 > 380
    [track] = placed(Ground(KnownMount(EYE)), [(x1, y1, x2, 360)])
    assert math.dist(track.at, (3.7, 3.7)) < 0.3


def test_four_landmarks_give_the_mount():
    places = [(3, 9), (9, 8), (12, 18), (2, 20)]
    marks = [Landmark(pixel=VIEW.project(np.subtract((*at, 0), EYE))[0].round().tolist(), at=at) for at in places]
    unposed = View(640, 360, fov_deg=90)
    survey = SurveyedView(marks)
    assert survey.sightlines(unposed).eye == pytest.approx(EYE, abs=0.4)
    [track] = placed(Ground(survey), [box_of(6, 13)], view=unposed)
    assert track.at == pytest.approx((6, 13), abs=0.2)


@pytest.mark.parametrize(
    "places",
    [[(0, 10), (1, 10), (2, 10), (3, 10)], [(4, 9), (-4, 9), (-6, 20), (6, 20)], [(-4, 9), (4, 9), (-6, 20), (6, 20)]],
    ids=["in a line", "mirrored", "two swapped"],
)
def test_landmarks_that_no_camera_could_see_are_refused(places):
    pixels = [(100, 280), (540, 280), (480, 140), (160, 140)]
    with pytest.raises(InputError, match="landmarks"):
        SurveyedView([Landmark(pixel=p, at=at) for p, at in zip(pixels, places, strict=True)]).sightlines(VIEW)


def test_with_no_mount_people_s_height_gives_the_scale():
    ground, level = Ground(GuessedMount()), View(640, 360)
    for step in range(100):
        tracks = placed(ground, [box_of(4, 9), box_of(8, 9), box_of(6, 19)], step * 2.0, level)
    assert math.dist(tracks[0].at, tracks[1].at) == pytest.approx(4, rel=0.15)
    assert math.dist(tracks[0].at, tracks[2].at) == pytest.approx(10.2, rel=0.15)


def test_a_turn_of_an_unposed_camera_moves_nobody():
    ground, level, box = Ground(GuessedMount()), View(640, 360), np.array(box_of(6, 13))
    [before] = placed(ground, [tuple(box)], 0.0, level)
    [after] = placed(ground, [tuple(box + np.array([90, 0, 90, 0]))], 0.2, level, np.array([[1.0, 0, 90], [0, 1, 0]]))
    assert math.dist(np.add(before.at, after.map_moved), after.at) < 0.05
