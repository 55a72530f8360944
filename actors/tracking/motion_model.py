"""How people move and how detectors err, as the odds that a box continues a track.

A box here is (centre x, centre y, width, height) in pixels. Lengths are in body heights, so that one setting serves
every range, lens and frame rate. Densities are logarithms. Unless a figure names a source, it is a round
guess that was checked on MOTChallenge footage and on projected ETH and UCY paths.
"""

import math

from actors.geometry import View
from actors.tracking.kalman import BoxFilter, Four, Step

WALK_HEIGHTS_S = 0.7
"""The spread of speeds along any one direction on the ground: 1.2 m/s."""
UNEXPLAINED_HEIGHTS_S = (0.15, 0.08, 0.04)
"""Of y, width and height, beyond what the view accounts for: an unknown tilt, a slope, swinging limbs, stooping."""
PERSISTENCE_S = 10.0
"""How long people keep to a speed and a heading."""
RESTLESS = 0.2
"""Over that time, anyone may change pace by this share of a walk, squared..."""
BRISK = 0.4
"""...plus this share of their own speed, squared. Those who stand mostly go on standing."""
SPRINT_WALKS = 3.0
"""One kind of leap: a sprint from rest, or a dead stop, as a multiple of a walk."""
CLIMB_HEIGHTS_S = (0.3, 1.3, 0.2, 0.6)
"""The other kind: a climb, a crouch or a drop."""
FASTEST_HEIGHTS_S = 5.0
"""No leap is sought beyond 8.5 m/s."""
LEAPS_PER_S = 0.4
"""Of each kind, shared among all in view: in a crowd, a missing box more likely means that someone is hidden.

It is far more than people really make, since those who leap are the ones who must not be lost.
"""
LEAP_UNSEEN_S = 0.5
"""How long a detector usually misses someone in the odd postures of a leap."""

BOX_ERROR = (0.09, 0.09, 0.18, 0.14)
FLAWLESS_SCORE = 1.15
"""A box errs by BOX_ERROR times its score's shortfall from this. After YOLOX-Nano in MOTChallenge footage."""
TYPICAL_ERROR = 0.04
"""What that comes to across a fair box."""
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

_LOG_ODDS_OF_SEEN_AGAIN = math.log(SEEN_AGAIN / (1 - SEEN_AGAIN))
_POWER = TAIL / 2 + 2
_NORMALISER = _POWER * math.log(TAIL) + math.log(1 + 2 / TAIL) - 2 * math.log(2 * math.pi)
_X_ERROR, _Y_ERROR, _WIDTH_ERROR, _HEIGHT_ERROR = (error**2 for error in BOX_ERROR)
_Y_UNEXPLAINED, _WIDTH_UNEXPLAINED, _HEIGHT_UNEXPLAINED = (speed**2 for speed in UNEXPLAINED_HEIGHTS_S)


class Perspective:
    """What walking does to a box in one view.

    A step away from the camera lifts a box by the sine of the angle it is seen from, and shrinks it by one part in
    its range.
    """

    __slots__ = ("_lift_at_top", "_lift_per_px", "_shrink_per_px")

    def __init__(self, view: View) -> None:
        tilt = math.radians(view.pose.tilt_deg)
        self._shrink_per_px = WALK_HEIGHTS_S / view.focal_px
        self._lift_per_px = math.cos(tilt) * self._shrink_per_px
        self._lift_at_top = -WALK_HEIGHTS_S * math.sin(tilt) - self._lift_per_px * view.height / 2

    def speed_variance(self, y: float, height: float) -> Four:
        """How fast a walker may change each number of a box, in pixels a second, squared."""
        lift, shrink, square = self._lift_at_top + self._lift_per_px * y, self._shrink_per_px * height, height * height
        return (
            square * WALK_HEIGHTS_S * WALK_HEIGHTS_S,
            square * (lift * lift + _Y_UNEXPLAINED),
            square * (0.16 * shrink * shrink + _WIDTH_UNEXPLAINED),  # People are about 0.4 as wide as tall.
            square * (shrink * shrink + _HEIGHT_UNEXPLAINED),
        )

    def predict(self, box_filter: BoxFilter, step: Step) -> None:
        """The faster someone goes, the more their pace can change."""
        x, y, width, height = box_filter
        of_x, of_y, of_width, of_height = self.speed_variance(y.mean, height.mean)
        restless, brisk = 2 * RESTLESS / PERSISTENCE_S, 2 * BRISK / PERSISTENCE_S
        x.predict(step, restless * of_x + brisk * x.rate * x.rate)
        y.predict(step, restless * of_y + brisk * y.rate * y.rate)
        width.predict(step, restless * of_width + brisk * width.rate * width.rate)
        height.predict(step, restless * of_height + brisk * height.rate * height.rate)

    def leap_variances(self, y: float, height: float) -> tuple[list[float], list[float]]:
        """The variance that a sprint adds to each rate, and that a climb does."""
        sprint = [SPRINT_WALKS**2 * variance for variance in self.speed_variance(y, height)]
        return sprint, [(speed * height) ** 2 for speed in CLIMB_HEIGHTS_S]


def box_noise(height: float, score: float) -> Four:
    """The variance of each number of a box. No detector is right to better than half a pixel."""
    error = height * (FLAWLESS_SCORE - score)
    square = error * error
    return (
        square * _X_ERROR + 0.25,
        square * _Y_ERROR + 0.25,
        square * _WIDTH_ERROR + 0.25,
        square * _HEIGHT_ERROR + 0.25,
    )


def log_density(mahalanobis: float, determinant: float) -> float:
    """The density of an innovation, from Eq. 2. Long tails forgive a sharp turn or a badly drawn box."""
    return _NORMALISER - 0.5 * math.log(determinant) - _POWER * math.log(mahalanobis + TAIL)


def log_density_of_stranger(height: float, score: float, arrivals: float) -> float:
    """The density of a box if it belongs to no track: someone new, or nobody."""
    per_unit = arrivals + CLUTTER_AT_ZERO * math.exp(-CLUTTER_FALL * score)
    return math.log(per_unit / (height**4 + 1.0))


def log_odds_of_showing(unseen_s: float, elapsed_s: float) -> float:
    """That a track has a box in this frame. The longer it has had none, the less any one frame is likely to."""
    if unseen_s <= elapsed_s:
        return _LOG_ODDS_OF_SEEN_AGAIN
    log_chance = math.log(SEEN_AGAIN * elapsed_s / unseen_s) - (unseen_s - elapsed_s) / HIDDEN_S
    return log_chance - math.log1p(-math.exp(log_chance))


def log_odds_of_leaping(span_s: float, missed_s: float, people: int) -> float:
    """That a track has a box in this frame after a leap within `span_s`, having been missed for `missed_s`."""
    return _LOG_ODDS_OF_SEEN_AGAIN + math.log(LEAPS_PER_S * span_s / people) - missed_s / LEAP_UNSEEN_S


def gate_for(best: float, height: float, arrivals: float) -> float:
    """The Eq. 2 at which a track whose perfect fit has density `best` loses even a flawless box to a stranger."""
    return TAIL * math.expm1(min((best - math.log(arrivals / (height**4 + 1.0))) / _POWER, 50.0))
