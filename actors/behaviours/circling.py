"""Someone walks all the way round something, in a circle or a spiral."""

import math
from collections.abc import Iterator

import numpy as np

from actors.arrays import Floats
from actors.behaviours.scene import Every, Finding, Scene, confidence
from actors.geometry import Point

_STRETCHES_S = np.array([7, 10, 14, 20, 28, 40, 56.0])  # one of these is close to the time that any lap takes
_LEAST_RADIUS_M = 0.9
_NARROWEST_M = 0.7  # from the middle; any nearer, and the way back merely runs beside the way out
_EVERY_S = 1.0


def _laps_round(xs: Floats, ys: Floats) -> tuple[float, Point, float]:
    """How often a path goes round its own middle, that middle, and the radius. Pacing to and fro counts as none."""
    x, y = float(xs.min() + xs.max()) / 2, float(ys.min() + ys.max()) / 2
    spokes = xs + 1j * ys - complex(x, y)
    lengths = np.abs(spokes)
    radius_m = float(lengths.sum()) / len(lengths)
    if lengths.min() <= max(0.35 * radius_m, _NARROWEST_M):
        return 0.0, (x, y), radius_m
    turns = np.angle(spokes[1:] * spokes[:-1].conj())
    turn = abs(float(turns.sum()))
    return (turn / math.tau if turn > 0.8 * np.abs(turns).sum() else 0.0), (x, y), radius_m


class Circling:
    kinds = ("circling",)

    def __init__(self, laps: float) -> None:
        self.laps, self._check = laps, Every(_EVERY_S)

    def check(self, scene: Scene) -> Iterator[Finding]:
        if not self._check.is_due(scene.now_s):
            return
        for trail in scene.present:
            if trail.span_s < _STRETCHES_S[0] / 2 or trail.motion.speed_m_s < 0.3:
                continue
            times_s, path = trail.path(_STRETCHES_S.item(-1))
            for start in sorted(set(times_s.searchsorted(trail.seen_s - _STRETCHES_S).tolist()), reverse=True):
                if len(path) - start < 6:
                    continue
                laps, middle, radius_m = _laps_round(*path[start:].T)
                if laps >= self.laps and radius_m >= _LEAST_RADIUS_M + min(trail.last.doubt_m, 1.0):
                    sure = confidence([trail], laps, self.laps)
                    yield Finding("circling", middle, (trail,), laps, sure, radius_m)
                    break
