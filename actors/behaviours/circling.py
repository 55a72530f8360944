"""Someone walks all the way round something, in a circle or a spiral."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats
from actors.behaviours.scene import Finding, Scene, confidence

_STRETCHES_S = (7, 10, 14, 20, 28, 40, 56)  # one of these is close to the time that any lap takes
_LEAST_RADIUS_M = 0.9
_EVERY_S = 1.0


def laps_round(path: Floats) -> tuple[float, Floats, float]:
    """How often a path goes round its own middle, that middle, and the radius. Pacing to and fro counts as none."""
    middle = (path.min(axis=0) + path.max(axis=0)) / 2
    spokes = (path - middle) @ np.array([1, 1j])
    lengths = np.abs(spokes)
    turns = np.angle(spokes[1:] * spokes[:-1].conj())
    radius_m = float(lengths.mean())
    steady = lengths.min() > 0.35 * radius_m and abs(turns.sum()) > 0.8 * np.abs(turns).sum()
    return (abs(float(turns.sum())) / math.tau if steady else 0.0), middle, radius_m


@dataclass(slots=True)
class Circling:
    kinds = ("circling",)
    laps: float
    _checked_s: float = -math.inf

    def check(self, scene: Scene) -> Iterator[Finding]:
        if scene.now_s - self._checked_s < _EVERY_S - 1e-6:
            return
        self._checked_s = scene.now_s
        for trail in scene.present:
            if trail.span_s < _STRETCHES_S[0] / 2 or trail.motion.speed_m_s < 0.3:
                continue
            times_s, path = trail.path(_STRETCHES_S[-1])
            for start in sorted({int(np.searchsorted(times_s, trail.seen_s - s)) for s in _STRETCHES_S}, reverse=True):
                if len(path) - start < 6:
                    continue
                laps, (x, y), radius_m = laps_round(path[start:])
                if laps >= self.laps and radius_m >= _LEAST_RADIUS_M + min(trail.last.doubt_m, 1.0):
                    sure = confidence([trail], laps, self.laps)
                    yield Finding("circling", (float(x), float(y)), (trail,), laps, sure, radius_m)
                    break
