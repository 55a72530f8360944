import math
import pickle
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

from actors.geometry import Pose, View, wrap_deg
from actors.tracking.site_tracker import SiteTracker
from actors.tracking.tracker import Observation

MAST_M = 5.0
FIXED = Pose(0, -18)
LEVEL = View(640, 360)
RATES = pytest.mark.parametrize("fps", [2, 4, 8])


@dataclass
class Figure:
    x: float
    y: float
    lift_m: float = 0.0
    height_m: float = 1.7


def box_of(figure, view):
    """What a detector would draw, or None with under 40 % of the figure in the picture."""
    feet = figure.lift_m - MAST_M
    ends, depth = view.project([(figure.x, figure.y, feet + figure.height_m), (figure.x, figure.y, feet)])
    if depth.min() <= 0:
        return None
    middle, half_width = ends[:, 0].mean(), 0.3 * view.focal_px / depth.mean()
    whole = np.array([middle - half_width, ends[0, 1], middle + half_width, ends[1, 1]])
    cut = whole.clip(0, (view.width, view.height) * 2)
    return cut if np.prod(cut[2:] - cut[:2]) > 0.4 * abs(np.prod(whole[2:] - whole[:2])) else None


def film(people, seconds, fps, *, head=lambda t: FIXED, looks=0, missed=0.0, seed=0, tracker=None):
    """The identities that each person was given, in order. `looks` is the length of a descriptor, or 0 for none."""
    rng, tracker = np.random.default_rng(seed), tracker or SiteTracker(mount_height_m=MAST_M)
    clothes, given = rng.normal(size=(len(people), looks)), defaultdict(list)
    for time_s in np.arange(0, seconds, 1 / fps).tolist():
        view, rows, who = View(640, 360, pose=head(time_s)), [], []
        for person in rng.permutation(len(people)).tolist():
            figure = people[person](time_s)
            if figure and rng.random() >= missed and (box := box_of(figure, view)) is not None:
                # The score is unique to the person, and so tells whose box a match holds.
                rows.append([*(box + rng.normal(0, 0.025 * (box[3] - box[1]), 4)), 0.8 + person / 1000])
                who.append(person)
        seen = Observation(time_s, view, np.array(rows, np.float32).reshape(-1, 5))
        asked = tracker.doubts(seen) if looks else ()
        raw = {row: clothes[who[row]] + rng.normal(0, 0.3, looks) for row in asked}
        for match in tracker.update(seen, {row: np.float32(r / np.linalg.norm(r)) for row, r in raw.items()}):
            identities = given[round((match.score - 0.8) * 1000)]
            if match.identity not in identities[-1:]:
                identities.append(match.identity)
    return [given[person] for person in range(len(people))]


def each_keeps_their_own(identities):
    return sorted(identities) == [[n + 1] for n in range(len(identities))]


def at_bearing(bearing_deg, range_m):
    return Figure(range_m * math.sin(math.radians(bearing_deg)), range_m * math.cos(math.radians(bearing_deg)))


def sweep(time_s):
    return Pose(wrap_deg(16 * time_s), -18)


def still_frame(time_s, *rows):
    return Observation(time_s, LEVEL, np.array(rows, np.float32).reshape(-1, 5))


@RATES
def test_a_walker_keeps_their_identity_behind_an_obstacle(fps):
    def walker(t):
        return None if 3 < t < 5.5 else Figure(-6 + 1.3 * t, 15)

    assert film([walker], 9, fps) == [[1]]


def test_someone_who_stands_hidden_for_eight_seconds_is_the_same_person():
    assert film([lambda t: None if 4 < t < 12 else Figure(1, 15)], 14, 4) == [[1]]


@pytest.mark.parametrize("fps", [1, 2, 8])
def test_two_who_cross_keep_their_identities_without_appearance(fps):
    assert each_keeps_their_own(film([lambda t: Figure(-6 + 1.3 * t, 15), lambda t: Figure(6 - 1.3 * t, 15.5)], 9, fps))


@pytest.mark.parametrize("looks", [32, 128, 512])
def test_appearance_tells_apart_two_who_meet_out_of_sight_and_turn_back(looks):
    def turner(side):
        return lambda t: None if 5 < t < 7 else Figure(side * 0.8 * abs(t - 6), 15)

    assert each_keeps_their_own(film([turner(1), turner(-1)], 10, 4, looks=looks))


