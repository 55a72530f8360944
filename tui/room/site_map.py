"""The site from above: what stands on it, where the cameras look, and true against tracked people."""

import math

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.geometry import Point3, View
from actors.patrol.gimbal import LEAST_SIZE
from actors.tracking.mount import STATURE_M
from tui.room.cells import (
    BLUE,
    BOLD,
    CYAN,
    FAINT,
    GREEN,
    PLAIN,
    RED,
    REVERSE,
    YELLOW,
    Cells,
    Ink,
    Phrase,
    lines_of,
    width_of,
)
from tui.room.desk import SIGNS, Desk
from tui.room.panel import Panel, heading
from tui.room.people import BOTH, TRACKED, TRUE, marks

_LEGEND: tuple[Phrase, ...] = TRUE, " true ", TRACKED, " tracked ", BOTH, " both"
_ROUND_A_MAST_M, _CLOSE_UP_M, _EMPTY_SITE_M = 12.0, 14.0, 24.0
_ROOMY = 56  # columns, from which names are written


class _Scale:
    """From metres to cells, so that these places fit. A cell is twice as tall as it is wide."""

    def __init__(self, places: ArrayLike, cells: Cells) -> None:
        low, high = np.min(places, axis=0), np.max(places, axis=0)
        self.per_m = float(np.min(np.array([cells.width - 2, 2 * cells.height - 2]).clip(1) / (high - low)))
        self._middle, self._centre = (low + high) / 2, np.array([cells.width, cells.height]) / 2

    def __call__(self, places: ArrayLike) -> Floats:
        cells: Floats = (np.asarray(places) - self._middle) * (self.per_m, -self.per_m / 2) + self._centre
        return cells

    def cell(self, place: ArrayLike) -> tuple[int, int]:
        x, y = np.floor(np.nan_to_num(self(place)).clip(-1e4, 1e4)).tolist()
        return int(x), int(y)


class SiteMap(Panel):
    heavy = True

    def __init__(self) -> None:
        super().__init__()
        self._ground: tuple[object, Cells, _Scale] | None = None

    def draw(self, cells: Cells, desk: Desk) -> None:
        now, masts = desk.overview, desk.setting.masts
        legend = _LEGEND if now.people is not None else (BOTH, " tracked")
        cells = heading(cells, "Map", *legend)
        key = cells.glyphs.shape, desk.close_up and now.node
        if not self._ground or self._ground[0] != key:
            self._ground = key, *_ground(Cells(cells.width, cells.height), desk)
        _, ground, scale = self._ground
        others = [_footprint(masts[name].at, each.view) for name, each in now.glimpses.items() if name != now.node]
        cells.stroke(scale(lines_of(others if cells.width >= _ROOMY else ())), CYAN.marked(FAINT.marks), dotted=True)
        built = ground.glyphs != " "
        cells.glyphs[built], cells.looks[built] = ground.glyphs[built], ground.looks[built]
        if now.glimpses[now.node].state == "running":
            cells.stroke(scale(lines_of([_footprint(masts[now.node].at, now.glimpses[now.node].view)])), CYAN)
        for name, glimpse in now.glimpses.items():
            ink = (CYAN if name == now.node else PLAIN) if glimpse.state == "running" else RED
            cells.write(*scale.cell(masts[name].at[:2]), ("▲" if glimpse.state == "running" else "△", ink))
        if len(masts) > 1 or cells.width >= _ROOMY:
            x, y = scale.cell(masts[now.node].at[:2])
            cells.label(x - len(now.node) // 2, y + 1, now.node, CYAN.marked(BOLD))
        if desk.pinned and (entry := desk.chosen) and entry.at:
            sign, ink = SIGNS[entry.status]
            cells.stroke(scale(lines_of([entry.path] if len(entry.path) > 1 else [])), ink)
            cells.write(*scale.cell(entry.at), (sign, ink.marked(REVERSE | BOLD)))
        _draw_scale(cells, scale)
        _draw_people(cells, desk, scale)


def _draw_scale(cells: Cells, scale: _Scale) -> None:
    most_m = max(cells.width / 5, 1) / scale.per_m
    bar_m = max(step * 10.0 ** math.floor(math.log10(most_m / step)) for step in (1, 2, 5))
    cells.write(0, cells.height - 1, (f"├{'─' * (round(bar_m * scale.per_m) - 1)}┤{bar_m:g} m", FAINT))


def _draw_people(cells: Cells, desk: Desk, scale: _Scale) -> None:
    now = desk.overview
    tracked = [at for glimpse in now.glimpses.values() for at in glimpse.tracked.values()]
    taken = {scale.cell(at): mark for at, mark in marks(now.people, tracked)}
    for place, mark in taken.items():
        cells.write(*place, mark)
    for identity, at in now.glimpses[now.node].tracked.items() if cells.width >= _ROOMY else ():
        (x, y), text = scale.cell(at), str(identity)
        if not any((x + step, y) in taken for step in range(1, len(text) + 2)):
            cells.write(x + 1, y, (text, CYAN))


def _ground(cells: Cells, desk: Desk) -> tuple[Cells, _Scale]:
    """All that stands still."""
    plan, masts = desk.setting.plan, desk.setting.masts
    zones = [zone for zone in plan.zones if zone.units == "m"]
    outlines = [*(wall.line for wall in (*plan.fences, *plan.buildings)), *(zone.outline for zone in zones)]
    if desk.close_up:
        places = np.add(masts[desk.overview.node].at[:2], [[-_CLOSE_UP_M] * 2, [_CLOSE_UP_M] * 2])
    else:
        reach_m = _ROUND_A_MAST_M if outlines else _EMPTY_SITE_M
        around = [np.add(mast.at[:2], [[-reach_m] * 2, [reach_m] * 2]) for mast in masts.values()]
        places = np.concatenate([*around, *outlines])
    scale = _Scale(places, cells)
    cells.stroke(scale(lines_of(plan.paths)), FAINT, dotted=True)
    for tree in plan.trees:
        cells.write(*scale.cell(tree), ("♣", Ink(GREEN.colour, FAINT.marks)))
    cells.stroke(scale(lines_of(wall.line for wall in plan.buildings)), BLUE)
    cells.stroke(scale(lines_of(wall.line for wall in plan.fences)), PLAIN)
    for zone in zones:
        cells.stroke(scale(lines_of([zone.outline])), ink := FAINT if zone.ignore else YELLOW)
        x, y = scale.cell((np.mean(zone.outline, axis=0)[0], np.max(zone.outline, axis=0)[1]))
        if cells.width >= _ROOMY and 0 <= x < cells.width and 0 < y <= cells.height:
            cells.label(x - width_of([zone.name]) // 2, y - 1, zone.name, ink)
    return cells, scale


def _footprint(mount: Point3, view: View) -> list[list[float]]:
    """The ground in the picture, out to where a person grows too small to detect."""
    steps = np.linspace(0, 1, 7)
    edge = [(0, 1), *((across, 0) for across in steps), (1, 1), (0, 1)]
    rays = view.rays(np.multiply(edge, (view.width, view.height)))
    level = np.hypot(rays[:, 0], rays[:, 1]).clip(1e-9)
    farthest_m = STATURE_M * view.focal_px / (LEAST_SIZE * view.width)
    ranges_m = np.minimum(mount[2] * level / (-rays[:, 2]).clip(1e-9), farthest_m)
    outline: list[list[float]] = (rays[:, :2] * (ranges_m / level)[:, None] + mount[:2]).tolist()
    return outline
