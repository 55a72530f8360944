"""Fits a `Curve` by maximum likelihood."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from actors.arrays import Floats
from twin.fast.rates import Curve

DECAY = 20.0  # strong, since the thirty looks at one person are far from independent
STEPS = 300


def fit_chances(cues: Floats, outcomes: np.ndarray, hidden: int = 16) -> Curve:
    """The curve gives the log odds of each column of `outcomes`."""

    def loss(outputs: Floats) -> tuple[float, Floats]:
        return (np.logaddexp(0, outputs) - outcomes * outputs).sum(), expit(outputs) - outcomes

    return _fit(cues, loss, np.zeros(outcomes.shape[1]), hidden, 1.0)


def fit_spreads(cues: Floats, errors: Floats, hidden: int = 16) -> Curve:
    """The curve gives the middle of each column of `errors`, then the logarithm of its spread, as of a logistic."""
    count, unit = errors.shape[1], errors.std()

    def loss(outputs: Floats) -> tuple[float, Floats]:
        log_spread = outputs[:, count:] + np.log(unit)
        z = (errors - outputs[:, :count] * unit) * np.exp(-log_spread)
        slope = np.tanh(z / 2)
        total = (log_spread + 2 * np.logaddexp(z / 2, -z / 2)).sum()
        return total, np.hstack([-slope * unit * np.exp(-log_spread), 1 - slope * z])

    offsets = np.repeat([0, np.log(unit)], count)
    return _fit(cues, loss, offsets, hidden, np.repeat([unit, 1], count))


def _fit(
    cues: Floats, loss: Callable[[Floats], tuple[float, Floats]], offsets: Floats, hidden: int, units: Floats | float
) -> Curve:
    """Fits in standard units, and then folds those into the weights."""
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-6
    inputs = np.column_stack([(cues - mean) / spread, np.ones(len(cues))]).astype(np.float32)
    cut = inputs.shape[1] * hidden

    def layers(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return weights[:cut].reshape(-1, hidden), weights[cut:].reshape(hidden + 1, -1)

    def objective(weights: Floats) -> tuple[float, Floats]:
        inner, outer = layers(weights.astype(np.float32))
        middle = np.tanh(inputs @ inner)
        total, slopes = loss(middle @ outer[:-1] + outer[-1])
        slopes = slopes.astype(np.float32)
        back = inputs.T @ (slopes @ outer[:-1].T * (1 - middle**2))
        gradient = np.concatenate([back.ravel(), (middle.T @ slopes).ravel(), slopes.sum(axis=0)])
        return float(total + DECAY / 2 * weights @ weights) / len(cues), (gradient + DECAY * weights) / len(cues)

    start = np.random.default_rng(0).normal(0, 0.2, cut + (hidden + 1) * len(offsets))
    inner, outer = layers(minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)
    inner[:-1] /= spread[:, None]
    inner[-1] -= mean @ inner[:-1]
    outer *= units
    outer[-1] += offsets
    return Curve(inner=inner.tolist(), outer=outer.tolist())
