import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.geometry import Pose, View, wrap_deg


@pytest.mark.parametrize(("pan", "tilt", "expected"), [(0, 0, (0, 1, 0)), (90, 0, (1, 0, 0)), (180, -90, (0, 0, -1))])
def test_pan_is_clockwise_from_north_and_tilt_is_positive_up(pan, tilt, expected):
    assert View(640, 360, pose=Pose(pan, tilt)).rays((320, 180)) == pytest.approx(expected, abs=1e-12)


def test_the_right_edge_is_half_the_field_of_view_off_the_axis():
    east, north, _ = View(640, 360, 60).rays((640, 180))
    assert np.degrees(np.arctan2(east, north)) == pytest.approx(30)


@settings(derandomize=True)
@given(st.floats(-180, 180), st.floats(-90, 90), st.floats(1, 30), st.floats(0, 640), st.floats(0, 360))
def test_a_pixel_s_ray_projects_back_onto_it(pan, tilt, zoom, x, y):
    view = View(640, 360, pose=Pose(pan, tilt, zoom))
    pixel, depth = view.project(7 * view.rays((x, y)))
    assert (*pixel, depth) == pytest.approx((x, y, 7), abs=1e-6)


def test_angles_wrap_at_the_south():
    assert [wrap_deg(angle) for angle in (190, -190, 720, 45)] == [-170, 170, 0, 45]
