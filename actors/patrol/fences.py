"""The fences that an installer tells a node of."""

from collections.abc import Sequence

import numpy as np

from actors.geometry import Box, Point, crossing


class Fences:
    """Straight spans, with the gates left out."""

    def __init__(self, spans: Sequence[tuple[Point, Point]]) -> None:
        spans = [(a, b) for a, b in spans if a != b]
        self._spans = [(_bounds(a, b), a, b) for a, b in spans]
        self._starts, ends = (np.reshape(spans, (-1, 2, 2)) @ np.array([1, 1j])).T
        self._runs = ends - self._starts

    def distance_m(self, point: Point) -> float:
        """As complex numbers, a division puts the point in a span's own frame, where that runs from 0 to 1."""
        offsets = complex(*point) - self._starts
        return float(np.abs(offsets - (offsets / self._runs).real.clip(0, 1) * self._runs).min(initial=np.inf))

    def is_crossed(self, start: Point, end: Point) -> bool:
        least_x, least_y, most_x, most_y = _bounds(start, end)
        return any(
            crossing(start, end, a, b)
            for (west, south, east, north), a, b in self._spans
            if west <= most_x and least_x <= east and south <= most_y and least_y <= north
        )


def _bounds(a: Point, b: Point) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])
