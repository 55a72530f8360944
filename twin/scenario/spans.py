"""A site's fences and walls as straight stretches, which the world builds and a patrol is told of."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.geometry import Point, points_along, stations_m
from twin.scenario.site import Fence, Site


@dataclass(frozen=True, slots=True)
class Span:
    """A straight, unbroken stretch of a fence or wall."""

    start: Point
    end: Point
    height_m: float
    solid: bool


def stretch(line: ArrayLike, from_m: float, to_m: float) -> Floats:
    """The part of a line between two distances along it."""
    stations = stations_m(line)
    wanted = [from_m, *stations[(stations > from_m + 1e-6) & (stations < to_m - 1e-6)], to_m]
    return points_along(line, wanted)


@lru_cache(4)
def fence_spans(site: Site) -> tuple[Span, ...]:
    """Every fence and wall, less its gates. Each node asks again at each boot."""
    return tuple(
        Span(tuple(start), tuple(end), fence.height_m, fence.solid)
        for fence in site.fences
        for from_m, to_m in _between_gates(fence, site)
        for start, end in pairwise(stretch(fence.path, from_m, to_m).tolist())
    )


def _between_gates(fence: Fence, site: Site) -> list[tuple[float, float]]:
    length_m = float(stations_m(fence.path)[-1])
    laps_m = (-length_m, 0.0, length_m) if fence.path[0] == fence.path[-1] else (0.0,)
    openings = []
    for gate in site.gates:
        if (along_m := fence.opened_m(gate.at)) is not None:
            openings += [(along_m + lap_m - gate.width_m / 2, along_m + lap_m + gate.width_m / 2) for lap_m in laps_m]
    closed, from_m = [], 0.0
    for opens_m, closes_m in [*sorted(openings), (length_m, length_m)]:
        if min(opens_m, length_m) - from_m > 0.01:
            closed.append((from_m, min(opens_m, length_m)))
        from_m = max(from_m, closes_m)
    return closed
