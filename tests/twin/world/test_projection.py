import math

import numpy as np
import py360convert
import pytest

from actors.geometry import Pose, View
from twin.world.panorama import Depth, Panorama

ROWS, COLUMNS = 2048, 4096
WAVES = 150  # Radians of phase to one of direction: a pixel of a 60° view is up to 34 grey levels.


@pytest.fixture(scope="module")
def coded():
    """For each of east, north and up, a panorama of the sine and cosine of that part of a texel's direction."""
    bearing = ((np.arange(COLUMNS, dtype=np.float32) + 0.5) / COLUMNS - 0.5) * math.tau
    elevation = (0.5 - (np.arange(ROWS, dtype=np.float32)[:, None] + 0.5) / ROWS) * math.pi
    parts = np.cos(elevation) * np.sin(bearing), np.cos(elevation) * np.cos(bearing), np.sin(elevation) + 0 * bearing
    return [
        np.dstack([(128 + 127 * wave(WAVES * part)).astype(np.uint8) for part in (*parts, parts[0])])
        for wave in (np.sin, np.cos)
    ]


@pytest.mark.parametrize(
    ("pan_deg", "tilt_deg", "zoom"),
    [(0, 0, 1), (37.3, -18, 1), (180, -10, 1), (-179.5, 25, 3), (530, -75, 1), (-100, -90, 1), (90, 85, 2)],
)
def test_a_view_is_within_a_pixel_of_py360convert(coded, pan_deg, tilt_deg, zoom):
    view = View(640, 360, 60, Pose(pan_deg, tilt_deg, zoom))
    half_width = math.tan(math.radians(30)) / zoom
    fov_deg = [2 * math.degrees(math.atan(half)) for half in (half_width, half_width * 360 / 640)]
    ours = [Panorama(code, Depth.open_ground()).view(view) for code in coded]
    theirs = [py360convert.e2p(code[..., :3], fov_deg, pan_deg, tilt_deg, (360, 640)) for code in coded]
    phases = [(cos - np.float32(127.5)) + 1j * (sin - np.float32(127.5)) for sin, cos in (ours, theirs)]
    apart_rad = np.linalg.norm(np.angle(phases[0] / phases[1]), axis=-1) / WAVES
    # py360convert puts the field of view between the outermost pixel centres, which alone makes 0.7 px in a corner.
    assert apart_rad.max() * 320 / half_width < 1
    assert np.median(apart_rad) * 320 / half_width < 0.5


def test_a_small_view_of_fine_detail_shows_its_mean():
    stripes = np.zeros((ROWS, COLUMNS, 4), np.uint8)
    stripes[:, ::2] = 200
    assert np.abs(Panorama(stripes, Depth.open_ground()).view(View(160, 90)).astype(int) - 100).max() <= 1
