"""How people move and how detectors err, as the odds that a box continues a track.

A box here is (centre x, centre y, width, height) in pixels. Lengths are in body heights, so that one setting
serves every range, lens and frame rate.
"""

import math

import numpy as np

from actors.arrays import Floats

TO_CENTRED = np.array([[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]])
TO_CORNERS = np.linalg.inv(TO_CENTRED)

PERSISTENCE_S = 6.0
SPEED = np.array([0.6, 0.15, 0.04, 0.08])
START_SPEED = np.array([0.7, 0.2, 0.04, 0.08])
BOX_ERROR = np.array([0.08, 0.07, 0.14, 0.13])
PERFECT_SCORE = 1.15
TAIL = 6.0
SEEN_AGAIN = 0.9
HIDDEN_S = 2.0
ARRIVALS = 0.01
CLUTTER = 0.3
CLUTTER_FALL = 10.0
LEAP_SPEED = np.array([2.0, 1.2, 0.3, 0.5])
LEAP = 0.03


def box_noise(boxes: Floats, scores: Floats) -> Floats:
    noise: Floats = ((boxes[:, 3] * (PERFECT_SCORE - scores))[:, None] * BOX_ERROR) ** 2
    return noise


def log_density(innovation: Floats, variance: Floats) -> Floats:
    """Eq. 2 as a Student-t density, whose long tails forgive a sharp turn or a badly drawn box."""
    mahalanobis = (innovation * innovation / variance) @ _ONES
    density: Floats = np.log(variance) @ _HALVES - (TAIL / 2 + 2) * np.log(mahalanobis + TAIL)
    return density + ((TAIL / 2 + 2) * math.log(TAIL) + math.log(1 + 2 / TAIL) - 2 * math.log(2 * math.pi))


_ONES, _HALVES = np.ones(4), np.full(4, -0.5)


def log_density_of_strangers(boxes: Floats, scores: Floats, elapsed_s: float) -> Floats:
    density: Floats = np.log(
        (ARRIVALS * elapsed_s + CLUTTER * np.exp(CLUTTER_FALL * (0.2 - scores))) / boxes[:, 3] ** 4
    )
    return density


def log_odds_of_showing(unseen_s: float, elapsed_s: float) -> float:
    chance = SEEN_AGAIN * min(elapsed_s / unseen_s, 1.0) * math.exp(min(elapsed_s - unseen_s, 0.0) / HIDDEN_S)
    return math.log(chance / (1 - chance))
