"""Eight-state Kalman filters for many boxes at once, stepped by elapsed seconds.

A box is four numbers, each with a rate. No noise couples them, so the 8 x 8 filter falls apart into four 2 x 2
filters with closed forms, and one array operation serves every axis of every track.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats

MEAN, RATE, VARIANCE, COVARIANCE, RATE_VARIANCE = range(5)


class BoxFilters:
    """`state` is 5 x tracks x 4: the moments named above, for each axis of each track.

    A rate fades over `persistence_s` (an Ornstein-Uhlenbeck process). Infinity gives constant velocity.
    """

    def __init__(self, persistence_s: float = math.inf) -> None:
        self._persistence_s = persistence_s
        self.state: Floats = np.zeros((5, 0, 4))

    def add(self, measured: Floats, variance: Floats, rate_variance: Floats) -> None:
        """Start a filter at rest for each row."""
        new = np.zeros((5, len(measured), 4))
        new[MEAN], new[VARIANCE], new[RATE_VARIANCE] = measured, variance, rate_variance
        self.state = np.concatenate((self.state, new), axis=1)

    def keep(self, rows: list[int]) -> None:
        self.state = self.state.take(rows, axis=1)

    def predict(self, elapsed_s: float, diffusion: Floats) -> None:
        """`diffusion` is the variance that each rate gains in a second."""
        transition, noise = _step(round(elapsed_s * 1e6) / 1e6, self._persistence_s)
        self.state = transition.dot(self.state.reshape(5, -1)).reshape(self.state.shape) + noise * diffusion

    def jolt(self, row: int, rate_variance: Floats, ago_s: float) -> None:
        """Allow for a sudden change of one filter's rates, `ago_s` before now."""
        self.state[VARIANCE:, row] += np.multiply.outer((ago_s**2, ago_s, 1.0), rate_variance)

    def loosen(self, row: int, variance: Floats) -> None:
        """Allow for a sudden move of one box that leaves its rates as they were."""
        self.state[VARIANCE, row] += variance

    def correct(self, rows: ArrayLike, innovation: Floats, noise: Floats) -> Floats:
        """Fold in measurements of variance `noise`, and return by how much each still exceeds its estimate."""
        index = np.asarray(rows)
        state = self.state.take(index, axis=1)
        mean, rate, variance, covariance, rate_variance = state[0], state[1], state[2], state[3], state[4]
        total = variance + noise
        left, rate_gain = noise / total, covariance / total
        residual: Floats = left * innovation
        mean += innovation - residual
        rate += rate_gain * innovation
        rate_variance -= rate_gain * covariance
        covariance *= left
        variance *= left
        self.state[:, index] = state
        return residual


@lru_cache(maxsize=64)
def _step(elapsed_s: float, persistence_s: float) -> tuple[Floats, Floats]:
    """The linear map of the five moments over one step, and what unit diffusion adds to them."""
    fading = elapsed_s / persistence_s
    kept = math.exp(-fading)
    if fading < 1e-3:  # The exact forms cancel to nothing here; these are their limits.
        reach, added = elapsed_s, (elapsed_s**3 / 3, elapsed_s**2 / 2, elapsed_s)
    else:
        reach = persistence_s * (1 - kept)
        rate_added = persistence_s * (1 - kept**2) / 2
        added = (persistence_s**2 * (elapsed_s - 2 * reach + rate_added), reach**2 / 2, rate_added)
    transition = [
        [1, reach, 0, 0, 0],
        [0, kept, 0, 0, 0],
        [0, 0, 1, 2 * reach, reach**2],
        [0, 0, 0, kept, kept * reach],
        [0, 0, 0, 0, kept**2],
    ]
    return np.array(transition), np.array([0, 0, *added]).reshape(5, 1, 1)
