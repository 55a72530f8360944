"""All that the panels draw from."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, TypeAlias

from tui.room.cells import BLUE, CYAN, GREEN, RED, YELLOW, Ink, Phrase
from tui.room.mosaic import Palette
from twin.control.overview import Entry, Overview, Setting, Status
from twin.control.player import Pace
from twin.wording import moment_text

Page: TypeAlias = Literal["overview", "camera", "map", "node", "timeline"]
PictureMode: TypeAlias = Literal["graphics", "cells", "lines"]

_TIME = attrgetter("time_s")

SIGNS: dict[Status, tuple[str, Ink]] = {
    "missed": ("✗", RED),
    "false": ("?", YELLOW),
    "trouble": ("!", RED),
    "open": ("○", CYAN),
    "alert": ("●", YELLOW),
    "caught": ("✓", GREEN),
    "mended": ("+", GREEN),
    "command": ("»", BLUE),
}
"""The most pressing first. Each has a sign of its own, for a terminal without colour."""


@dataclass(slots=True, eq=False)
class Menu:
    """`pick` is given the row's index, and may lead to another menu. With none, the rows are only to be read."""

    title: str
    rows: Sequence[Sequence[Phrase]]
    pick: "Callable[[int], Menu | None] | None" = None
    choice: int = 0


@dataclass(slots=True)
class Desk:
    """`pinned` is the entry that the user chose: its time, and its place among those of that time.

    With none, the choice follows the latest.
    """

    setting: Setting
    overview: Overview
    pace: Pace
    palette: Palette
    pictures: list[PictureMode]
    speed: float = 0.0
    page: Page = "overview"
    close_up: bool = False
    note: str = ""
    pinned: tuple[float, int] | None = None
    menu: Menu | None = None

    @property
    def picture_mode(self) -> PictureMode:
        """Graphics would be drawn over a menu."""
        return "cells" if self.menu and self.pictures[0] == "graphics" else self.pictures[0]

    @property
    def choice(self) -> int:
        """An index in the timeline, or -1."""
        timeline = self.overview.timeline
        time_s, place = self.pinned or (self.overview.time_s, len(timeline))
        return min(bisect_left(timeline, time_s, key=_TIME) + place, bisect_right(timeline, time_s, key=_TIME) - 1)

    def pin(self, index: int) -> None:
        """The nearest entry that there is."""
        if timeline := self.overview.timeline:
            time_s = timeline[index := min(max(index, 0), len(timeline) - 1)].time_s
            self.pinned = time_s, index - bisect_left(timeline, time_s, key=_TIME)

    @property
    def chosen(self) -> Entry | None:
        return self.overview.timeline[index] if (index := self.choice) >= 0 else None

    @property
    def end_s(self) -> float:
        return max(self.setting.end_s or self.overview.time_s, self.setting.start_s + 1e-3)

    def when(self, time_s: float) -> str:
        return moment_text(time_s, self.setting.start_moment, self.setting.end_s or 0)
