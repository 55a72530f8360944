"""How the whole picture moved between two frames, for a camera that reports no pose."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Boxes, Floats, Image

# All assumed.
THUMBNAIL_PIXELS = 192 * 108
"""Enough to measure a shift to about a thousandth of the picture's width."""
PERSON_SCORE = 0.3
"""Boxes from this score up are taken for people, whose motion is not the camera's."""
STILL_LEVELS = 6
"""A change of grey level that noise and compression seldom exceed."""
STILL_SHARE = 0.25
"""The picture is still when fewer than this share of its corners have changed."""
MOST_CORNERS = 60
FEWEST_CORNERS = 8
FIT_PX = 1.5
"""How far from the fitted motion a corner may land, in the thumbnail. It allows for some parallax."""
NOISE_PX = 0.15
"""A fitted motion that moves no corner this far is sensor noise or a change of light."""
MOST_ZOOM = 1.5
"""Corners cannot be followed through more, so such a fit is chance."""


class PictureMotion:
    """Follows the background's corners from one thumbnail to the next, and fits a shift, a roll and a zoom."""

    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._thumbnail: Image = np.zeros((0, 0), np.uint8)
        self._corners: NDArray[np.float32] = np.zeros((0, 2), np.float32)

    def estimate(self, image: Image, boxes: Boxes) -> Floats | None:
        """The 2 x 3 map from the last picture's pixels to this one's, or None if that cannot be told."""
        thumbnail = _thumbnail(image)
        scale = np.divide(image.shape[1::-1], thumbnail.shape[::-1])
        motion = None
        if image.shape == self._shape and len(self._corners) >= FEWEST_CORNERS:
            if self._is_still(thumbnail):
                return np.eye(2, 3)  # The old thumbnail stays, so that a slow drift adds up until it shows.
            motion = self._fit(thumbnail)
        self._shape, self._thumbnail = image.shape, thumbnail
        self._corners = _background_corners(thumbnail, boxes, scale)
        if motion is None:
            return None
        linear = motion[:, :2] * scale[:, None] / scale
        shift = (motion[:, 2] + 0.5 - motion[:, :2] @ (0.5, 0.5)) * scale  # OpenCV's pixel centres are whole numbers.
        return np.column_stack((linear, shift))

    def _is_still(self, thumbnail: Image) -> bool:
        x, y = self._corners.astype(int).T
        changed = cv2.absdiff(thumbnail, self._thumbnail)[y, x] > STILL_LEVELS
        return bool(np.count_nonzero(changed) < STILL_SHARE * len(x))

    def _fit(self, thumbnail: Image) -> Floats | None:
        """Corners can be followed only so far. If few agree, try again from the whole picture's best shift."""
        motion, agreeing = self._follow(thumbnail, (0.0, 0.0))
        if agreeing < len(self._corners) / 2:
            again, agreeing_again = self._follow(thumbnail, _best_shift(self._thumbnail, thumbnail))
            if agreeing_again > agreeing:
                motion, agreeing = again, agreeing_again
        if motion is None or agreeing < FEWEST_CORNERS:
            return None
        moved_px = self._corners @ (motion[:, :2] - np.eye(2)).T + motion[:, 2]
        return motion if np.abs(moved_px).max() > NOISE_PX else np.eye(2, 3)

    def _follow(self, thumbnail: Image, shift_px: tuple[float, float]) -> tuple[Floats | None, int]:
        """The motion that most corners agree on, and how many do."""
        landed, found, _ = cv2.calcOpticalFlowPyrLK(
            self._thumbnail,
            thumbnail,
            self._corners,
            self._corners + np.array(shift_px, np.float32),
            winSize=(11, 11),
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        followed = found.ravel() > 0
        if np.count_nonzero(followed) < FEWEST_CORNERS:
            return None, 0
        motion, agreeing = cv2.estimateAffinePartial2D(
            self._corners[followed], landed[followed], ransacReprojThreshold=FIT_PX, maxIters=200
        )
        if motion is None or not 1 / MOST_ZOOM < np.hypot(motion[0, 0], motion[1, 0]) < MOST_ZOOM:
            return None, 0
        return np.asarray(motion, float), int(np.count_nonzero(agreeing))


def _best_shift(before: Image, after: Image) -> tuple[float, float]:
    """By phase correlation, which reaches to nearly half the picture."""
    size = (96, 64)
    old, new = (cv2.resize(picture, size).astype(np.float32) for picture in (before, after))
    (right, down), _ = cv2.phaseCorrelate(old - old.mean(), new - new.mean())
    return right * before.shape[1] / size[0], down * before.shape[0] / size[1]


def _thumbnail(image: Image) -> Image:
    height, width = image.shape[:2]
    shrink = min((THUMBNAIL_PIXELS / (width * height)) ** 0.5, 1.0)
    size = max(round(width * shrink), 1), max(round(height * shrink), 1)
    double = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(
        cv2.resize(cv2.cvtColor(double, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA), np.uint8
    )


def _background_corners(thumbnail: Image, boxes: Boxes, scale: Floats) -> NDArray[np.float32]:
    background = np.ones_like(thumbnail)
    people = boxes[boxes[:, 4] >= PERSON_SCORE, :4] / np.tile(scale, 2) + (-2, -2, 3, 3)
    for x1, y1, x2, y2 in people.clip(0).astype(int).tolist():
        background[y1:y2, x1:x2] = 0
    corners = cv2.goodFeaturesToTrack(thumbnail, MOST_CORNERS, 0.01, 9, mask=background)
    return np.asarray([] if corners is None else corners, np.float32).reshape(-1, 2)
