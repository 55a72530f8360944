"""The tracker of Parate et al., section III-D, as published: in the image, with a descriptor for every box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from actors.arrays import Descriptors, Floats
from actors.tracking.assignment import assign
from actors.tracking.gallery import Gallery, least_cosine_distances
from actors.tracking.kalman import MEAN, VARIANCE, BoxFilters
from actors.tracking.tracker import Match, Observation

MAHALANOBIS_GATE = 9.488
"""The 95 % point of chi-squared with four degrees of freedom. Eq. 2 is divided by it, to share Eq. 3's scale."""

# The paper gives none of the following. Errors are of (u, v, aspect ratio, h), in body heights but for the ratio.
LEAST_SCORE = 0.45
GALLERY_SIZE = 100
BOX_ERROR = np.array([0.05, 0.05, 0.1, 0.1])
START_SPEED = np.array([0.8, 0.4, 0.05, 0.1])
SPEED_CHANGE_IN_A_SECOND = np.array([0.5, 0.25, 0.05, 0.1])


@dataclass(slots=True)
class _Track:
    identity: int
    seen_s: float
    gallery: Gallery


class PaperTracker:
    """Eq. 1 with `motion_weight` as λ. A track ends after `lifetime_s` without a box: I_max, in seconds.

    It knows nothing of the camera's motion. Where a box or a track has no descriptor, Eq. 2 decides alone.
    """

    def __init__(
        self, *, motion_weight: float = 0.5, max_cosine_distance: float = 0.9, lifetime_s: float = 3.0
    ) -> None:
        self._motion_weight, self._max_cosine_distance, self._lifetime_s = (
            motion_weight,
            max_cosine_distance,
            lifetime_s,
        )
        self._filters = BoxFilters()
        self._tracks: list[_Track] = []
        self._identities = 0
        self._time_s = 0.0

    def doubts(self, seen: Observation) -> Sequence[int]:
        """Every box that is a person."""
        return [row for row, (*_, score) in enumerate(seen.boxes.tolist()) if score >= LEAST_SCORE]

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        self._advance(seen.time_s)
        used = list(self.doubts(seen))
        if not used:
            return []
        corners = seen.boxes[used, :4].astype(float)
        size = np.maximum(corners[:, 2:] - corners[:, :2], 1.0)
        measured = np.column_stack((corners[:, :2] + size / 2, size[:, 0] / size[:, 1], size[:, 1]))
        noise = _variance(measured, BOX_ERROR)
        innovation = measured - self._filters.state[MEAN][:, None]
        mahalanobis = (innovation**2 / (self._filters.state[VARIANCE][:, None] + noise)).sum(axis=2)

        chosen = assign(self._gain(mahalanobis, [descriptors.get(row) for row in used]))
        if chosen:
            rows, columns = list(chosen), list(chosen.values())
            self._filters.correct(rows, innovation[rows, columns], noise[columns])
        fresh = sorted(set(range(len(used))) - set(chosen.values()))
        self._filters.add(measured[fresh], noise[fresh], _variance(measured[fresh], START_SPEED))
        for column in fresh:
            self._identities += 1
            chosen[len(self._tracks)] = column
            self._tracks.append(_Track(self._identities, seen.time_s, Gallery(GALLERY_SIZE)))

        matches = []
        for row, column in chosen.items():
            track = self._tracks[row]
            track.seen_s = seen.time_s
            if used[column] in descriptors:
                track.gallery.add(descriptors[used[column]])
            x1, y1, x2, y2, score = seen.boxes[used[column]].tolist()
            matches.append(Match(track.identity, (x1, y1, x2, y2), score))
        return matches

    def _advance(self, now_s: float) -> None:
        alive = [row for row, track in enumerate(self._tracks) if now_s - track.seen_s <= self._lifetime_s]
        self._tracks = [self._tracks[row] for row in alive]
        self._filters.keep(alive)
        diffusion = _variance(self._filters.state[MEAN], SPEED_CHANGE_IN_A_SECOND)
        self._filters.predict(max(now_s - self._time_s, 0.0), diffusion)
        self._time_s = now_s

    def _gain(self, mahalanobis: Floats, descriptors: list[Descriptors | None]) -> Floats:
        """What each pair saves against the dearest cost that Eq. 1 can give, or zero outside either gate."""
        motion = mahalanobis / MAHALANOBIS_GATE
        cosine = np.full_like(motion, np.nan)
        if described := {column: found for column, found in enumerate(descriptors) if found is not None}:
            galleries = [track.gallery for track in self._tracks]
            cosine[:, list(described)] = least_cosine_distances(galleries, list(described.values()))
        cost = np.where(np.isnan(cosine), motion, self._motion_weight * motion + (1 - self._motion_weight) * cosine)
        return np.where((motion > 1) | (cosine > self._max_cosine_distance), 0.0, 2 - cost)


def _variance(boxes: Floats, deviation: Floats) -> Floats:
    scale = boxes[:, [3, 3, 2, 3]]
    scale[:, 2] = 1.0
    return (scale * deviation) ** 2