@RATES
def test_a_walker_followed_through_a_quarter_turn_and_a_threefold_zoom_keeps_one_identity(fps):
    def head(t):
        return Pose(5 * t, -15, 1 if t < 6 else 3 if t < 12 else 1)

    assert film([lambda t: at_bearing(5 * t + 2, 15)], 18, fps, head=head) == [[1]]


def test_those_whom_a_zoom_leaves_out_are_known_again_when_it_widens():
    people = [lambda t, x=x: Figure(x, 15) for x in (-6, 0, 4, 7)]
    assert each_keeps_their_own(film(people, 20, 4, head=lambda t: Pose(0, -15, 3 if 3 < t < 17 else 1)))


def test_a_jump_of_the_head_does_not_hand_an_identity_to_whoever_now_fills_that_spot():
    people = [lambda t: at_bearing(0, 15), lambda t: at_bearing(90, 15)]
    assert film(people, 9, 4, head=lambda t: Pose(90 if 3 < t < 6 else 0, -18)) == [[1], [2]]


def test_a_walker_whom_the_camera_leaves_for_one_frame_is_not_taken_for_a_runner_who_has_vanished():
    pans_deg = (112, 145, 171, 165, 144, 153, 180, 180)
    people = [lambda t: Figure(1.3 - t, -9.4 - t), lambda t: Figure(5 - 3.5 * t, -6.6 - 3.4 * t) if t < 0.8 else None]
    assert each_keeps_their_own(film(people, 2.5, 3, head=lambda t: Pose(pans_deg[round(3 * t)], -18)))


@RATES
@pytest.mark.parametrize("mount_height_m", [MAST_M, None])
def test_a_sweep_finds_the_same_people_on_every_turn_even_on_the_seam(fps, mount_height_m):
    people = [lambda t, bearing=bearing: at_bearing(bearing, 14) for bearing in (10, 75, 172, 180, -172)]
    assert each_keeps_their_own(film(people, 65, fps, head=sweep, tracker=SiteTracker(mount_height_m=mount_height_m)))


def test_a_sweep_knows_a_walker_again_by_their_look():
    people = [lambda t: Figure(-3 + t, 12 - 0.5 * t), lambda t: at_bearing(20, 18)]
    assert each_keeps_their_own(film(people, 34, 4, head=sweep, looks=128))


def test_a_stranger_where_a_walker_was_a_sweep_ago_is_someone_new():
    people = [
        lambda t: Figure(1.3 * t, 14) if t < 10 else None,
        lambda t: Figure(1.3 * (t - 20), 14) if t > 10 else None,
        lambda t: at_bearing(20, 20),
    ]
    assert each_keeps_their_own(film(people, 25, 4, head=sweep, looks=128))


def test_the_absent_are_forgotten_after_the_memory_span():
    tracker = SiteTracker(mount_height_m=MAST_M, memory_s=10)
    assert film([lambda t: at_bearing(10, 14)], 25, 4, head=sweep, tracker=tracker) == [[1, 2]]


def test_a_walker_crosses_the_seam_in_a_view_that_faces_south():
    assert film([lambda t: Figure(-5 + 1.3 * t, -15)], 8, 2, head=lambda t: Pose(180, -18)) == [[1]]


@RATES
@pytest.mark.parametrize("heading_deg", [90, 135, 180])
def test_someone_who_bolts_at_five_metres_a_second_keeps_one_identity(fps, heading_deg):
    def runner(t):
        run = at_bearing(heading_deg, 5 * max(t - 3, 0))
        return Figure(-4 + run.x, 22 + run.y)

    assert each_keeps_their_own(film([runner, lambda t: Figure(-8, 20)], 5.5, fps))


@RATES
@pytest.mark.parametrize("climb_s", [1, 2])
def test_a_climber_keeps_one_identity_over_the_fence(fps, climb_s):
    times = np.cumsum([0, 3, 1, climb_s, 0.6, 0.6, 0.5, 2])  # Walk up, pause, climb, cross, drop, rise, walk on.

    def climber(t):
        return Figure(
            x=3,
            y=np.interp(t, times, [22, 18.3, 18.3, 18.1, 17.9, 17.5, 17.5, 15]),
            lift_m=np.interp(t, times, [0, 0, 0, 1.8, 1.8, 0, 0, 0]),
            height_m=np.interp(t, times, [1.7, 1.7, 1.7, 1.0, 1.0, 1.2, 1.7, 1.7]),
        )

    assert each_keeps_their_own(film([climber, lambda t: Figure(0, 19)], times[-1], fps))


