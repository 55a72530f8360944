import math

import numpy as np
import pytest
from scipy.linalg import expm

from actors.tracking.kalman import start_filter, step_over


def textbook_step(elapsed_s, persistence_s, diffusion):
    """The 8 x 8 transition and process noise, by Van Loan's matrix exponential."""
    drift = np.kron([[0, 1], [0, -1 / persistence_s]], np.eye(4))
    both = expm(elapsed_s * np.block([[-drift, np.diag([0, 0, 0, 0, *diffusion])], [np.zeros((8, 8)), drift.T]]))
    transition = both[8:, 8:].T
    return transition, transition @ both[:8, 8:]


@pytest.mark.parametrize("persistence_s", [math.inf, 10.0, 0.5])
def test_the_closed_forms_agree_with_a_full_eight_state_filter_at_uneven_steps(persistence_s):
    rng = np.random.default_rng(0)
    start, noise, rate_variance, diffusion = rng.uniform(1, 9, (4, 4))
    axes = start_filter(start, noise, rate_variance)
    mean, covariance, observe = np.r_[start, np.zeros(4)], np.diag(np.r_[noise, rate_variance]), np.eye(4, 8)

    for elapsed_s in (0.125, 1.0, 0.03, 2.5):
        measured = rng.uniform(0, 20, 4)
        for index, axis in enumerate(axes):
            axis.predict(step_over(elapsed_s, persistence_s), diffusion[index])
            axis.correct(measured[index] - axis.mean, noise[index])

        transition, process_noise = textbook_step(elapsed_s, persistence_s, diffusion)
        mean, covariance = transition @ mean, transition @ covariance @ transition.T + process_noise
        gain = covariance @ observe.T @ np.linalg.inv(observe @ covariance @ observe.T + np.diag(noise))
        mean, covariance = mean + gain @ (measured - mean[:4]), (np.eye(8) - gain @ observe) @ covariance

    moments = np.r_[mean, covariance.diagonal()[:4], covariance.diagonal(4), covariance.diagonal()[4:]]
    found = [(axis.mean, axis.rate, axis.variance, axis.covariance, axis.rate_variance) for axis in axes]
    assert np.transpose(found).ravel() == pytest.approx(moments)
