"""What each person has looked like (Eq. 3), and what a cosine distance is worth as evidence."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from actors.arrays import Descriptors, Floats

STRONGEST_EVIDENCE = 6.0
"""In nats. Assumed: look-alikes and spoilt crops keep any descriptor from being surer than about 400 to 1."""
PRIOR_SAMPLES = 3
"""How many distances the first guess at their spread is worth: that it is half the gap between the two means."""
LONGEST_AVERAGE = 200
"""In distances. Older ones fade, so that the scale follows the light."""
STRANGER_DISTANCE = 0.5
"""Assumed until two people have been compared."""
STALE_DRIFT = 0.35
"""How far towards a stranger's distance a look drifts once someone has turned or moved on. Seen in rendered sweeps."""


class Gallery:
    """The latest descriptors of one person, the newest first."""

    __slots__ = ("_size", "descriptors")

    def __init__(self, size: int) -> None:
        self._size = size
        self.descriptors: Descriptors = np.zeros((0, 0), np.float32)

    def __len__(self) -> int:
        return len(self.descriptors)

    def add(self, descriptor: Descriptors) -> None:
        older = self.descriptors[: self._size - 1].reshape(-1, descriptor.size)
        self.descriptors = np.concatenate((descriptor.reshape(1, -1), older))


def least_cosine_distances(galleries: Sequence[Gallery], descriptors: Sequence[Descriptors | None]) -> Floats:
    """Eq. 3 for every gallery and descriptor. It is NaN for an empty gallery, and where there is no descriptor."""
    stacks = {row: gallery.descriptors for row, gallery in enumerate(galleries) if len(gallery.descriptors)}
    looks = {column: look for column, look in enumerate(descriptors) if look is not None}
    shape = len(galleries), len(descriptors)
    if not (stacks and looks):
        return np.full(shape, np.nan)
    cosines = np.concatenate([*stacks.values()]).dot(np.array([*looks.values()]).reshape(len(looks), -1).T)
    least: Floats = 1 - np.maximum.reduceat(cosines, [0, *accumulate(map(len, stacks.values()))][:-1])
    if least.shape == shape:
        return least.astype(float)
    distances = np.full(shape, np.nan)
    distances[np.array([*stacks])[:, None], [*looks]] = least
    return distances


class _Moments:
    """A running mean and variance that slowly forget."""

    __slots__ = ("count", "mean", "variance")

    def __init__(self) -> None:
        self.count, self.mean, self.variance = 0, 0.0, 0.0

    def add(self, values: Sequence[float]) -> None:
        count, mean, variance = self.count, self.mean, self.variance
        for value in values:
            if not math.isnan(value):
                count += count < LONGEST_AVERAGE
                step = value - mean
                mean += step / count
                variance += (step * (value - mean) - variance) / count
        self.count, self.mean, self.variance = count, mean, variance


class DistanceScale:
    """Learns how far apart this encoder puts two looks at one person, and looks at two people.

    Encoders differ widely in both, and so do daylight and infrared. No fixed threshold would serve them all.
    """

    def __init__(self) -> None:
        self._same, self._different = _Moments(), _Moments()

    def learn(self, same: Sequence[float], different: Sequence[float]) -> None:
        """Take distances known to be within one person, and between two. NaN is unknown."""
        self._same.add(same)
        self._different.add(different)

    def evidence(self, distance: float, *, stale: bool = False) -> float:
        """The log-likelihood ratio of "the same person" to "someone else", taking both as equally wide normals.

        A `stale` gallery is of someone who has been out of sight. NaN says nothing either way.
        """
        same, different = self._same, self._different
        if math.isnan(distance) or not (same.count or different.count):
            return 0.0
        far = different.mean if different.count else max(2 * same.mean, STRANGER_DISTANCE)
        gap = max(far - same.mean, 0.0) if same.count else far / 2
        count = min(same.count, different.count)
        measured = (same.variance + different.variance) / 2
        variance = (count * measured + PRIOR_SAMPLES * gap * gap / 4) / (count + PRIOR_SAMPLES)
        if stale:
            gap *= 1 - STALE_DRIFT
        ratio = (far - gap / 2 - distance) * gap / (variance + 1e-6)
        return max(-STRONGEST_EVIDENCE, min(ratio, STRONGEST_EVIDENCE))
