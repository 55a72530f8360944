"""Incidents, alerts, troubles and commands: along a bar, and as a list to choose from."""

from dataclasses import dataclass

from textual.events import Click, MouseScrollDown, MouseScrollUp
from textual.message import Message

from tui.room.cells import BOLD, CYAN, FAINT, PLAIN, REVERSE, STRONG, Cells, Phrase, width_of
from tui.room.desk import SIGNS, Desk
from tui.room.panel import Panel
from twin.control.overview import Entry

_TITLE = "Timeline "
_RANKS = {status: rank for rank, status in enumerate(SIGNS)}


class Timeline(Panel):
    @dataclass
    class Chosen(Message):
        index: int

    @dataclass
    class Pointed(Message):
        """At this share of the bar."""

        share: float

    def __init__(self) -> None:
        super().__init__()
        self._first = self._choice = 0
        self._marks: tuple[object, dict[int, Phrase]] = None, {}

    def draw(self, cells: Cells, desk: Desk) -> None:
        self._draw_bar(cells.part(cells.write(0, 0, (_TITLE, STRONG)), 0, height=1), desk)
        rows, timeline, self._choice = cells.part(0, 1), desk.overview.timeline, desk.choice
        if not timeline:
            rows.write(1, 0, ("Nothing has happened yet.", FAINT))
        self._first = max(
            min(self._first, self._choice, len(timeline) - rows.height), self._choice - rows.height + 1, 0
        )
        shown = timeline[self._first : self._first + rows.height]
        time_width = max((len(desk.when(entry.time_s)) for entry in shown), default=0)
        for y, entry in enumerate(shown):
            _draw_entry(rows.part(0, y, height=1), entry, desk, time_width, self._first + y == self._choice)

    def on_click(self, click: Click) -> None:
        if click.y:
            self.post_message(self.Chosen(self._first + click.y - 1))
        elif click.x >= len(_TITLE):
            self.post_message(self.Pointed((click.x - len(_TITLE)) / max(self.size.width - len(_TITLE) - 1, 1)))

    def on_mouse_scroll_down(self, scroll: MouseScrollDown) -> None:
        self.post_message(self.Chosen(self._choice + 1))

    def on_mouse_scroll_up(self, scroll: MouseScrollUp) -> None:
        self.post_message(self.Chosen(self._choice - 1))

    def _draw_bar(self, cells: Cells, desk: Desk) -> None:
        start_s, timeline = desk.setting.start_s, desk.overview.timeline

        def column(time_s: float) -> int:
            return round((time_s - start_s) / (desk.end_s - start_s) * (cells.width - 1))

        if (key := (timeline, cells.width, desk.end_s)) != self._marks[0]:
            least_first = sorted(timeline, key=lambda entry: -_RANKS[entry.status])
            self._marks = key, {column(entry.time_s): SIGNS[entry.status] for entry in least_first}
        now = column(desk.overview.time_s)
        cells.write(0, 0, ("━" * now, CYAN), ("┃", STRONG), ("─" * (cells.width - now - 1), FAINT))
        for x, sign in self._marks[1].items():
            cells.write(x, 0, sign)


def _draw_entry(cells: Cells, entry: Entry, desk: Desk, time_width: int, chosen: bool) -> None:
    sign, ink = SIGNS[entry.status]
    to_come = entry.time_s > desk.overview.time_s
    title = entry.title + f" · {entry.node}" * bool(entry.node and len(desk.setting.masts) > 1 and cells.width > 60)
    x = cells.write(0, 0, (f"{desk.when(entry.time_s):>{time_width}} ", FAINT), (f"{sign} ", ink))
    crowded = x + width_of([title, " ", entry.outcome]) > cells.width  # the sign says as much as these words
    outcome = entry.outcome.removeprefix("alerted " * crowded).removeprefix("missed: " * crowded)
    start = max(cells.width - width_of([outcome]), x + 1 + min(width_of([title]), (cells.width - x) // 2))
    cells.part(0, 0, max(start - bool(outcome), 1)).write(
        x, 0, (title, FAINT if to_come else PLAIN.marked(BOLD * chosen))
    )
    cells.write(start, 0, (outcome, ink))
    if chosen and desk.pinned:
        cells.looks[..., 0], cells.looks[..., 2] = -1, REVERSE
