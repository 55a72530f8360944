"""The tracker of Parate et al., section III-D, as published: in the image, with a descriptor for every box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from actors.arrays import Descriptors, Floats
from actors.tracking.assignment import Pair, assign
from actors.tracking.boxes import FrameBoxes
from actors.tracking.gallery import Gallery, least_cosine_distances
from actors.tracking.kalman import BoxFilter, Four, means, start_filter, step_over
from actors.tracking.tracker import Match, Observation

MAHALANOBIS_GATE = 9.488
"""The 95 % point of chi-squared with four degrees of freedom. Eq. 2 is divided by it, to share Eq. 3's scale."""

# The paper gives none of the following. Errors are of (u, v, aspect ratio, h), in body heights but for the ratio.
GALLERY_SIZE = 100
BOX_ERROR = (0.05, 0.05, 0.1, 0.1)
START_SPEED = (0.8, 0.4, 0.05, 0.1)
SPEED_CHANGE_IN_A_SECOND = (0.5, 0.25, 0.05, 0.1)


@dataclass(slots=True)
class _Track:
    identity: int
    filter: BoxFilter
    seen_s: float
    gallery: Gallery


class PaperTracker:
    """Eq. 1 with `motion_weight` as λ. A track ends after `lifetime_s` without a box: I_max, in seconds.

    It knows nothing of the camera's motion. Where a box or a track has no descriptor, Eq. 2 decides alone.
    """

    def __init__(
        self, *, motion_weight: float = 0.5, max_cosine_distance: float = 0.9, lifetime_s: float = 3.0
    ) -> None:
        self._motion_weight = motion_weight
        self._max_cosine_distance = max_cosine_distance
        self._lifetime_s = lifetime_s
        self._tracks: list[_Track] = []
        self._identities = 0
        self._time_s = 0.0

    def doubts(self, seen: Observation) -> Sequence[int]:
        """Every confident box."""
        return FrameBoxes(seen.boxes, seen.view).confident

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        """The people in this frame, with their boxes as detected."""
        self._predict(seen.time_s)
        boxes = FrameBoxes(seen.boxes, seen.view)
        measured = [(u, v, width / height, height) for u, v, width, height in map(boxes.centred, boxes.confident)]
        looks = [descriptors.get(row) for row in boxes.confident]
        chosen = assign(self._gains(measured, looks))
        owners = {column: self._tracks[row] for row, column in chosen.items()}

        matches = []
        for column, (row, box, look) in enumerate(zip(boxes.confident, measured, looks, strict=True)):
            noise = _variance(box, BOX_ERROR)
            if track := owners.get(column):
                track.seen_s = seen.time_s
                for axis, value, variance in zip(track.filter, box, noise, strict=True):
                    axis.correct(value - axis.mean, variance)
            else:
                self._identities += 1
                box_filter = start_filter(box, noise, _variance(box, START_SPEED))
                track = _Track(self._identities, box_filter, seen.time_s, Gallery(GALLERY_SIZE))
                self._tracks.append(track)
            if look is not None:
                track.gallery.add(look)
            x1, y1, x2, y2, score = boxes.rows[row]
            matches.append(Match(track.identity, (x1, y1, x2, y2), score))
        return matches

    def _predict(self, now_s: float) -> None:
        step, self._time_s = step_over(max(now_s - self._time_s, 0.0)), now_s
        self._tracks = [track for track in self._tracks if now_s - track.seen_s <= self._lifetime_s]
        for track in self._tracks:
            diffusions = _variance(means(track.filter), SPEED_CHANGE_IN_A_SECOND)
            for axis, diffusion in zip(track.filter, diffusions, strict=True):
                axis.predict(step, diffusion)

    def _gains(self, measured: list[Four], looks: list[Descriptors | None]) -> dict[Pair, float]:
        """What each pair inside both gates saves against the dearest cost that Eq. 1 can give."""
        if not (self._tracks and measured):
            return {}
        motion = self._mahalanobis(measured) / MAHALANOBIS_GATE
        cosine = least_cosine_distances([track.gallery for track in self._tracks], looks)
        cost = np.where(np.isnan(cosine), motion, self._motion_weight * motion + (1 - self._motion_weight) * cosine)
        allowed = (motion <= 1) & ~(cosine > self._max_cosine_distance)
        return {(row, column): 2 - cost.item(row, column) for row, column in np.argwhere(allowed).tolist()}

    def _mahalanobis(self, measured: list[Four]) -> Floats:
        """Eq. 2 for every track and box."""
        expected = np.array([means(track.filter) for track in self._tracks])[:, None]
        variance = np.array([[axis.variance for axis in track.filter] for track in self._tracks])[:, None]
        noise = np.array([_variance(box, BOX_ERROR) for box in measured])
        distances: Floats = ((np.array(measured) - expected) ** 2 / (variance + noise)).sum(axis=2)
        return distances


def _variance(box: Four, deviation: Four) -> Four:
    height, (of_u, of_v, of_ratio, of_height) = box[3], deviation
    return (of_u * height) ** 2, (of_v * height) ** 2, of_ratio**2, (of_height * height) ** 2
