"""The camera's picture, with its zones, tracks, sampler windows and alerts."""

import math

import numpy as np
from textual.geometry import Region, Size

from actors.geometry import Box, View
from tui.room.cells import (
    BOLD,
    BRIGHT_CYAN,
    BRIGHT_GREEN,
    BRIGHT_RED,
    BRIGHT_YELLOW,
    FAINT,
    RED,
    REVERSE,
    STRONG,
    YELLOW,
    Cells,
    Ink,
    lines_of,
)
from tui.room.desk import Desk
from tui.room.mosaic import Mosaic
from tui.room.panel import Panel, heading
from tui.room.wireframe import draw_wireframe
from twin.control.overview import Overview
from twin.output.overlay import window_grade, zone_pixels
from twin.wording import clock_time, event_name, spoken

# The corners clockwise from the top left, then the top, right, bottom and left. Without colour, they tell the grade.
_WINDOWS = {"green": ("┏┓┛┗━┃━┃", BRIGHT_GREEN), "yellow": ("┌┐┘└─│─│", BRIGHT_YELLOW), "red": ("┌┐┘└╌╎╌╎", BRIGHT_RED)}
_ROOMY = 42  # columns
_OLD_S = 5.0
_TRACK = "    ▁▏▔▕"


def picture_place(size: Size, view: View) -> Region:
    """Within a panel of this size. A cell is taken to be twice as tall as it is wide."""
    scale = min(size.width / view.width, 2 * (size.height - 1) / view.height)
    width, height = round(view.width * scale), round(view.height * scale / 2)
    return Region((size.width - width) // 2, 1, width, height)


class Camera(Panel):
    heavy = True

    def __init__(self) -> None:
        super().__init__()
        self._mosaic = Mosaic()

    def depends_on(self, desk: Desk) -> object:
        now = desk.overview
        frame = now.seen.frame if now.seen and now.picture is not None else now.time_s
        return now.node, frame, _age(now), now.windows, now.alerts, now.glimpses[now.node].state, desk.picture_mode

    def draw(self, cells: Cells, desk: Desk) -> None:
        now, mode = desk.overview, desk.picture_mode
        glimpse, pictured = now.glimpses[now.node], now.picture is not None and mode != "lines"
        view = now.seen.frame.view if now.seen and (pictured or glimpse.tracked) else glimpse.view
        pose = view.pose
        zoom = f" zoom {pose.zoom:.1f}" if cells.width >= _ROOMY else f" {pose.zoom:.1f}x"
        aside = f"pan {pose.pan_deg:z.0f}° tilt {pose.tilt_deg:z.0f}°{zoom}"
        heading(cells, "Camera", (age, RED.marked(REVERSE | BOLD)) if pictured and (age := _age(now)) else aside)
        cells = cells.part(*picture_place(Size(cells.width, cells.height), view))
        if not cells.glyphs.size or (pictured and mode == "graphics"):
            return
        if glimpse.state != "running":
            state = f" {now.node}: {spoken(glimpse.state)} "
            return cells.label((cells.width - len(state)) // 2, cells.height // 2, state, YELLOW.marked(REVERSE))
        if now.picture is None or not pictured:
            draw_wireframe(cells, desk.setting.plan, now.people or (), desk.setting.masts[now.node].at, view)
            means = cells.looks[..., 1].copy()
        else:
            means = self._mosaic.draw(cells, now.picture, desk.palette)
        self._overlay(cells, desk, view, means, fresh=pictured or bool(glimpse.tracked))

    def _overlay(self, cells: Cells, desk: Desk, view: View, means: np.ndarray, *, fresh: bool) -> None:
        now, scale = desk.overview, np.array([cells.width / view.width, cells.height / view.height])
        before, labels = cells.glyphs.copy(), list[tuple[int, int, str, Ink]]()
        for zone in desk.setting.plan.zones if now.seen and now.seen.frame.view == view else ():
            if now.seen and (pixels := zone_pixels(zone, now.seen.sightlines)) is not None:
                cells.stroke(lines_of([(pixels * scale).tolist()]), FAINT if zone.ignore else BRIGHT_YELLOW)
        for window in sorted(now.windows, key=lambda window: window.probability):
            glyphs, ink = _WINDOWS[window_grade(window)]
            x, y = _frame(cells, window.window, scale, glyphs, ink, outside=False)
            labels += [(x + 1, y, f"{spoken(window.kind)} {window.probability:.0%}", ink.marked(BOLD))] * window.hit
        suspects = {identity for alert in now.alerts for identity in alert.identities}
        for track in now.seen.tracks if now.seen and fresh else ():
            if track.box:
                ink = BRIGHT_RED if track.identity in suspects else BRIGHT_CYAN
                x, y = _frame(cells, track.box, scale, _TRACK, ink, outside=True)
                labels.append((x + 1, y, f"{track.identity}{'!' * (track.identity in suspects)}", ink.marked(BOLD)))
        drawn = cells.glyphs != before
        cells.looks[drawn, 1] = means[drawn]
        for label in labels:
            cells.label(*label)
        for row, alert in enumerate(now.alerts):
            cells.label(0, row, f" {event_name(spoken(alert.kind).upper(), alert.zone)} ", RED.marked(REVERSE | BOLD))
        if now.caption:
            cells.label(cells.width, cells.height, f" {now.caption}", FAINT if now.picture is None else STRONG)


def _age(now: Overview) -> str:
    """Of a picture that could be taken for the present, and is not."""
    age_s = now.time_s - now.seen.frame.taken_s if now.seen else 0
    return f" {clock_time(age_s)} old " * (age_s >= _OLD_S)


def _frame(cells: Cells, box: Box, scale: np.ndarray, glyphs: str, ink: Ink, *, outside: bool) -> tuple[int, int]:
    """Returns its top left corner."""
    limits = np.array([cells.width, cells.height]) + 2
    (x1, y1), (x2, y2) = np.nan_to_num(np.reshape(box, (2, 2)) * scale).clip(-2, limits).tolist()
    left, top = math.floor(x1 + 0.3) - outside, math.floor(y1 + 0.3) - outside
    right, bottom = (
        max(math.ceil(end - 0.3) - 1 + outside, start + 1 + outside) for start, end in ((left, x2), (top, y2))
    )
    marks = [*zip((left, right, right, left), (top, top, bottom, bottom), glyphs, strict=False)]
    marks += [(x, y, glyphs[side]) for x in range(left + 1, right) for y, side in ((top, 4), (bottom, 6))]
    marks += [(x, y, glyphs[side]) for y in range(top + 1, bottom) for x, side in ((right, 5), (left, 7))]
    for x, y, glyph in marks:
        if glyph != " " and 0 <= x < cells.width and 0 <= y < cells.height:
            cells.glyphs[y, x], cells.looks[y, x, ::2] = glyph, ink
    return left, top
