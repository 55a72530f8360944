"""What each person has looked like (Eq. 3), and what a cosine distance is worth as evidence."""

from collections.abc import Sequence

import numpy as np

from actors.arrays import Descriptors, Floats

STRONGEST_EVIDENCE = 6.0
"""In nats. Assumed: look-alikes and spoilt crops keep any descriptor from being surer than about 400 to 1."""

PRIOR_SAMPLES = 3
LONGEST_AVERAGE = 200
SLOPE = 1.0


class Gallery:
    """The latest descriptors of one person."""

    __slots__ = ("_size", "descriptors")

    def __init__(self, size: int) -> None:
        self._size = size
        self.descriptors: Descriptors = np.zeros((0, 0), np.float32)

    def __len__(self) -> int:
        return len(self.descriptors)

    def add(self, descriptor: Descriptors) -> None:
        older = self.descriptors[: self._size - 1].reshape(-1, descriptor.size)
        self.descriptors = np.concatenate((descriptor.reshape(1, -1), older))


def least_cosine_distances(galleries: Sequence[Gallery], descriptors: Descriptors) -> Floats:
    """Eq. 3 for every gallery and descriptor. The row of an empty gallery is NaN."""
    distances = np.full((len(galleries), len(descriptors)), np.nan)
    rows, starts, stack, start = [], [], [], 0
    for row, gallery in enumerate(galleries):
        if size := len(gallery.descriptors):
            rows.append(row)
            starts.append(start)
            stack.append(gallery.descriptors)
            start += size
    if rows:
        distances[rows] = 1 - np.maximum.reduceat(np.concatenate(stack) @ descriptors.T, starts)
    return distances


class _Moments:
    """A running mean and variance that slowly forget."""

    def __init__(self) -> None:
        self.count, self.mean, self.variance = 0, 0.0, 0.0

    def add(self, value: float) -> None:
        self.count = min(self.count + 1, LONGEST_AVERAGE)
        step = value - self.mean
        self.mean += step / self.count
        self.variance += (step * (value - self.mean) - self.variance) / self.count


class DistanceScale:
    """Learns how far apart this encoder puts two looks at one person, and looks at two people.

    Encoders differ widely in both, and so do daylight and infrared. No fixed threshold would serve them all.
    """

    def __init__(self) -> None:
        self.same, self.different = _Moments(), _Moments()

    def evidence(self, distances: Floats) -> Floats:
        """The log-likelihood ratio of "the same person" to "someone else", taking both as equally wide normals."""
        same, different = self.same, self.different
        if not same.count and not different.count:
            return np.zeros_like(distances)
        near = same.mean if same.count else different.mean / 2
        far = different.mean if different.count else max(2 * near, 0.3)
        gap = max(far - near, 0.0)
        count = min(same.count, different.count)
        variance = (count * (same.variance + different.variance) / 2 + PRIOR_SAMPLES * (gap / 2) ** 2) / (
            count + PRIOR_SAMPLES
        )
        ratio = ((near + far) / 2 - distances) * (SLOPE * gap / (variance + 1e-4))
        ratio[np.isnan(ratio)] = 0.0
        return ratio.clip(-STRONGEST_EVIDENCE, STRONGEST_EVIDENCE)
