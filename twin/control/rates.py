"""Turns counts that only grow into their recent rates."""

from collections import deque
from collections.abc import Mapping

_STEP_S = 1.0


class Rates:
    """Over the last two or three seconds, or since it was last asked if that is longer."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, Mapping[str, float]]] = deque([(0.0, {})], maxlen=3)

    def per_s(self, now_s: float, totals: Mapping[str, float]) -> dict[str, float]:
        if (since_s := now_s - self._samples[-1][0]) >= _STEP_S:
            if since_s > 3 * _STEP_S:
                self._samples = deque([self._samples[-1]], maxlen=3)
            self._samples.append((now_s, totals))
        then_s, before = self._samples[0]
        return {key: (total - before.get(key, 0)) / max(now_s - then_s, _STEP_S) for key, total in totals.items()}
