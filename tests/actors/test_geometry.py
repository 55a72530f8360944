import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.geometry import Pose, View, angle_between_deg, overlap, points_along, pose_towards, wrap_deg
from actors.objects.patch import Patch
from actors.objects.windows import slid_inside, square
from actors.patrol.fences import Fences
from actors.patrol.gimbal import onto_arc
from actors.tracking.ground import apparent_stature_m, feet_range_m, range_m
from actors.tracking.mount import KnownMount
from actors.zone import Zone

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)
pans = st.sampled_from([-180.0, 180.0, 0.0, 540.0]) | st.floats(-720, 720)
poses = st.builds(Pose, pans, st.sampled_from([-90.0, 90.0]) | st.floats(-90, 90), st.floats(1, 30))
views = st.builds(View, st.integers(16, 4096), st.integers(16, 4096), st.floats(5, 120), poses)
shares, sides = st.floats(0, 1), st.integers(0, 6)
# On a coarse grid, points often fall on corners and edges.
corners = st.tuples(st.integers(-6, 6), st.integers(-6, 6))
boxes = st.builds(lambda at, wide, high: (*at, at[0] + wide, at[1] + high), corners, sides, sides)


def distance_to(line, point):
    """By brute force, to within half a percent of the longest stretch."""
    return min(np.hypot(*(np.linspace(a, b, 101) - point).T).min() for a, b in pairwise(line))


@pytest.mark.parametrize(("pan", "tilt", "expected"), [(0, 0, (0, 1, 0)), (90, 0, (1, 0, 0)), (180, -90, (0, 0, -1))])
def test_pan_is_clockwise_from_north_and_tilt_is_positive_up(pan, tilt, expected):
    assert View(640, 360, pose=Pose(pan, tilt)).rays((320, 180)) == pytest.approx(expected, abs=1e-12)


def test_the_right_edge_is_half_the_field_of_view_off_the_axis():
    east, north, _ = View(640, 360, 60).rays((640, 180))
    assert np.degrees(np.arctan2(east, north)) == pytest.approx(30)
    assert View(640, 640, 90).half_angles_deg(3**0.5) == pytest.approx((30, 30))


def test_angles_wrap_at_the_south():
    assert [wrap_deg(angle) for angle in (190, -190, 720, 45)] == [-170, 170, 0, 45]
    assert angle_between_deg((0.1, -1), (-0.1, -1)) == pytest.approx(11.42, abs=0.01)


@seeded
@given(views, shares, shares)
def test_a_pixel_s_ray_projects_back_onto_it_and_a_head_can_centre_it(view, across, down):
    x, y = across * view.width, down * view.height
    ray = view.rays((x, y))
    pixel, depth = view.project(7 * ray)
    assert (*pixel, depth) == pytest.approx((x, y, 7), abs=1e-5)
    assert view.project(-ray)[1] < 0
    assert View(2, 2, pose=pose_towards(*ray)).rays((1, 1)) == pytest.approx(ray / np.linalg.norm(ray), abs=1e-9)
    assert view.axes @ view.axes.T == pytest.approx(np.eye(3), abs=1e-12)
    assert np.linalg.det(view.axes) == pytest.approx(1)


@seeded
@given(pans, st.floats(-360, 360), st.floats(1, 350))
def test_a_pan_keeps_its_bearing_on_an_arc_or_goes_to_the_nearer_end(pan, low, span):
    def chord(one, other):
        return abs(np.exp(1j * np.radians(one)) - np.exp(1j * np.radians(other)))

    assert -180 <= wrap_deg(pan) <= 180 and chord(wrap_deg(pan), pan) < 1e-9
    reached = onto_arc(pan, (low, low + span))
    assert low - 1e-9 <= reached <= low + span + 1e-9
    assert chord(reached, pan) <= chord(np.linspace(low, low + span, 500), pan).min() + 1e-9


@seeded
@given(pans, st.floats(3, 20), st.floats(2, 10), st.floats(-25, 25), st.floats(-8, 8))
def test_a_person_s_box_gives_back_their_place_and_height_at_any_pan(pan, mast_m, masts_away, aside_deg, above_deg):
    eye, away_m, bearing = (300, -200, mast_m), masts_away * mast_m, math.radians(pan + aside_deg)
    feet = np.array([away_m * math.sin(bearing), away_m * math.cos(bearing), -mast_m])
    view = View(1920, 1920, 70, Pose(pan, above_deg - math.degrees(math.atan2(mast_m, away_m))))
    ((x1, bottom), (x2, top)), _ = view.project([feet, feet + np.array([0, 0, 1.8])])
    lines, place = KnownMount(eye).sightlines(view), tuple((feet + eye)[:2])
    sight = lines.sight(((x1 + x2) / 2 - 5, top, (x1 + x2) / 2 + 5, bottom))
    assert math.dist(sight.at(feet_range_m(sight)), place) < 0.02 * away_m
    assert apparent_stature_m(sight) == pytest.approx(1.8, rel=0.1)
    assert lines.sees(place)
    assert not lines.sees(tuple(np.subtract(eye, feet)[:2]))


