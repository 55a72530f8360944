"""The base of every part of the room. It sends the terminal only the rows that have changed."""

from typing import ClassVar

import numpy as np
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.room.cells import FAINT, STRONG, Cells, Phrase, width_of
from tui.room.desk import Desk

_BYTES_A_RUN = {"true": 30, "256": 18, "none": 6}  # of escape sequences; measured


class Panel(Widget):
    """A `heavy` one is drawn only as often as the line and the processor allow."""

    DEFAULT_CSS = "Panel { position: absolute; }"
    ALLOW_SELECT = False
    heavy: ClassVar[bool] = False

    def __init__(self) -> None:
        super().__init__()
        self._cells, self._strips = Cells(0, 0), list[Strip]()
        self._drawn_from: object = None

    def draw(self, cells: Cells, desk: Desk) -> None:
        raise NotImplementedError

    def depends_on(self, desk: Desk) -> object:
        """All that it draws from, if that is quicker to compare than to draw."""
        return object()

    def paint(self, desk: Desk, place: Region) -> int:
        """Returns about how many bytes that takes."""
        if (drawn_from := (place.size, self.depends_on(desk))) == self._drawn_from:
            return 0
        old, new, self._drawn_from = self._cells, Cells(*place.size), drawn_from
        self.draw(new, desk)
        if old.glyphs.shape == new.glyphs.shape:
            changed = (old.glyphs != new.glyphs) | (old.looks != new.looks).any(axis=2)
        else:
            changed, self._strips = np.ones(new.glyphs.shape, bool), [Strip([])] * new.height
        self._cells, regions, cost = new, [], 0.0
        for y in np.flatnonzero(changed.any(axis=1)).tolist():
            strip = self._strips[y] = new.strip(y, desk.palette != "none")
            end = int(np.flatnonzero(changed[y])[-1]) + 1  # Textual starts each row at the panel's edge anyway
            regions.append(Region(0, y, min(end + 1, new.width), 1))
            cost += 10 + (len(strip) * _BYTES_A_RUN[desk.palette] + len(strip.text.encode())) * end / new.width
        if regions:
            self.refresh(*regions)
        return round(cost)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Past Textual's styling, which would cost more than all the drawing."""
        strips = (self._strips[y] if y < len(self._strips) else Strip([]) for y in crop.line_range)
        whole = crop.x == 0 and crop.width == self._cells.width
        return [each if whole and len(each) else each.crop_extend(crop.x, crop.right, None) for each in strips]


def heading(cells: Cells, title: str, *aside: Phrase) -> Cells:
    """Draws a rule with a title, and with more at its right end if that fits. Returns the cells below it."""
    cells.write(0, 0, ("─" * cells.width, FAINT))
    end = cells.write(0, 0, (title, STRONG), " ")
    if width_of(aside) and end + width_of(aside) + 2 <= cells.width:
        cells.write_right(0, " ", *aside)
    return cells.part(0, 1)
