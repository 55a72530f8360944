"""Holds the panels, places them, and draws them no faster than the line and the processor allow."""

import select
import time
from collections.abc import Callable
from typing import Any

from textual.geometry import Region, Size
from textual.widget import Widget

from tui.room.arrangement import arranged
from tui.room.camera import Camera, picture_place
from tui.room.card import Card, card_place
from tui.room.compass import Compass
from tui.room.desk import Desk
from tui.room.evidence import Evidence
from tui.room.gauges import Board, Mailboxes, Radio, Summary
from tui.room.graphics import Graphics
from tui.room.key_line import KeyLine
from tui.room.panel import Panel
from tui.room.site_map import SiteMap
from tui.room.status_line import StatusLine
from tui.room.timeline import Timeline

_CPU_SHARE = 0.25  # of one core
_CLOGGED_S, _ANSWER_S, _LONGEST_WAY_S = 0.1, 0.1, 0.4
_TERMINAL = 2  # Textual draws on stderr


def _is_clogged() -> bool:
    """Whether the terminal has yet to take what it was sent."""
    return not select.select([], [_TERMINAL], [], 0)[1]


class Wall:
    """`owing` says that the heavy panels are behind."""

    def __init__(self, bytes_per_s: float, graphics: Callable[[], Any] | None) -> None:
        self.panels: dict[str, Panel] = {
            "status": StatusLine(),
            "camera": Camera(),
            "map": SiteMap(),
            "compass": Compass(),
            "timeline": Timeline(),
            "evidence": Evidence(),
            "summary": Summary(),
            "board": Board(),
            "radio": Radio(),
            "mailboxes": Mailboxes(),
            "keys": KeyLine(),
            "card": Card(),
        }
        self._graphics = Graphics(graphics()) if graphics else None
        self._bytes_per_s, self._places = bytes_per_s, dict[str, Region]()
        self._free_s, self._drawn_s, self._cpu_s, self.owing = 0.0, 0.0, time.process_time(), False

    @property
    def widgets(self) -> list[Widget]:
        return [*self.panels.values(), *([self._graphics.widget] if self._graphics else [])]

    @property
    def wait_s(self) -> float:
        """Until the heavy panels may be drawn again."""
        return max(self._free_s - time.monotonic(), _CLOGGED_S * _is_clogged())

    def give_way(self) -> None:
        """To the answer to a key. One that is held down does not stop the pictures."""
        self._free_s = max(self._free_s, min(time.monotonic() + _ANSWER_S, self._drawn_s + _LONGEST_WAY_S))

    def paint(self, desk: Desk, size: Size, *, heavy: bool) -> None:
        """The light panels, and the `heavy` ones if asked or if they have moved."""
        view = desk.overview.glimpses[desk.overview.node].view
        places = arranged(desk.page, size, view.width / view.height)
        places |= {"card": card_place(desk.menu, size)} if desk.menu else {}
        if places != self._places:
            heavy |= bool(self._graphics) or {**places, "card": None} != {**self._places, "card": None}
            self._place(places)
        shown = ((self.panels[name], place) for name, place in places.items())
        cost = sum(panel.paint(desk, place) for panel, place in shown if heavy or not panel.heavy)
        if self._graphics and heavy:
            camera = places.get("camera")
            cost += self._graphics.paint(desk, camera and picture_place(camera.size, view).translate(camera.offset))
        now_s = time.monotonic()
        self._free_s, self.owing = max(self._free_s, now_s) + cost / self._bytes_per_s, not heavy
        if heavy:
            before_s, self._cpu_s, self._drawn_s = self._cpu_s, time.process_time(), now_s
            self._free_s = max(self._free_s, now_s + min((self._cpu_s - before_s) / _CPU_SHARE, 2.0))

    def _place(self, places: dict[str, Region]) -> None:
        self._places = places
        for name, panel in self.panels.items():
            panel.display = name in places
            if place := places.get(name):
                panel.styles.offset, panel.styles.width, panel.styles.height = place.offset, *place.size
