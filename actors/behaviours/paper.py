"""Parate et al.'s tests in the image: speed and vertical movement, each against its own average.

The paper gives no thresholds. Here a person is flagged at three deviations above the mean of all seen so far.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from actors.behaviours.scene import Finding, Scene
from actors.behaviours.trail import Trail

_STRETCH_S = 2.0
_DEVIATIONS = 3.0
_LEAST_SAMPLES = 20


@dataclass(slots=True)
class _Average:
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def excess(self, value: float) -> float:
        """Above 1 the value is beyond the usual fluctuation. It then joins the average."""
        limit = self.mean + _DEVIATIONS * math.sqrt(self.squares / self.count) if self.count else 0.0
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)
        return value / limit if self.count > _LEAST_SAMPLES and limit else 0.0


class AgainstAverage:
    def __init__(self, off: Collection[str] = ()) -> None:
        self._averages = {"running": _Average(), "fence_jump": _Average()}
        self.kinds = tuple(kind for kind in self._averages if kind not in off)

    def excesses(self, scene: Scene) -> Iterator[tuple[str, Trail, float]]:
        for trail in scene.present:
            start = min(trail.index(trail.seen_s - _STRETCH_S), len(trail.tracks) - 3)
            if start < 0 or trail.last.box is None:
                continue
            boxes, times_s = np.array([track.box for track in trail.tracks[start:]]), np.array(trail.times_s[start:])
            centres, times_s = (boxes[:, :2] + boxes[:, 2:]) / 2, times_s - times_s.mean()
            velocity = times_s @ centres / (times_s @ times_s)
            wobble_px = float(np.std(centres[:, 1] - velocity[1] * times_s))
            for kind, value in zip(self._averages, (math.hypot(*velocity), wobble_px), strict=True):
                yield kind, trail, self._averages[kind].excess(value)

    def check(self, scene: Scene) -> Iterator[Finding]:
        for kind, trail, excess in self.excesses(scene):
            if excess > 1 and kind in self.kinds:
                yield Finding(kind, trail.motion.at, (trail,), excess, min(1.0, excess - 0.5))
