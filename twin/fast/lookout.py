"""Looks ahead in the script for the next person whom a node could find."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from actors.geometry import Point3, View
from twin.world.figures import may_show
from twin.world.people.track import Stance

STEP_S = 0.5  # a sprinter covers less in this time than the margin of `may_show`
_MOST_STEPS = 1200  # at once, of people who are never near: a long run is not searched to its end before it begins


class Lookout:
    """A `fixed` camera needs them in its view. One that moves needs them within `reach_m`, at its zoom."""

    def __init__(
        self,
        mount: Point3,
        fixed: View | None,
        reach_m: float,
        present: Callable[[float], Sequence[Stance]],
        next_about_s: Callable[[float], float],
        end_s: float,
    ) -> None:
        self._mount, self._fixed, self._reach_m, self._zoom = mount, fixed, reach_m, 1.0
        self._present, self._next_about_s, self._end_s = present, next_about_s, end_s
        self._found_s = -math.inf

    def next_near_s(self, now_s: float) -> float:
        """Not after `now_s` if someone is near now. The end of the run, or of the search, counts as an arrival."""
        time_s = now_s // STEP_S * STEP_S
        if time_s > self._found_s:
            for _ in range(_MOST_STEPS):
                if time_s >= self._end_s or any(map(self._is_near, self._present(time_s))):
                    break
                time_s = min(self._next_about_s(time_s + STEP_S), self._end_s + STEP_S)
                time_s = math.ceil(time_s / STEP_S) * STEP_S
            self._found_s = time_s
        return self._found_s

    def note_zoom(self, now_s: float, zoom: float) -> None:
        """A patrol that zooms in with nobody near reaches that much farther from now on."""
        if zoom > self._zoom and self._found_s > now_s:
            self._zoom, self._found_s = zoom, -math.inf

    def _is_near(self, stance: Stance) -> bool:
        if math.dist(stance[:3], self._mount) > self._reach_m * self._zoom:
            return False
        return self._fixed is None or may_show(stance, np.array(self._mount), self._fixed)
