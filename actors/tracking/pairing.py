"""Every track against every box of one frame: Eq. 1 as a sum of log-likelihood ratios."""

from typing import NamedTuple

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
LONGEST_MISS_S = 1.2
"""A track that has been missed for longer is not tried for a leap."""
_NEVER = -1e6


class _Leap(NamedTuple):
    is_climb: bool
    rate_variance: Floats
    span_s: float


class Pairing:
    """`gain[track, box]` is the log odds that the box is that track's, not a stranger's. `chosen` is the best map."""

    __slots__ = ("_filters", "_innovation", "_leaps", "_strangers", "_variance", "boxes", "chosen", "gain", "noise")

    def __init__(
        self,
        filters: BoxFilters,
        unseen_s: list[float],
        fixtures: dict[int, float],
        boxes: FrameBoxes,
        view: View,
        elapsed_s: float,
    ) -> None:
        """`filters` are predicted to this frame. `unseen_s` is how long each has been without a box.

        `fixtures` holds the highest score that each track of a lifeless thing can claim. It is expected back however
        long it has been hidden, so that the identity of whoever passed in front does not stick to it.
        """
        self._filters, self.boxes = filters, boxes
        self._leaps: dict[tuple[int, int], _Leap] = {}
        self.noise = motion_model.box_noise(boxes.centred, boxes.score_column)
        self._innovation = boxes.visible - visible_part(filters.state[MEAN].dot(TO_CORNERS), view)[:, None]
        self._variance = filters.state[VARIANCE, :, None] + self.noise
        density, mahalanobis = motion_model.log_density(self._innovation, self._variance)
        arrivals = motion_model.ARRIVALS_PER_S * max(len(unseen_s), 1) * elapsed_s
        self._strangers = [
            motion_model.log_density_of_stranger(y2 - y1, score, arrivals) for _, y1, _, y2, score in boxes.rows
        ]
        showing = [motion_model.log_odds_of_showing(gap_s, elapsed_s) for gap_s in unseen_s]
        for track, highest_score in fixtures.items():
            showing[track] = motion_model.log_odds_of_showing(0.0, elapsed_s)
            density[track, [box for box in boxes.confident if boxes.scores[box] > highest_score]] = _NEVER
        self.gain: Floats = density + np.subtract.outer(showing, self._strangers)
        self.chosen = assign(self.gain)

        steady = {box: track for track, box in self.chosen.items() if mahalanobis.item(track, box) < SURPRISE}
        if odd := [box for box in boxes.confident if box not in steady]:
            busy = {steady[box] for box in boxes.confident if box in steady}.union(fixtures)
            missed_s = {
                track: max(gap_s - elapsed_s, 0.0)
                for track, gap_s in enumerate(unseen_s)
                if track not in busy and gap_s - elapsed_s < LONGEST_MISS_S
            }
            if missed_s:
                self._consider_leaps(missed_s, odd, view, elapsed_s)

    def _consider_leaps(self, missed_s: dict[int, float], odd: list[int], view: View, elapsed_s: float) -> None:
        """A confident box that fits nobody's steady pace may be someone who has suddenly changed it."""
        free = list(missed_s)
        spans_s = [min(missed_s[track] + elapsed_s, LONGEST_LEAP_S) for track in free]
        jolts = motion_model.leap_variances(self._filters.state[MEAN].take(free, 0), view)
        widened = self._variance.take(free, 0).take(odd, 1) + (jolts * np.square(spans_s)[:, None])[:, :, None]
        sprints, climbs = motion_model.log_density(self._innovation.take(free, 0).take(odd, 1), widened)[0].tolist()
        for index, (track, span_s) in enumerate(zip(free, spans_s, strict=True)):
            leaping = motion_model.log_odds_of_leaping(span_s, missed_s[track], len(self.gain))
            for box, sprint, climb in zip(odd, sprints[index], climbs[index], strict=True):
                gain = max(sprint, climb) + leaping - self._strangers[box]
                if gain > -STRONGEST_EVIDENCE and gain > self.gain.item(track, box):
                    self.gain[track, box] = gain
                    self._leaps[track, box] = _Leap(climb > sprint, jolts[int(climb > sprint), index], span_s)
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
        for (track, box), leap in self._leaps.items():
            if self.chosen.get(track) != box:
                continue
            if leap.is_climb:  # A sprint goes on, but a climb soon stops or turns into a drop.
                self._filters.loosen(track, leap.rate_variance * leap.span_s**2)
            else:
                self._filters.jolt(track, leap.rate_variance, leap.span_s)
        tracks, columns = np.array(list(self.chosen)), np.array(list(self.chosen.values()))
        residual = self._filters.correct(tracks, self._innovation[tracks, columns], self.noise.take(columns, 0))
        boxes[columns] = boxes.take(columns, 0) - residual
        return boxes
