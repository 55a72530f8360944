"""The site in lines, as a camera sees it. It stands in where there is no picture."""

from collections.abc import Iterable, Sequence

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, Point3, View
from actors.tracking.mount import STATURE_M
from tui.room.cells import BLUE, FAINT, GREEN, PLAIN, STRONG, Cells, lines_of
from twin.control.overview import GroundPlan, Wall

_NEAREST_M, _HORIZON_M, _TREE_M = 0.3, 5000.0, 5.0


def draw_wireframe(cells: Cells, plan: GroundPlan, people: Iterable[Point], mount: Point3, view: View) -> None:
    turn = np.linspace(0, 2 * np.pi, 37)
    horizon = np.column_stack([np.sin(turn), np.cos(turn)]) * _HORIZON_M + mount[:2]
    for segments, ink, dotted in (
        (_level(lines_of([horizon.tolist(), *plan.paths]), 0), FAINT, True),
        (_upright(plan.trees, _TREE_M), GREEN, True),
        (_walls(plan.buildings), BLUE, False),
        (_walls(plan.fences), PLAIN, False),
        (_upright(list(people), STATURE_M), STRONG, False),
    ):
        cells.stroke(_in_picture(segments - mount, view) * (cells.width, cells.height), ink, dotted)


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
