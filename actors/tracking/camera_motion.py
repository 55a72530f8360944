"""Takes the camera's own motion out of the tracks, by carrying them into each new picture."""

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking.kalman import MEAN, RATE, VARIANCE

SLIP = 0.1
"""The share of a shift that may be wrong. Assumed: a head reports its pose late, and a moving camera sees parallax."""


def is_still(picture_motion: Floats) -> bool:
    """Whether a 2 x 3 map leaves every pixel where it was."""
    return bool(picture_motion.tolist() == [[1, 0, 0], [0, 1, 0]])


def carry_by_map(state: Floats, picture_motion: Floats) -> None:
    """Move filters of (x, y, width, height) by a 2 x 3 map of pixels."""
    (a, b, right), (c, d, down) = picture_motion.tolist()
    scale = abs(a * d - b * c) ** 0.5
    linear = np.array([[a, c, 0, 0], [b, d, 0, 0], [0, 0, scale, 0], [0, 0, 0, scale]])
    moved = state[: RATE + 1] @ linear
    moved[MEAN] += (right, down, 0, 0)
    state[VARIANCE:] *= scale**2
    state[VARIANCE] += (SLIP * (moved[MEAN] - state[MEAN])) ** 2
    state[: RATE + 1] = moved


def carry_by_pose(state: Floats, old: View, new: View) -> Floats:
    """The filters as `new` sees them. Those that it has turned its back on land far outside the picture."""
    turn = new.axes @ old.axes.T
    local = (state[MEAN, :, :2] - (old.width / 2, old.height / 2)) @ turn[:, :2].T + turn[:, 2] * old.focal_px
    depth = np.maximum(local[:, 2:], 1e-3 * old.focal_px)
    scale = new.focal_px / depth
    moved = state * scale
    moved[VARIANCE:] *= scale
    moved[MEAN, :, :2] = local[:, :2] * scale + (new.width / 2, new.height / 2)
    rate = state[RATE, :, :2] @ turn[:, :2].T
    moved[RATE, :, :2] = (rate[:, :2] - local[:, :2] * rate[:, 2:] / depth) * scale
    shift = moved[MEAN, :, :2] - state[MEAN, :, :2]
    moved[VARIANCE, :, :2] += np.minimum((SLIP * shift) ** 2, moved[MEAN, :, 3:] ** 2)
    return moved
