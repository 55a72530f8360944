"""Where a map is worked out: on a grid, and more finely in each zone and along each fence."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import Point, stations_m
from actors.zone import Zone
from twin.assembly.steering import gimbal_of
from twin.scenario.scenario import Scenario
from twin.scenario.site import Site
from twin.scoring.sight import needed_px
from twin.world.layout import footprint, turning
from twin.world.people.walks import climbing_feet_m

Bounds: TypeAlias = tuple[float, float, float, float]

_USUAL_CELLS, _MOST_CELLS = 40_000, 1_000_000
_CELLS_M = (0.25, 0.5, 1, 2, 2.5, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000)
_FARTHEST_M = 1e6
_BORDER_SHARE, _LEAST_BORDER_M = 0.08, 5.0
_STEP_M, _MOST_STEPS, _ACROSS_A_ZONE = 0.25, 1000, 24


class Target(NamedTuple):
    """`feet` are where someone would be: for a fence, at the top of a climb."""

    name: str
    kind: Literal["zone", "fence"]
    feet: Floats


def grid_of(scenario: Scenario, bounds: Bounds | None, cell_m: float | None) -> tuple[Floats, Floats]:
    """The x and the y of the cells' centres."""
    west, south, east, north = bounds or bounds_around(landmarks(scenario))
    if not (-_FARTHEST_M < west < east < _FARTHEST_M and -_FARTHEST_M < south < north < _FARTHEST_M):
        raise InputError("`bounds` are west, south, east and north, in metres: give four such as -40,-20,40,60")
    area_m2, longer_m = (east - west) * (north - south), max(east - west, north - south)
    if cell_m is None:
        cell_m = next((size for size in _CELLS_M if area_m2 / size**2 <= _USUAL_CELLS), longer_m / 100)
    if not 0.01 <= cell_m <= longer_m:
        raise InputError(f"`cell` is {cell_m:g} m: give a size from 0.01 to {longer_m:.0f}")
    columns, rows = (max(math.ceil(side_m / cell_m), 2) for side_m in (east - west, north - south))
    if columns * rows > _MOST_CELLS:
        raise InputError(f"the map would have over {_MOST_CELLS:,} cells: raise `cell`, or narrow `bounds`")
    return west + (np.arange(columns) + 0.5) * cell_m, south + (np.arange(rows) + 0.5) * cell_m


def targets(scenario: Scenario) -> Iterator[Target]:
    site = scenario.site
    for zone in (zone for zone in scenario.zones if not zone.ignore and zone.units == "m"):
        points = _along(np.array(zone.outline, float)) if zone.line else _within(zone)
        outdoors = points[~indoors(site, points)]
        points = outdoors if len(outdoors) else points
        yield Target(zone.name, "zone", np.c_[points, np.zeros(len(points))])
    for index, fence in enumerate(site.fences):
        points = _along(np.array(fence.path, float))
        heights_m = np.full(len(points), climbing_feet_m(fence.height_m))
        for gate in (gate for gate in site.gates if fence.opened_m(gate.at) is not None):
            heights_m[np.hypot(*(points - gate.at).T) < gate.width_m / 2] = 0
        yield Target(f"{'wall' if fence.solid else 'fence'} {index}", "fence", np.c_[points, heights_m])


def indoors(site: Site, points: Floats) -> NDArray[np.bool_]:
    inside = np.zeros(len(points), bool)
    for building in site.buildings:
        local = (points - building.at) @ turning(math.radians(building.heading_deg))[:2, :2].T
        inside |= (np.abs(local[:, 0]) < building.size[0] / 2) & (np.abs(local[:, 1]) < building.size[1] / 2)
    return inside


def landmarks(scenario: Scenario) -> list[Point]:
    """The corners of all that is built. With no fence or zone, as far as each node can make someone out."""
    site = scenario.site
    points = [point for fence in site.fences for point in fence.path]
    points += [point for zone in scenario.zones if zone.units == "m" for point in zone.outline]
    for node in scenario.nodes:
        view = gimbal_of(node).view(node.patrol.pose)
        reach_m = 0 if site.fences or scenario.zones else 2 * view.focal_px / needed_px(view)
        points += [(node.at[0] + way * reach_m, node.at[1] + way * reach_m) for way in (-1, 1)]
    return points + [(x, y) for building in site.buildings for x, y in footprint(building).tolist()]


def bounds_around(points: Sequence[Point]) -> Bounds:
    """With a border. The shorter side is at least half the longer."""
    least, most = np.min(points, axis=0), np.max(points, axis=0)
    longer_m = (most - least).max()
    border_m = np.maximum(max(_BORDER_SHARE * longer_m, _LEAST_BORDER_M), (longer_m / 2 - (most - least)) / 2)
    (west, south), (east, north) = np.floor(least - border_m).tolist(), np.ceil(most + border_m).tolist()
    return west, south, east, north


def _along(line: Floats) -> Floats:
    stations = stations_m(line)
    count = min(math.ceil(stations[-1] / _STEP_M), _MOST_STEPS)
    return np.stack([np.interp((np.arange(count) + 0.5) / count * stations[-1], stations, axis) for axis in line.T], 1)


def _within(zone: Zone) -> Floats:
    """A zone too thin for the lattice has its outline."""
    outline = np.array(zone.outline, float)
    xs, ys = np.linspace(outline.min(axis=0), outline.max(axis=0), 2 * _ACROSS_A_ZONE + 1)[1::2].T.tolist()
    inside = [(x, y) for y in ys for x in xs if zone.depth((x, y)) > 0]
    return np.array(inside) if len(inside) >= _ACROSS_A_ZONE else _along(outline)
