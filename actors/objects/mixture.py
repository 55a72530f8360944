"""The window sampler of Benito-Picazo et al., Eq. 1 to 6, and its uniform baseline."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from actors.arrays import Floats
from actors.geometry import Box
from actors.objects.patch import Patch
from actors.objects.windows import Look, Verdict, square

_MOST_ACTIVE = 256  # a camera at rest loses none over the edge; the oldest, whose weights are spent, go first


def valid_range(look: Look) -> tuple[Floats, Floats]:
    """Eq. 5: the least and the greatest column, row and side."""
    return np.array([0, 0, look.sides_px[0]]), np.array([look.view.width, look.view.height, look.sides_px[1]])


class Uniform:
    def windows(self, look: Look) -> list[Box]:
        return [square(*draw) for draw in look.rng.uniform(*valid_range(look), (look.count, 3)).tolist()]

    def learn(self, look: Look, verdict: Verdict) -> None:
        pass


@dataclass(slots=True)
class _Active:
    patch: Patch
    log_weight: float  # damped by a tenth at each frame, the weight itself would reach 0 in 324 of them


class Mixture:
    """A share `q` of the windows is uniform, and the rest fall round earlier hits. `sigma` is in sides of the hit.

    As printed, Eq. 6 does not sum to 1. Here the weights are scaled to do so, and each Gaussian is cut to Eq. 5's
    range. With no active detection, every window is uniform.
    """

    def __init__(self, alpha: float = 0.1, q: float = 0.5, sigma: float = 0.5) -> None:
        self._alpha, self._q, self._sigma = alpha, q, sigma
        self._active: list[_Active] = []

    def advance(self, look: Look) -> tuple[Floats, Floats]:
        """Eq. 1 to 5. Returns each active detection's column, row and side in this frame, and its share of weight.

        The two poses take the place of Eq. 2 to 4, which hold only for a steady pan at the picture's centre.
        """
        kept, means = [], []
        for each in self._active[-_MOST_ACTIVE:]:
            box = each.patch.window(look.view)
            if box and look.sides_px[0] - 1e-6 <= box[2] - box[0] <= look.sides_px[1] + 1e-6:
                kept.append(_Active(each.patch, each.log_weight + math.log(self._alpha)))
                means.append(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[2] - box[0]))
        self._active = kept
        shares = scipy.special.softmax([each.log_weight for each in kept]) if kept else np.zeros(0)
        return np.reshape(means, (-1, 3)), shares

    def windows(self, look: Look) -> list[Box]:
        """Eq. 6."""
        means, shares = self.advance(look)
        low, high = valid_range(look)
        draws = look.rng.uniform(low, high, (look.count, 3))
        if len(means):
            near = look.rng.random(look.count) >= self._q
            mean = means[look.rng.choice(len(means), np.count_nonzero(near), p=shares)]
            deviation = self._sigma * mean[:, 2:]
            least, most = (scipy.special.ndtr((edge - mean) / deviation) for edge in (low, high))
            draws[near] = mean + deviation * scipy.special.ndtri(look.rng.uniform(least, most))
        return [square(*draw) for draw in draws.tolist()]

    def learn(self, look: Look, verdict: Verdict) -> None:
        if verdict.hit:
            self._active.append(_Active(Patch.of(verdict.window, look.view), math.log(verdict.probability)))
