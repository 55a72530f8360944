"""Where one person has been lately."""

import math
from array import array
from bisect import bisect_left
from dataclasses import replace
from itertools import chain
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point
from actors.messages import Track
from actors.tracking.boxes import CONFIDENT_SCORE
from actors.tracking.ground import apparent_stature_m

MEMORY_S = 60.0
_SPACING_S = 0.09  # faster frames add little but cost, since their errors are alike
_STEADY_S = 1.5  # about three steps: long enough to average out a gait
_LEAST_DOUBT_M = 0.05
CLEAR_SCORE = 0.55  # a second box on one person seldom scores this
_CERTAIN_SCORE = 0.8  # nor does a post or a shadow score this
_TALLEST_M = 2.4  # what seems taller is a trunk or a post, until it moves across the view
_DOG_M, _DOG_LENGTH_M = 1.3, 0.7
_BEYOND_DOUBT = 0.88  # what is lower must score this: a child, or someone crouching
_STROLL_M_S = 0.4
_COLUMNS = 4


class Motion(NamedTuple):
    """A straight, even walk fitted to a stretch of trail. `at` is its end."""

    at: Point
    velocity: Point
    doubt_m_s: float

    @property
    def speed_m_s(self) -> float:
        return math.hypot(*self.velocity)

    def after(self, seconds: float) -> Point:
        """Where it leads."""
        return self.at[0] + self.velocity[0] * seconds, self.at[1] + self.velocity[1] * seconds


