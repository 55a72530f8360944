"""How people move and how detectors err, as the odds that a box continues a track.

A box here is (centre x, centre y, width, height) in pixels. Lengths are in body heights, so that one setting serves
every range, lens and frame rate. Densities are logarithms. A figure is an assumption unless it names a source.
"""

import math
from functools import lru_cache

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking.kalman import MEAN, RATE

WALK_HEIGHTS_S = 0.7
"""The spread of speeds along any one direction on the ground: 1.2 m/s."""
UNEXPLAINED_HEIGHTS_S = np.array([0.0, 0.15, 0.08, 0.04])
"""Motion that the view does not account for: an unknown tilt, sloping ground, swinging limbs, stooping."""
PERSISTENCE_S = 10.0
"""How long people keep to a speed and a heading."""
RESTLESS = 0.2
"""Over that time, anyone may change pace by this share of a walk, squared..."""
BRISK = 0.4
"""...plus this share of their own speed, squared. Those who stand mostly go on standing."""
SPRINT_WALKS = 3.0
"""One kind of leap: a sprint from rest, or a dead stop, as a multiple of a walk."""
CLIMB_HEIGHTS_S = np.array([0.3, 1.3, 0.2, 0.6])
"""The other kind: a climb, a crouch or a drop."""
LEAPS_PER_S = 0.4
"""Of each kind, shared among all in view: in a crowd, a missing box more likely means that someone is hidden.

It is far more than people really make, since those who leap are the ones who must not be lost.
"""
LEAP_UNSEEN_S = 0.5
"""How long a detector usually misses someone in the odd postures of a leap."""

BOX_ERROR = np.array([0.09, 0.09, 0.18, 0.14])
FLAWLESS_SCORE = 1.15
"""A box errs by BOX_ERROR times its score's shortfall from this. Measured on YOLOX-Nano in MOTChallenge footage."""
TAIL = 10.0
"""Degrees of freedom of the errors' Student-t distribution."""

SEEN_AGAIN = 0.9
"""The chance that someone who had a box in one frame has one in the next."""
HIDDEN_S = 1.0
"""How long someone without a box usually stays so."""
ARRIVALS_PER_S = 0.01
"""New people, for each one tracked and each unit of box space: a body height each of x, y, width and height."""
CLUTTER_AT_ZERO = 20.0
CLUTTER_FALL = 10.0
"""False boxes for each unit of box space, at score zero, and how their logarithm falls with the score."""

_SUM, _MINUS_HALF_SUM = np.ones(4), np.full(4, -0.5)
_HEIGHT = np.outer([0.0, 0.0, 0.0, 1.0], np.ones(4))
"""Copies a box's height to all four columns. On arrays this small, a product is much quicker than broadcasting."""
_HEIGHT_TIMES_ERROR, _HEIGHT_TIMES_CLIMB = _HEIGHT * BOX_ERROR, _HEIGHT * CLIMB_HEIGHTS_S
_UNEXPLAINED = _HEIGHT * UNEXPLAINED_HEIGHTS_S**2
_LOG_ODDS_OF_SEEN_AGAIN = math.log(SEEN_AGAIN / (1 - SEEN_AGAIN))
_POWER = TAIL / 2 + 2
_NORMALISER = _POWER * math.log(TAIL) + math.log(1 + 2 / TAIL) - 2 * math.log(2 * math.pi)


def speed_variance(boxes: Floats, view: View) -> Floats:
    """How fast a walker may change each number of these boxes, in pixels a second, squared.

    A step away from the camera lifts a box by the sine of the angle it is seen from, and shrinks it by one part in
    its range.
    """
    slopes, offsets = _perspective(view.pose.tilt_deg, view.focal_px, view.height)
    walking, squares = boxes.dot(slopes) + offsets, boxes * boxes
    variance: Floats = walking * walking * squares.dot(_HEIGHT) + squares.dot(_UNEXPLAINED)
    return variance


@lru_cache(maxsize=16)
def _perspective(tilt_deg: float, focal_px: float, height_px: int) -> tuple[Floats, Floats]:
    """The linear map from a box to the rates, in heights a second, that a walk gives its four numbers."""
    sin_tilt, cos_tilt = math.sin(math.radians(tilt_deg)), math.cos(math.radians(tilt_deg))
    slopes = np.zeros((4, 4))
    slopes[1, 1], slopes[3, 2], slopes[3, 3] = cos_tilt, 0.4, 1.0  # People are about 0.4 as wide as tall.
    offsets = np.array([1.0, -sin_tilt - cos_tilt * height_px / 2 / focal_px, 0.0, 0.0])
    return WALK_HEIGHTS_S * slopes / focal_px, WALK_HEIGHTS_S * offsets


def diffusion(state: Floats, view: View) -> Floats:
    """The variance that each rate gains in a second. The faster someone goes, the more their pace can change."""
    rate, per_s = state[RATE], 2 / PERSISTENCE_S
    variance: Floats = (per_s * RESTLESS) * speed_variance(state[MEAN], view) + (per_s * BRISK) * rate * rate
    return variance


def leap_variances(boxes: Floats, view: View) -> Floats:
    """The variance that a sprint adds to each rate, and that a climb does: 2 x boxes x 4."""
    return np.array([SPRINT_WALKS**2 * speed_variance(boxes, view), boxes.dot(_HEIGHT_TIMES_CLIMB) ** 2])


def box_noise(boxes: Floats, scores: Floats) -> Floats:
    """The variance of each number of each box. No detector is right to better than half a pixel."""
    error: Floats = boxes.dot(_HEIGHT_TIMES_ERROR) * (FLAWLESS_SCORE - scores)
    return error * error + 0.25


def log_density(innovation: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The density of each innovation, and Eq. 2. Long tails forgive a sharp turn or a badly drawn box."""
    mahalanobis = (innovation * innovation / variance).reshape(-1, 4).dot(_SUM)
    density = np.log(variance).reshape(-1, 4).dot(_MINUS_HALF_SUM) - _POWER * np.log(mahalanobis + TAIL)
    return (density + _NORMALISER).reshape(variance.shape[:-1]), mahalanobis.reshape(variance.shape[:-1])


def log_density_of_stranger(height_px: float, score: float, arrivals: float) -> float:
    """The density of a box if it belongs to no track: someone new, or nobody."""
    per_unit = arrivals + CLUTTER_AT_ZERO * math.exp(-CLUTTER_FALL * score)
    return math.log(per_unit / (height_px**4 + 1.0))


def log_odds_of_showing(unseen_s: float, elapsed_s: float) -> float:
    """That a track has a box in this frame. The longer it has had none, the less any one frame is likely to."""
    if unseen_s <= elapsed_s:
        return _LOG_ODDS_OF_SEEN_AGAIN
    log_chance = math.log(SEEN_AGAIN * elapsed_s / unseen_s) - (unseen_s - elapsed_s) / HIDDEN_S
    return log_chance - math.log1p(-math.exp(log_chance))


def log_odds_of_leaping(span_s: float, missed_s: float, people: int) -> float:
    """That a track has a box in this frame after a leap within `span_s`, having been missed for `missed_s`."""
    return _LOG_ODDS_OF_SEEN_AGAIN + math.log(LEAPS_PER_S * span_s / people) - missed_s / LEAP_UNSEEN_S
