"""One frame's tracks against its boxes: Eq. 1 as a sum of log-likelihood ratios."""

import math
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from actors.geometry import Box, View
from actors.tracking import motion_model
from actors.tracking.assignment import Pair, assign
from actors.tracking.boxes import CONFIDENT_SCORE, FrameBoxes, expected_box
from actors.tracking.kalman import Four
from actors.tracking.motion_model import Perspective, box_noise, log_density, log_density_of_stranger
from actors.tracking.trail import FIXTURE_SCORE_SWING, Trail

SURPRISE = 13.28
"""The 99 % point of chi-squared with four degrees of freedom: Eq. 2 beyond it suggests a leap."""
GATE = 50.0
"""Eq. 2 beyond this leaves a pair no real chance, even with the long tails."""
WORST_LOSS = 3.0
"""In nats: the most that appearance can be expected to make up for. A weak box gets no descriptor, so none."""
LONGEST_LEAP_S = 0.7
"""A drop from a fence takes about this long. It bounds how far a leap can carry a track."""
LONGEST_MISS_S = 1.2
"""A track that has been missed for longer is not tried for a leap."""

_Offer: TypeAlias = tuple[Four, int, Four, float, float]
"""A box's visible part, its row, its noise, its density as a stranger, and the density that a track must beat."""


class _Leap(NamedTuple):
    is_climb: bool
    rate_variance: Sequence[float]
    span_s: float


