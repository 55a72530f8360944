"""One figure's motion: scripted as straight legs, and read back through a moving average.

The average rounds every corner, start and stop, so that a script stays a few rows however long it runs.
"""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats

_EASE_S = 0.3  # Half the average's window. A walker gets up to pace in about one step.


class Stance(NamedTuple):
    """A figure at one moment. `strides` and `climbs` count up, so their fractions are phases."""

    x: float
    y: float
    z: float
    heading_rad: float
    strides: float
    climbs: float
    speed_m_s: float


def cadence_hz(speed_m_s: float) -> float:
    """Strides a second. Assumed: 113 steps a minute at an ordinary walk, and 170 at a run."""
    return min(0.55 + 0.29 * speed_m_s, 1.3 + 0.03 * speed_m_s)


class Track:
    """Legs are added in order. `end_s` and `place` say where the script has got to."""

    def __init__(self, start_s: float, place: ArrayLike, strides: float = 0.0) -> None:
        self.start_s = start_s
        x, y = np.asarray(place).tolist()
        self._state = np.array([x, y, 0.0, 0.0, strides, 0.0, 0.0])
        self._area = np.zeros(7)
        self._times_s = [0.0]
        self._legs: list[Floats] = []

    @property
    def end_s(self) -> float:
        return self.start_s + self._times_s[-1]

    @property
    def place(self) -> Floats:
        return self._state[:2]

    @property
    def heading_rad(self) -> float:
        return float(self._state[3])

    def walk(self, points: ArrayLike, speed_m_s: float) -> None:
        for point in np.reshape(points, (-1, 2)):
            self.step(point, math.dist(point, self.place) / speed_m_s)

    def step(self, point: Floats, duration_s: float, heading_rad: float | None = None) -> None:
        """Goes straight to a point, facing it unless told otherwise."""
        east, north = (point - self.place).tolist()
        if duration_s > 1e-6:
            speed_m_s = math.hypot(east, north) / duration_s
            rates = (east / duration_s, north / duration_s, 0, 0, cadence_hz(speed_m_s), 0, 0)
            self._add(duration_s, rates, math.atan2(east, north) if heading_rad is None else heading_rad, speed_m_s)

    def stand(self, duration_s: float, heading_rad: float | None = None) -> None:
        if duration_s > 1e-6:
            self._add(duration_s, (0,) * 7, heading_rad, 0)

    def climb(self, landing: Floats, feet_m: float, rise_s: float, cross_s: float, drop_s: float) -> None:
        """Goes up, over and down. Each of the three takes a third of the climb's phase."""
        east, north = (landing - self.place).tolist()
        for duration_s, share, up_m in ((rise_s, 0.15, feet_m), (cross_s, 0.6, 0), (drop_s, 0.25, -feet_m)):
            changes = np.array([east * share, north * share, up_m, 0, 0, 1 / 3, 0])
            self._add(duration_s, changes / duration_s, math.atan2(east, north), 0)

    def at(self, time_s: float) -> Stance:
        since_s = time_s - self.start_s
        mean = (self._area_at(since_s + _EASE_S) - self._area_at(since_s - _EASE_S)) / (2 * _EASE_S)
        x, y, z, *rest = mean.tolist()
        return Stance(x, y, z if z > 1e-6 else 0.0, *rest)

    def places(self, times_s: Floats) -> Floats:
        """The x and y of `at`, for many times at once."""
        since_s = times_s - self.start_s + np.array([[_EASE_S], [-_EASE_S]])
        used = slice(self._leg_at(since_s.min()), self._leg_at(since_s.max()) + 1)
        starts_s = np.array(self._times_s[used])
        index = np.maximum(np.searchsorted(starts_s, since_s, "right") - 1, 0)
        into_s, legs = (since_s - starts_s[index])[..., None], np.array(self._legs[used])[..., :2][index]
        later, earlier = legs[..., 0, :] + into_s * (legs[..., 1, :] + into_s / 2 * legs[..., 2, :])
        places: Floats = (later - earlier) / (2 * _EASE_S)
        return places

    def _add(self, duration_s: float, rates: ArrayLike, heading_rad: float | None, speed_m_s: float) -> None:
        state = self._state.copy()
        if heading_rad is not None:
            state[3] += math.remainder(heading_rad - state[3], math.tau)
        state[6] = speed_m_s
        leg = np.array([self._area, state, rates])
        self._legs.append(leg)
        self._times_s.append(self._times_s[-1] + duration_s)
        self._state = state + leg[2] * duration_s
        self._area = self._area + (state + self._state) * (duration_s / 2)

    def _leg_at(self, since_s: float) -> int:
        """The first and last legs run on, so that people come and go in their stride."""
        return min(max(bisect_right(self._times_s, since_s) - 1, 0), len(self._legs) - 1)

    def _area_at(self, since_s: float) -> Floats:
        """The integral of the state."""
        index = self._leg_at(since_s)
        into_s = since_s - self._times_s[index]
        area: Floats = np.dot((1, into_s, into_s * into_s / 2), self._legs[index])
        return area
