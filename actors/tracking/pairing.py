"""Every track against every box of one frame: Eq. 1 as a sum of log-likelihood ratios."""

import math

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking import motion_model
from actors.tracking.assignment import assign
from actors.tracking.boxes import TO_CORNERS, FrameBoxes, visible_part
from actors.tracking.gallery import STRONGEST_EVIDENCE
from actors.tracking.kalman import MEAN, VARIANCE, BoxFilters

SURPRISE = 13.28
"""The 99 % point of chi-squared with four degrees of freedom: Eq. 2 beyond it suggests a leap."""
LONGEST_LEAP_S = 0.7
"""A drop from a fence takes about this long. It bounds how far a leap can carry a track."""
LEAP_UNSEEN_S = 1.2
"""Assumed: how long a detector may miss someone in the odd postures of a climb."""


class Pairing:
    """`gain[track, box]` is the log odds that the box is that track's, not a stranger's. `chosen` is the best map."""

    __slots__ = ("_filters", "_innovation", "_leaps", "boxes", "chosen", "gain", "noise")

    def __init__(
        self, filters: BoxFilters, unseen_s: list[float], boxes: FrameBoxes, view: View, elapsed_s: float
    ) -> None:
        """`filters` are predicted to this frame. `unseen_s` is how long each has been without a box."""
        self._filters, self.boxes = filters, boxes
        self._leaps: dict[tuple[int, int], tuple[Floats, float]] = {}
        self.noise = motion_model.box_noise(boxes.centred, boxes.score_column)
        state = filters.state
        self._innovation = boxes.visible - visible_part(state[MEAN].dot(TO_CORNERS), view)[:, None]
        variance = state[VARIANCE, :, None] + self.noise
        density, mahalanobis = motion_model.log_density(self._innovation, variance)
        arrivals = motion_model.ARRIVALS_PER_S * max(len(unseen_s), 1) * elapsed_s
        prior = np.subtract.outer(
            [motion_model.log_odds_of_showing(gap_s, elapsed_s) for gap_s in unseen_s],
            [motion_model.log_density_of_stranger(y2 - y1, score, arrivals) for _, y1, _, y2, score in boxes.rows],
        )
        self.gain: Floats = density + prior
        self.chosen = assign(self.gain)

        steady = {box: track for track, box in self.chosen.items() if mahalanobis.item(track, box) < SURPRISE}
        if odd := [box for box in boxes.confident if box not in steady]:
            busy = {steady[box] for box in boxes.confident if box in steady}
            if free := [t for t, gap_s in enumerate(unseen_s) if t not in busy and gap_s < elapsed_s + LEAP_UNSEEN_S]:
                spans_s = [min(max(unseen_s[track], elapsed_s), LONGEST_LEAP_S) for track in free]
                self._consider_leaps(free, odd, spans_s, view, variance, prior)

    def _consider_leaps(
        self, free: list[int], odd: list[int], spans_s: list[float], view: View, variance: Floats, prior: Floats
    ) -> None:
        """A confident box that fits nobody's steady pace may be someone who has suddenly changed it."""
        jolts = motion_model.leap_variances(self._filters.state[MEAN].take(free, 0), view)
        widened = variance.take(free, 0).take(odd, 1) + (jolts * np.square(spans_s)[:, None])[:, :, None]
        densities, _ = motion_model.log_density(self._innovation.take(free, 0).take(odd, 1), widened)
        for index, (track, span_s) in enumerate(zip(free, spans_s, strict=True)):
            log_chance = math.log(motion_model.LEAPS_PER_S * span_s / len(prior))
            for box, by_kind in zip(odd, densities[:, index].T.tolist(), strict=True):
                gain = max(by_kind) + log_chance + prior.item(track, box)
                if gain > max(self.gain.item(track, box), -STRONGEST_EVIDENCE):
                    self.gain[track, box] = gain
                    self._leaps[track, box] = jolts[by_kind.index(max(by_kind)), index], span_s
        if self._leaps:
            self.chosen = assign(self.gain)

    def add_evidence(self, columns: list[int], evidence: Floats) -> None:
        """Add what appearance says about some of the boxes, and choose again."""
        self.gain[:, columns] += evidence
        self.chosen = assign(self.gain)

    def correct(self) -> Floats:
        """Move each chosen filter towards its box. Returns all the boxes, the chosen ones with less noise."""
        boxes = self.boxes.centred.copy()
        if not self.chosen:
            return boxes
        for (track, box), (rate_variance, span_s) in self._leaps.items():
            if self.chosen.get(track) == box:
                self._filters.jolt(track, rate_variance, span_s)
        tracks, columns = np.array(list(self.chosen)), np.array(list(self.chosen.values()))
        residual = self._filters.correct(tracks, self._innovation[tracks, columns], self.noise.take(columns, 0))
        boxes[columns] = boxes.take(columns, 0) - residual
        return boxes