class Pairing:
    """`gains[track, box]` is the log odds that the box is that track's, not a stranger's. `chosen` is the best map.

    Only pairs that are near each other are weighed, so the work grows with the crowd's size and not its square.
    """

    def __init__(self, trails: Sequence[Trail], boxes: FrameBoxes, view: View, now_s: float, elapsed_s: float) -> None:
        """The trails' filters are already predicted to this frame."""
        self.boxes, self._trails, self._view = boxes, trails, view
        self.gains: dict[Pair, float] = {}
        self._fits: dict[Pair, tuple[float, Four, Four, _Leap | None]] = {}
        """Eq. 2, the innovation, the box's noise, and the leap that it took, if any."""
        arrivals = motion_model.ARRIVALS_PER_S * max(len(trails), 1) * elapsed_s
        offers = _offers(boxes, arrivals)
        self._consider_steady_pace(offers, arrivals, now_s, elapsed_s)
        self.choose()
        steady = {box: track for track, box in self.chosen.items() if self._fits[track, box][0] < SURPRISE}
        if odd := set(boxes.confident).difference(steady):
            busy = {steady[box] for box in boxes.confident if box in steady}
            self._consider_leaps([offer for offer in offers if offer[1] in odd], busy, now_s, elapsed_s)

    def choose(self) -> None:
        """Call it again after a change to `gains`."""
        self.chosen = assign(self.gains)

    def correct(self, track: int, box: int) -> Box:
        """Move a track's filter towards its box. Returns that box's corners, with less noise."""
        _, (off_x, off_y, off_width, off_height), noise, leap = self._fits[track, box]
        x, y, width, height = box_filter = self._trails[track].filter
        if leap:
            for axis, rate_variance in zip(box_filter, leap.rate_variance, strict=True):
                if leap.is_climb:  # A sprint goes on, but a climb soon stops or turns into a drop.
                    axis.variance += rate_variance * leap.span_s**2
                else:
                    axis.jolt(rate_variance, leap.span_s)
        right, down = x.correct(off_x, noise[0]), y.correct(off_y, noise[1])
        wider, taller = 0.5 * width.correct(off_width, noise[2]), 0.5 * height.correct(off_height, noise[3])
        x1, y1, x2, y2, _ = self.boxes.rows[box]
        if 2 * wider >= x2 - x1 or 2 * taller >= y2 - y1:  # A sliver at the picture's edge has no size to spare.
            return x1, y1, x2, y2
        return x1 - right + wider, y1 - down + taller, x2 - right - wider, y2 - down - taller

    def _consider_steady_pace(self, offers: list[_Offer], arrivals: float, now_s: float, elapsed_s: float) -> None:
        xs = [offer[0][0] for offer in offers]
        for track, trail in enumerate(self._trails):
            x, y, width, height = trail.filter
            # A fixture is expected back however long it is hidden, or a passer-by's identity would stick to it.
            is_fixture = trail.is_fixture()
            log_odds = motion_model.log_odds_of_showing(0.0 if is_fixture else now_s - trail.seen_s, elapsed_s)
            best = log_odds + log_density(0.0, x.variance * y.variance * width.variance * height.variance)
            gate = GATE
            if log_odds < 0.0:  # Long-missed tracks are vague and many: look no farther than they could win.
                gate = min(motion_model.gate_for(best + WORST_LOSS, height.mean, arrivals), GATE)
            if gate <= 0.0:
                continue
            expected = expected_box(trail.filter, self._view)
            reach = math.sqrt(gate * (x.variance + (motion_model.TYPICAL_ERROR * height.mean) ** 2))
            near = offers[bisect(xs, expected[0] - reach) : bisect(xs, expected[0] + reach)]
            if is_fixture:
                near = [offer for offer in near if self.boxes.score(offer[1]) <= trail.mean_score + FIXTURE_SCORE_SWING]
            variance = x.variance, y.variance, width.variance, height.variance
            self._weigh(track, near, expected, variance, log_odds, best, None)

    def _consider_leaps(self, odd: list[_Offer], busy: set[int], now_s: float, elapsed_s: float) -> None:
        """A confident box that fits nobody's steady pace may be someone who has suddenly changed it."""
        perspective = Perspective(self._view)
        for track, trail in enumerate(self._trails):
            missed_s = now_s - trail.seen_s - elapsed_s
            if track in busy or missed_s >= LONGEST_MISS_S or trail.is_fixture():
                continue
            missed_s = max(missed_s, 0.0)
            span_s = min(missed_s + elapsed_s, LONGEST_LEAP_S)
            x, y, _, height = trail.filter
            reach = math.sqrt(SURPRISE * x.variance) + motion_model.FASTEST_HEIGHTS_S * span_s * height.mean
            near = [offer for offer in odd if math.dist(offer[0][:2], (x.mean, y.mean)) < reach]
            if not near:
                continue
            expected = expected_box(trail.filter, self._view)
            log_odds = motion_model.log_odds_of_leaping(span_s, missed_s, len(self._trails))
            for is_climb, jolts in enumerate(perspective.leap_variances(y.mean, height.mean)):
                variance = [axis.variance + jolt * span_s**2 for axis, jolt in zip(trail.filter, jolts, strict=True)]
                self._weigh(track, near, expected, variance, log_odds, math.inf, _Leap(bool(is_climb), jolts, span_s))
        if any(fit[3] for fit in self._fits.values()):
            self.choose()

    def _weigh(
        self,
        track: int,
        near: list[_Offer],
        expected: Four,
        variance: Sequence[float],
        log_odds: float,
        best: float,
        leap: _Leap | None,
    ) -> None:
        """Record the gain of each box `near` one track, given the `log_odds` that it has a box at all.

        No box can reach a density above `best`, which spares the sums for most weak ones.
        """
        at_x, at_y, at_width, at_height = expected
        of_x, of_y, of_width, of_height = variance
        for (x, y, width, height), box, noise, stranger, bar in near:
            if best < bar:
                continue
            dx, dy, dw, dh = x - at_x, y - at_y, width - at_width, height - at_height
            sx, sy, sw, sh = of_x + noise[0], of_y + noise[1], of_width + noise[2], of_height + noise[3]
            mahalanobis = dx * dx / sx + dy * dy / sy + dw * dw / sw + dh * dh / sh
            if mahalanobis > GATE or (density := log_odds + log_density(mahalanobis, sx * sy * sw * sh)) < bar:
                continue
            pair, gain = (track, box), density - stranger
            if leap is None or gain > self.gains.get(pair, -math.inf):
                self.gains[pair], self._fits[pair] = gain, (mahalanobis, (dx, dy, dw, dh), noise, leap)


def _offers(boxes: FrameBoxes, arrivals: float) -> list[_Offer]:
    """From left to right."""
    offers = []
    for row, visible in boxes.visible.items():
        _, top, _, bottom, score = boxes.rows[row]
        stranger = log_density_of_stranger(bottom - top, score, arrivals)
        bar = stranger - WORST_LOSS if score >= CONFIDENT_SCORE else stranger
        offers.append((visible, row, box_noise(bottom - top, score), stranger, bar))
    return sorted(offers)
