"""The strip that goes all round the mount, with the present view marked."""

from actors.geometry import Point, View, bearing_deg
from tui.room.cells import BOLD, BRIGHT_CYAN, CYAN, FAINT, PLAIN, REVERSE, STRONG, Cells
from tui.room.desk import Desk
from tui.room.mosaic import Mosaic
from tui.room.panel import Panel
from tui.room.people import marks
from tui.room.wireframe import draw_wire_panorama

_POINTS = {-180: "S", -135: "SW", -90: "W", -45: "NW", 0: "N", 45: "NE", 90: "E", 135: "SE", 179.9: "S"}
_OUT_OF_VIEW = 0.55  # of its brightness


class Compass(Panel):
    """A scale over the panorama. North is in the middle."""

    heavy = True

    def __init__(self) -> None:
        super().__init__()
        self._mosaic = Mosaic()
        self._lines: tuple[object, Cells] = None, Cells(0, 0)

    def draw(self, cells: Cells, desk: Desk) -> None:
        now, width = desk.overview, cells.width
        glimpse, (x, y, _) = now.glimpses[now.node], desk.setting.masts[now.node].at
        shown = _columns(glimpse.view, width)

        def column(at: Point) -> int:
            return _column(bearing_deg(at[0] - x, at[1] - y), width)

        below = cells.part(0, 1)
        if now.panorama is not None and below.glyphs.size and desk.picture_mode != "lines" and desk.palette != "none":
            colours = now.panorama if desk.palette == "true" else now.panorama.mean(axis=2, keepdims=True).repeat(3, 2)
            lit = (colours * _OUT_OF_VIEW).astype("uint8")  # of 256 colours, few are dark
            step = lit.shape[1] / width
            for each in shown:
                within = slice(round(each * step), round((each + 1) * step))
                lit[:, within] = now.panorama[:, within]
            self._mosaic.draw(below, lit, desk.palette)
        else:
            if self._lines[0] != (key := (now.node, below.glyphs.shape)):
                self._lines = key, Cells(below.width, below.height)
                draw_wire_panorama(self._lines[1], desk.setting.plan, desk.setting.masts[now.node].at)
            below.glyphs[:], below.looks[:] = self._lines[1].glyphs, self._lines[1].looks
        cells.write(0, 0, ("─" * width, FAINT))
        for each, glyph in zip(shown, "┣" + "━" * (len(shown) - 2) + "┫", strict=False):
            cells.write(each, 0, (glyph, CYAN.marked(BOLD)))
        for pan_deg, name in _POINTS.items():
            if (len(name) == 1 or width > 100) and (each := _column(pan_deg, width)) not in (shown[0], shown[-1]):
                cells.write(each, 0, (name, STRONG if each in shown else PLAIN))
        if now.aim:
            cells.write(_column(now.aim.pan_deg, width), 0, ("▼", BRIGHT_CYAN.marked(BOLD | REVERSE)))
        for at, mark in marks(now.people, list(glimpse.tracked.values())):
            below.label(column(at), below.height - 1, *mark)


def _column(pan_deg: float, width: int) -> int:
    return int((pan_deg + 180) % 360 / 360 * width) % max(width, 1)


def _columns(view: View, width: int) -> list[int]:
    """Those that it covers, from its left edge."""
    half_deg = bearing_deg(view.width / 2, view.focal_px)
    first, last = (_column(view.pose.pan_deg + side * half_deg, width) for side in (-1, 1))
    return [(first + step) % width for step in range(max((last - first) % width, 1) + 1)]
