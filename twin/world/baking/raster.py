"""Finds the nearest triangle along each ray of a grid of bearings and elevations.

All rays of one bearing lie in one upright plane, which cuts a triangle in a straight line. Along that line, one over
the level distance is linear in the tangent of the elevation. So a panorama is filled column by column, exactly, with
no cube map between.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from twin.world.compiling import compiled_exactly


class Hits(NamedTuple):
    """By column and row: the triangle, or -1, and one over its level distance, or 0."""

    triangle: NDArray[np.int32]
    nearness: NDArray[np.float32]


class Rasteriser:
    """`corners` are offsets from the eye."""

    def __init__(self, corners: Floats) -> None:
        self._corners = np.ascontiguousarray(corners)
        first, second, third = np.arctan2(corners[..., 0], corners[..., 1]).T
        second, third = _wrapped(second - first), _wrapped(third - first)
        low, high = np.minimum(np.minimum(second, third), 0), np.maximum(np.maximum(second, third), 0)
        self._middles_rad = first + (low + high) / 2
        # A triangle over or under the eye is met at every bearing.
        self._halves_rad = np.where(high - low > math.pi - 1e-6, math.tau, (high - low) / 2)

    def cast(self, bearings_rad: Floats, elevations_rad: Floats) -> Hits:
        """Both run in even steps: bearings upwards over less than half a turn, and elevations downwards."""
        middle_rad, half_rad = (bearings_rad[-1] + bearings_rad[0]) / 2, (bearings_rad[-1] - bearings_rad[0]) / 2
        apart_rad = _wrapped(self._middles_rad - middle_rad)
        chosen = np.flatnonzero(np.abs(apart_rad) <= self._halves_rad + half_rad)
        edges_rad = (middle_rad + apart_rad[chosen])[:, None] + self._halves_rad[chosen, None] * (-1, 1)
        shape = len(bearings_rad), len(elevations_rad)
        hits = Hits(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        rays = np.sin(bearings_rad), np.cos(bearings_rad), np.tan(elevations_rad)
        step_rad = elevations_rad[0] - elevations_rad[1]
        _fill(self._corners, chosen, np.searchsorted(bearings_rad, edges_rad), rays, elevations_rad[0], step_rad, *hits)
        return hits


def _wrapped(angles_rad: Floats) -> Floats:
    """To within half a turn of zero. `%` takes five times as long."""
    return angles_rad - math.tau * np.rint(angles_rad / math.tau)


@compiled_exactly
def _fill(
    corners: Floats,
    chosen: NDArray[np.intp],
    columns: NDArray[np.intp],
    rays: tuple[Floats, Floats, Floats],
    top_rad: float,
    step_rad: float,
    triangles: NDArray[np.int32],
    nearness: NDArray[np.float32],
) -> None:
    sines, cosines, tangents = rays
    for order in range(len(chosen)):
        index = chosen[order]
        for column in range(columns[order, 0], columns[order, 1]):
            sin, cos = sines[column], cosines[column]
            out1 = up1 = out2 = up2 = 0.0
            for a in range(3):
                b = (a + 1) % 3
                side_a = corners[index, a, 0] * cos - corners[index, a, 1] * sin
                side_b = corners[index, b, 0] * cos - corners[index, b, 1] * sin
                if (side_a < 0) != (side_b < 0):
                    share = side_a / (side_a - side_b)
                    x = corners[index, a, 0] * (1 - share) + corners[index, b, 0] * share
                    y = corners[index, a, 1] * (1 - share) + corners[index, b, 1] * share
                    z = corners[index, a, 2] * (1 - share) + corners[index, b, 2] * share
                    out1, up1, out2, up2 = out2, up2, x * sin + y * cos, z
            moment = out1 * up2 - out2 * up1
            if abs(moment) < 1e-9 or (out1 <= 0 and out2 <= 0):
                continue
            # An end behind the eye is cut off at the pole that the line passes.
            pole = math.pi / 2 if moment * (out1 - out2) > 0 else -math.pi / 2
            row1 = (top_rad - (math.atan2(up1, out1) if out1 > 0 else pole)) / step_rad
            row2 = (top_rad - (math.atan2(up2, out2) if out2 > 0 else pole)) / step_rad
            level, slope = (up2 - up1) / moment, (out1 - out2) / moment
            for row in range(max(math.ceil(min(row1, row2)), 0), min(math.ceil(max(row1, row2)), len(tangents))):
                near = level + slope * tangents[row]
                if near > nearness[column, row]:
                    nearness[column, row], triangles[column, row] = near, index
