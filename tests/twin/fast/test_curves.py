import numpy as np
import pytest
from scipy.special import expit

from twin.fast.curves import logistic


def test_the_logistic_curve_is_scipy_s_and_never_overflows():
    odds = np.array([-np.inf, -1e4, -20, -1, 0, 0.3, 20, 1e4])
    with np.errstate(all="raise"):
        assert logistic(odds) == pytest.approx(expit(odds), abs=1e-15)
