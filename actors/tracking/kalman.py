"""An eight-state Kalman filter for a box, stepped by elapsed seconds.

A box is four numbers, each with a rate. No noise couples them, so the 8 x 8 filter falls apart into four 2 x 2
filters with closed forms. At this size plain floats are several times quicker than arrays.
"""

import math
from typing import NamedTuple, TypeAlias

Four: TypeAlias = tuple[float, float, float, float]
"""One value for each number of a box."""


class Step(NamedTuple):
    """What a stretch of time does to any axis."""

    reach_s: float
    kept: float
    variance: float
    covariance: float
    rate_variance: float
    """This and the two before it are what unit diffusion adds."""


def step_over(elapsed_s: float, persistence_s: float = math.inf) -> Step:
    """A rate fades over `persistence_s` (an Ornstein-Uhlenbeck process). Infinity gives constant velocity."""
    fading = elapsed_s / persistence_s
    kept = math.exp(-fading)
    if fading < 1e-3:  # The exact forms cancel to nothing here; these are their limits.
        return Step(elapsed_s, kept, elapsed_s**3 / 3, elapsed_s**2 / 2, elapsed_s)
    reach_s, rate_variance = persistence_s * (1 - kept), persistence_s * (1 - kept * kept) / 2
    variance = persistence_s**2 * (elapsed_s - 2 * reach_s + rate_variance)
    return Step(reach_s, kept, variance, reach_s * reach_s / 2, rate_variance)


class Axis:
    """One number and its rate. It starts at rest."""

    __slots__ = ("covariance", "mean", "rate", "rate_variance", "variance")

    def __init__(self, mean: float, variance: float, rate_variance: float) -> None:
        self.mean, self.rate = mean, 0.0
        self.variance, self.covariance, self.rate_variance = variance, 0.0, rate_variance

    def copy(self) -> "Axis":
        twin = Axis(self.mean, self.variance, self.rate_variance)
        twin.rate, twin.covariance = self.rate, self.covariance
        return twin

    def predict(self, step: Step, diffusion: float) -> None:
        """`diffusion` is the variance that the rate gains in a second."""
        reach_s, kept, variance, covariance, rate_variance = step
        carried = self.covariance + reach_s * self.rate_variance
        self.mean += reach_s * self.rate
        self.rate *= kept
        self.variance += reach_s * (self.covariance + carried) + variance * diffusion
        self.covariance = kept * carried + covariance * diffusion
        self.rate_variance = kept * kept * self.rate_variance + rate_variance * diffusion

    def correct(self, innovation: float, noise: float) -> float:
        """Fold in a measurement of variance `noise`, and return by how much it still exceeds the mean."""
        total = self.variance + noise
        left, rate_gain = noise / total, self.covariance / total
        residual = left * innovation
        self.mean += innovation - residual
        self.rate += rate_gain * innovation
        self.rate_variance -= rate_gain * self.covariance
        self.covariance *= left
        self.variance *= left
        return residual

    def jolt(self, rate_variance: float, ago_s: float) -> None:
        """Allow for a sudden change of rate, `ago_s` before now."""
        self.variance += rate_variance * ago_s * ago_s
        self.covariance += rate_variance * ago_s
        self.rate_variance += rate_variance

    def rescale(self, scale: float) -> None:
        self.mean *= scale
        self.rate *= scale
        square = scale * scale
        self.variance *= square
        self.covariance *= square
        self.rate_variance *= square


BoxFilter: TypeAlias = tuple[Axis, Axis, Axis, Axis]


def start_filter(measured: Four, noise: Four, rate_variance: Four) -> BoxFilter:
    first, second, third, fourth = map(Axis, measured, noise, rate_variance)
    return first, second, third, fourth


def copied(box_filter: BoxFilter) -> BoxFilter:
    first, second, third, fourth = box_filter
    return first.copy(), second.copy(), third.copy(), fourth.copy()


def means(box_filter: BoxFilter) -> Four:
    first, second, third, fourth = box_filter
    return first.mean, second.mean, third.mean, fourth.mean


def rates(box_filter: BoxFilter) -> Four:
    first, second, third, fourth = box_filter
    return first.rate, second.rate, third.rate, fourth.rate