def test_picture_motion_keeps_a_row_of_people_apart_when_the_camera_jerks_by_one_place():
    tracker = SiteTracker()
    for time_s, shift in enumerate([0, 0, 0, 100]):
        boxes = np.array([(x + shift, 100, x + shift + 30, 180, 0.9) for x in (100, 200, 300)], np.float32)
        matches = tracker.update(Observation(time_s, LEVEL, boxes, np.array([[1.0, 0, shift], [0, 1, 0]])), {})
    assert {match.identity: round(match.box[0]) for match in matches} == {1: 200, 2: 300, 3: 400}


def test_weak_boxes_continue_a_track_but_start_none():
    tracker = SiteTracker()
    for step in range(20):
        person, clutter = (100 + step, 100, 130 + step, 180, 0.9 if step < 5 else 0.25), (400, 100, 430, 180, 0.4)
        assert [match.identity for match in tracker.update(still_frame(step / 4, person, clutter), {})] == [1]


def test_a_middling_box_is_a_person_once_it_walks_and_never_if_it_stays():
    tracker = SiteTracker()
    for step in range(12):
        walker, post = (100 + 15 * step, 100, 130 + 15 * step, 180, 0.5), (500, 100, 530, 180, 0.5)
        matches = tracker.update(still_frame(step / 4, walker, post), {})
    assert [(match.identity, round(match.box[0], -1)) for match in matches] == [(1, 260)]


def test_someone_who_vanishes_in_front_of_a_post_does_not_leave_their_identity_on_it():
    tracker, post = SiteTracker(), (300, 100, 330, 180, 0.5)
    for step in range(80):
        x = 100 + 5 * step
        boxes = [post] if x > 310 else [(x, 98, x + 30, 180, 0.85)] + [post] * (x < 260)
        matches = tracker.update(still_frame(step / 8, *boxes), {})
        assert [match.identity for match in matches] == [1] * (x <= 310)


def test_people_far_apart_cost_a_descriptor_only_every_few_seconds():
    tracker, paid = SiteTracker(), 0
    for step in range(8 * 60):
        seen = still_frame(step / 8, (100, 100, 130, 180, 0.9), (400, 100, 430, 180, 0.9))
        asked = tracker.doubts(seen)
        tracker.update(seen, {row: np.eye(2, dtype=np.float32)[row] for row in asked})
        paid += len(asked)
    assert 2 <= paid <= 2 * 60 / 3


def test_empty_flat_broken_and_repeated_frames_do_no_harm():
    tracker, person = SiteTracker(), (100, 100, 130, 180, 0.9)
    frames = [
        (0, []),
        (1, [person]),
        (1, [person, (300, 50, 300, 50, 0.9), (math.nan,) * 5]),
        (0.5, [person]),
        (2, []),
        (3, [person]),
    ]
    found = [[match.identity for match in tracker.update(still_frame(t, *rows), {})] for t, rows in frames]
    assert found == [[], [1], [1], [1], [], [1]]


def test_two_hundred_people_keep_their_identities():
    tracker, view = SiteTracker(), View(1920, 1080)
    grid = np.array([(x, y, x + 30, y + 80, 0.9) for x in range(0, 1800, 90) for y in range(0, 1000, 100)], np.float32)
    for step in range(5):
        matches = tracker.update(Observation(step / 4, view, grid + np.float32([10, 0, 10, 0, 0]) * step), {})
    assert np.allclose([m.box for m in sorted(matches, key=lambda m: m.identity)], grid[:, :4] + (40, 0, 40, 0), atol=3)


def test_memory_stays_flat_over_a_day_of_passers_by():
    tracker, rng, sizes = SiteTracker(mount_height_m=MAST_M), np.random.default_rng(0), []
    for step, time_s in enumerate(range(0, 86400, 40)):
        x = rng.uniform(0, 600, (3, 1))
        boxes = np.float32(np.hstack((x, x, x, x, x)) * (1, 0, 1, 0, 0) + (0, 150, 30, 230, 0.9))
        seen = Observation(time_s, View(640, 360, pose=Pose(step // 4 * 70 % 360, -18)), boxes)
        looks = np.float32(rng.normal(size=(3, 128)) / math.sqrt(128))
        tracker.update(seen, {row: looks[row] for row in tracker.doubts(seen)})
        if step % 21 == 0:
            sizes.append(len(pickle.dumps(tracker)))
    assert max(sizes[-25:]) < 1.5 * max(sizes[:20]) < 100_000
