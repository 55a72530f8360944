"""The site in lines, as a camera sees it. It stands in where there is no picture."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, Point3, View
from actors.tracking.mount import STATURE_M
from tui.room.cells import BLUE, FAINT, GREEN, PLAIN, STRONG, Cells, Ink, lines_of
from twin.control.overview import PANORAMA_TILTS_DEG, GroundPlan, Wall

_NEAREST_M, _HORIZON_M, _TREE_M = 0.3, 5000.0, 5.0
_POSTS_APART_M, _MOST_POSTS = 4.0, 40  # in one span
_PIECES = 24  # of a straight line, which bends in a panorama


def draw_wireframe(cells: Cells, plan: GroundPlan, people: Iterable[Point], mount: Point3, view: View) -> None:
    turn = np.linspace(0, 2 * np.pi, 37)
    horizon = np.column_stack([np.sin(turn), np.cos(turn)]) * _HORIZON_M + mount[:2]
    ground = _level(lines_of([horizon.tolist(), *plan.paths]), 0), FAINT, True
    for segments, ink, dotted in (ground, *_standing(plan), (_upright(list(people), STATURE_M), STRONG, False)):
        cells.stroke(_in_picture(segments - mount, view) * (cells.width, cells.height), ink, dotted)


def draw_wire_panorama(cells: Cells, plan: GroundPlan, mount: Point3) -> None:
    shares, (top_deg, bottom_deg) = np.linspace(0, 1, _PIECES + 1)[:, None, None], PANORAMA_TILTS_DEG
    for segments, ink, dotted in _standing(plan):
        east, north, up = (segments[:, 0] + shares * (segments[:, 1] - segments[:, 0]) - mount).T
        pans_deg, tilts_deg = np.degrees([np.arctan2(east, north), np.arctan2(up, np.hypot(east, north))])
        points = np.dstack([pans_deg / 360 + 0.5, (top_deg - tilts_deg) / (top_deg - bottom_deg)])
        pieces = np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 2)
        whole = np.abs(pieces[:, 0, 0] - pieces[:, 1, 0]) < 0.5
        cells.stroke(pieces[whole] * (cells.width, cells.height), Ink(ink.colour, FAINT.marks), dotted)


def _standing(plan: GroundPlan) -> list[tuple[Floats, Ink, bool]]:
    """Each with whether it is dotted."""
    posts = [_upright(_posts(*fence.line), fence.height_m) for fence in plan.fences]
    return [
        (_upright(plan.trees, _TREE_M), GREEN, True),
        (_walls(plan.buildings), BLUE, False),
        (np.concatenate([_walls(plan.fences), *posts]), PLAIN, False),
    ]


def _posts(start: Point, end: Point) -> list[Point]:
    count = min(round(math.dist(start, end) / _POSTS_APART_M), _MOST_POSTS)
    return [(x, y) for x, y in np.linspace(start, end, count + 1)[1:-1].tolist()]


def _level(segments: Floats, height_m: float) -> Floats:
    return np.pad(segments, ((0, 0), (0, 0), (0, 1)), constant_values=height_m)


def _upright(places: Sequence[Point], height_m: float) -> Floats:
    return np.array([((*at, 0), (*at, height_m)) for at in places], float).reshape(-1, 2, 3)


def _walls(walls: Sequence[Wall]) -> Floats:
    edges = [_level(lines_of([wall.line]), height_m) for wall in walls for height_m in (0, wall.height_m)]
    return np.concatenate([np.zeros((0, 2, 3)), *edges, *(_upright(*wall) for wall in walls)])


def _in_picture(offsets: Floats, view: View) -> Floats:
    """As shares of its width and height. What is behind the lens is cut off."""
    depths = offsets @ view.axes[2]
    offsets, depths = (each[depths.max(axis=1) > _NEAREST_M] for each in (offsets, depths))
    behind = (_NEAREST_M - depths).clip(0) / np.abs(np.diff(depths, axis=1)).clip(1e-9)
    pixels, _ = view.project(offsets + (offsets[:, ::-1] - offsets) * behind[..., None])
    shares: Floats = pixels / (view.width, view.height)
    return shares
