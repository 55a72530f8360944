"""Two functions that turn a number into a chance. SciPy has both, but takes 0.2 s to import."""

from statistics import NormalDist

import numpy as np

from actors.arrays import Floats

normal_share = NormalDist().cdf


def logistic(odds: Floats) -> Floats:
    """Of the logarithm of the odds. In this form nothing overflows."""
    return 0.5 + 0.5 * np.tanh(odds / 2)