class Trail:
    """One person's last minute, across changes of identity. `key` is the first identity that they had.

    `last` is their latest sample, taken at `seen_s`. `times_s` and `tracks` hold them all, and reach `span_s` back.
    """

    __slots__ = ("_credible", "_motions", "_rows", "key", "last", "seen_s", "span_s", "times_s", "tracks")

    def __init__(self, time_s: float, track: Track) -> None:
        self.key, self.last, self.seen_s, self.span_s = track.identity, track, time_s, 0.0
        self.times_s, self.tracks = [time_s], [track]
        self._rows = array("d", _row(time_s, track))
        self._motions: list[Motion | None] = [None]
        self._credible = False

    def add(self, time_s: float, track: Track) -> None:
        if track.map_moved:
            east, north = track.map_moved
            self.tracks = [replace(old, at=(old.at[0] + east, old.at[1] + north)) for old in self.tracks]
            self._rows = array("d", chain(*map(_row, self.times_s, self.tracks)))
            self.last, self._motions = self.tracks[-1], [None] * len(self.tracks)
        if time_s - self.seen_s < _SPACING_S:
            return
        self.times_s.append(time_s)
        self.tracks.append(track)
        self._motions.append(None)
        self._rows.extend(_row(time_s, track))
        if old := self.index(time_s - MEMORY_S):
            del self.times_s[:old], self.tracks[:old], self._motions[:old], self._rows[: _COLUMNS * old]
        self.last, self.seen_s, self.span_s = track, time_s, time_s - self.times_s[0]

    @property
    def is_credible(self) -> bool:
        """Whether this is surely a person: seen walking or very clearly, unlike a post, and taller than a dog."""
        if not self._credible and self.last.box and self.span_s > 0.3:
            scores, motion = [track.score for track in self.tracks[-20:]], self.motion
            towering = median(self.statures_m(-20) or [0]) > _TALLEST_M
            speed_m_s = motion.speed_m_s * (self.share_across if towering else 1)
            walking = speed_m_s > _STROLL_M_S + 2 * motion.doubt_m_s and max(scores) >= CLEAR_SCORE
            certain = fmean(scores) >= _CERTAIN_SCORE and not towering
            self._credible = (walking or certain) and not self.could_be_a_dog(-20)
        return self._credible or not self.last.box

    @property
    def motion(self) -> Motion:
        """Where they were and how they moved when last seen."""
        return self._motions[-1] or self.motion_at(self.seen_s)

    @property
    def share_along(self) -> float:
        """How much of the motion is along the line of sight. The doubt lies there, and hardly across it."""
        if self.last.sight is None or not self.motion.speed_m_s:
            return 0.0
        (east, north), bearing = self.motion.velocity, self.last.sight.bearing
        return min(abs(east * bearing[0] + north * bearing[1]) / self.motion.speed_m_s, 1.0)

    @property
    def share_across(self) -> float:
        return math.sqrt(1 - self.share_along**2)

    def index(self, time_s: float) -> int:
        """Of the first sample at or after this time."""
        return bisect_left(self.times_s, time_s - 1e-6)

    def track_at(self, time_s: float) -> Track:
        """The first sample at or after this time, or else the last."""
        return self.tracks[min(self.index(time_s), len(self.tracks) - 1)]

    def since(self, time_s: float) -> list[tuple[float, Track]]:
        start = self.index(time_s)
        return list(zip(self.times_s[start:], self.tracks[start:], strict=True))

    def statures_m(self, start: int) -> list[float]:
        """How tall they seemed from this sample on, whenever they were wholly in the picture."""
        sights = (track.sight for track in self.tracks[start:])
        return [apparent_stature_m(sight) for sight in sights if sight and sight.feet_in_view and sight.head_in_view]

    def could_be_a_dog(self, start: int) -> bool:
        """Judged from this sample on. From steeply above, a dog that goes away from the camera looks tall."""
        if not (statures_m := self.statures_m(start)) or self.last.sight is None:
            return False
        tallest_m = _DOG_M + _DOG_LENGTH_M * max(self.last.sight.feet_slope - 0.4, 0)
        return median(statures_m) < tallest_m and fmean(track.score for track in self.tracks[start:]) < _BEYOND_DOUBT

    def is_firm(self, since_s: float) -> bool:
        """Whether the detector stood behind these samples. Faint boxes carry a track, but also lead it astray."""
        scores = [track.score for track in self.tracks[min(self.index(since_s), len(self.tracks) - 1) :]]
        return sum(scores) >= CONFIDENT_SCORE * len(scores)

    def motion_at(self, time_s: float) -> Motion:
        """From the samples up to this time; before the trail began, from its first."""
        end = (self.index(time_s + 2e-6) or 1) - 1
        if (motion := self._motions[end]) is None:
            start = max(min(self.index(self.times_s[end] - _STEADY_S), end - 1), 0)
            motion = self._motions[end] = self.fit(start, end + 1)
        return motion

    def fit(self, start: int, stop: int) -> Motion:
        """Least squares over these samples, each weighted by how sure its range is."""
        end_s = self.times_s[stop - 1]
        total = sum_t = sum_tt = sum_x = sum_y = sum_tx = sum_ty = 0.0
        values = iter(self._rows[_COLUMNS * start : _COLUMNS * stop])
        for time_s, x, y, weight in zip(values, values, values, values, strict=False):
            t = time_s - end_s
            weighted_t = weight * t
            total += weight
            sum_t += weighted_t
            sum_tt += weighted_t * t
            sum_x += weight * x
            sum_y += weight * y
            sum_tx += weighted_t * x
            sum_ty += weighted_t * y
        mean_t, mean_x, mean_y = sum_t / total, sum_x / total, sum_y / total
        spread = sum_tt - sum_t * mean_t
        if spread < 1e-12:
            return Motion((mean_x, mean_y), (0.0, 0.0), math.inf)
        east, north = (sum_tx - sum_t * mean_x) / spread, (sum_ty - sum_t * mean_y) / spread
        return Motion((mean_x - east * mean_t, mean_y - north * mean_t), (east, north), spread**-0.5)

    def path(self, seconds: float, longest_gap_s: float = 3.0) -> tuple[Floats, Floats]:
        """Times and places over the last stretch with no long gap, smoothed over about a second."""
        rows = np.frombuffer(self._rows[_COLUMNS * self.index(self.seen_s - seconds) :]).reshape(-1, _COLUMNS)
        gaps = (rows[1:, 0] - rows[:-1, 0] > longest_gap_s).nonzero()[0]
        rows = rows[gaps[-1] + 1 :] if len(gaps) else rows
        times_s, running = rows[:, 0].copy(), np.zeros((len(rows) + 1, 3))
        rows[:, 1:3] *= rows[:, 3:]
        rows[:, 1:].cumsum(axis=0, out=running[1:])
        sums = running[times_s.searchsorted(times_s + 0.5)] - running[times_s.searchsorted(times_s - 0.5)]
        return times_s, sums[:, :2] / sums[:, 2:]


def _row(time_s: float, track: Track) -> tuple[float, float, float, float]:
    """A sample as plain numbers, which are quicker to sum: its time, its place and its weight."""
    return time_s, *track.at, 1 / (track.doubt_m**2 + _LEAST_DOUBT_M**2)