@seeded
@given(views, st.floats(0.1, 100), shares, shares, shares)
@example(View(640, 360, pose=Pose(0, -90)), 5, 0.5, 0.25, 0.25)
@example(View(640, 360, pose=Pose(0, 90)), 5, 0.5, 0.5, 0.2)
@example(View(640, 360), 5, 0.5, 0.5, 0)
def test_any_box_has_a_finite_range_even_in_the_sky_or_straight_down(view, mast_m, across, down, tall):
    x, y = across * view.width, down * view.height
    sight = KnownMount((0, 0, mast_m)).sightlines(view).sight((x - 1, y, x + 1, y + tall * view.height))
    distance_m, doubt_m = range_m(sight, 1.7, 0.1)
    assert 0 <= distance_m <= 300.001 and 0 <= doubt_m < math.inf
    assert math.hypot(*sight.bearing) == pytest.approx(1)


@seeded
@given(views, st.floats(0.01, 0.99), st.floats(0.01, 0.99), st.floats(1, 5000))
def test_a_window_comes_back_from_its_bearing_and_slides_into_the_picture(view, across, down, side):
    window = square(across * view.width, down * view.height, side)
    assert Patch.of(window, view).window(view) == pytest.approx(window, abs=1e-4)
    x1, y1, x2, y2 = slid_inside(window, view)
    assert min(x1, y1, view.width - x2, view.height - y2) >= -1e-9
    assert (x2 - x1, y2 - y1) == pytest.approx((min(side, view.width), min(side, view.height)))


@seeded
@given(boxes, boxes)
def test_overlap_is_the_share_of_cells_that_two_boxes_have_in_common(a, b):
    one, other = ({(x, y) for x in range(x1, x2) for y in range(y1, y2)} for x1, y1, x2, y2 in (a, b))
    assert overlap(a, b) == pytest.approx(len(one & other) / max(len(one | other), 1))


@seeded
@given(st.lists(st.floats(1, 6), min_size=4, max_size=9), st.booleans(), corners, st.sampled_from([0, 99_000]))
def test_a_zone_s_depth_is_the_distance_to_its_outline_and_positive_inside(radii, reverse, point, far_m):
    star = np.multiply(radii, np.exp(1j * math.tau * np.arange(len(radii)) / len(radii)))[:: -1 if reverse else 1]
    outline = np.column_stack([star.real, star.imag])
    depth = Zone(name="z", polygon=(outline + far_m).tolist()).depth((point[0] + far_m, point[1] + far_m))
    assert abs(depth) == pytest.approx(distance_to([*outline, outline[0]], point), abs=0.06)
    if abs(depth) > 0.06:
        winding = np.angle(np.roll(star - complex(*point), -1) / (star - complex(*point))).sum()
        assert (depth > 0) == (abs(winding) > math.pi)


@seeded
@given(st.lists(st.integers(-3, 3), min_size=13, max_size=13), corners, corners)
def test_a_step_crosses_a_bent_tripwire_if_it_ends_on_the_other_side_even_through_a_corner(ys, start, end):
    line = [(-7, ys[0]), *zip(range(-6, 7), ys, strict=True), (7, ys[-1])]
    start, end = ((x, y + 0.5) if y == ys[x + 6] else (x, y) for x, y in (start, end))
    was_north, is_north = (y > ys[x + 6] for x, y in (start, end))
    crossed = [Zone(name="z", line=line, towards=side).is_crossed(start, end) for side in ("both", "left", "right")]
    assert crossed == [was_north != is_north, was_north < is_north, was_north > is_north]
    fences = Fences(list(pairwise(line)))
    assert fences.is_crossed(start, end) or was_north == is_north
    assert not fences.is_crossed((start[0], 4), (end[0], 5))


@seeded
@given(st.lists(corners, min_size=2, max_size=5), corners, shares)
@example([(0, 0), (0, 0), (3, 0)], (1, 1), 0.5)
def test_a_fence_is_as_far_as_its_nearest_point_even_if_a_corner_is_given_twice(line, point, share):
    line = [*line, (7, 7)]
    fences, length_m = Fences(list(pairwise(line))), sum(math.dist(*ends) for ends in pairwise(line))
    assert fences.distance_m(point) == pytest.approx(distance_to(line, point), abs=0.1)
    assert fences.distance_m(tuple(points_along(line, [share * length_m])[0])) == pytest.approx(0, abs=1e-9)
