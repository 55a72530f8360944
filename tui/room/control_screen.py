"""The room itself: shows each overview, and turns keys into requests."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from textual.app import ComposeResult
from textual.events import Key
from textual.screen import Screen
from textual.timer import Timer

from tui.room import card, keys
from tui.room.desk import Desk, Menu, Page
from tui.room.help import help_menu
from tui.room.menus import fault_menu, intruder_menu, node_menu
from tui.room.timeline import Timeline
from tui.room.wall import Wall
from twin.control.player import Asked, Look, Shown
from twin.control.requests import Nudge, Seek, Step
from twin.recording.commands import Steered

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 64.0, 256.0, 1024.0, math.inf)

_LOOK_S, _LONGEST_LOOK_S, _NOTE_S = 0.125, 0.5, 5.0
_SEEK_S, _LEAD_S = 5.0, 2.0


class ControlScreen(Screen[None]):
    def __init__(self, desk: Desk, wall: Wall, post: Callable[[Asked], None]) -> None:
        super().__init__()
        self.desk, self.wall, self._post = desk, wall, post
        self._node = desk.overview.node
        self._ticker: Timer | None = None
        self._noted: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from self.wall.widgets

    def on_screen_resume(self) -> None:
        self._paint(heavy=True)
        self._tick()

    def on_resize(self) -> None:
        self._paint(heavy=True)

    def show(self, shown: Shown) -> None:
        other = shown.overview.node != self.desk.overview.node
        self.desk.overview, self.desk.speed = shown.overview, shown.speed
        if self.is_active:
            self._paint(heavy=other or not self.wall.wait_s)
            self._tick_later()

    def note(self, text: str) -> None:
        if self._noted:
            self._noted.stop()
        self.desk.note, self._noted = text, self.set_timer(_NOTE_S, lambda: self.note("")) if text else None
        self._paint()

    async def on_key(self, pressed: Key) -> None:
        """Bindings are looked up here, in order, so that a key typed straight after another finds its menu open."""
        pressed.stop()
        self.wall.give_way()
        if self.desk.note:
            self.note("")
        if not (menu := self.desk.menu):
            if action := keys.ACTIONS.get(pressed.key):
                await self.run_action(action)
        elif pressed.key in (*card.PICKS, *card.CLOSES):
            self.action_pick(menu.choice if pressed.key in card.PICKS else -1)
        else:
            menu.choice = min(max(menu.choice + card.MOVES.get(pressed.key, 0), 0), len(menu.rows) - 1)
            self._paint()

    def action_pause(self) -> None:
        self._pace(paused=not self.desk.pace.paused)

    def action_speed(self, by: int) -> None:
        speed = self.desk.pace.speed
        others = (each for each in SPEEDS[::by] if (each > speed if by > 0 else each < speed))
        self._pace(speed=next(others, speed))

    def action_step(self, back: bool) -> None:
        if "pace" in self.desk.setting.abilities:
            self._pace(paused=True)
        self._post(Step(self._node, back))

    def action_arrow(self, right: int, up: int) -> None:
        seeks = "seek" in self.desk.setting.abilities
        if up and (seeks or self.desk.page == "timeline"):
            self.action_choose(-up)
        else:
            self._post(Seek(right * _SEEK_S, relative=True) if seeks else Nudge(self._node, right, up))

    def action_zoom(self, closer: int) -> None:
        self._post(Nudge(self._node, closer=closer))

    def action_release(self) -> None:
        self._post(Steered(self._node, None))

    def action_seek(self, share: float) -> None:
        self._post(Seek(share * (self.desk.end_s - self.desk.setting.start_s), relative=True))

    def action_go(self) -> None:
        if entry := self.desk.chosen:
            self.desk.pin(self.desk.choice)
            self._look_at(entry.node if entry.node in self.desk.setting.masts else None)
            self._post(Seek(entry.time_s - _LEAD_S))

    def action_choose(self, by: int) -> None:
        """The first press takes hold of the latest."""
        self._pin(self.desk.choice + by * bool(self.desk.pinned))

    def action_evidence(self) -> None:
        self.desk.pin(self.desk.choice)
        self.action_page("overview" if self.desk.page == "timeline" else "timeline")

    def action_back(self) -> None:
        self.desk.pinned = None
        self.action_page("overview")

    def action_page(self, page: Page) -> None:
        self.desk.page = page
        self._paint(heavy=True)

    def action_turn_page(self, by: int) -> None:
        pages = get_args(Page)
        self.action_page(pages[(pages.index(self.desk.page) + by) % len(pages)])

    def action_map(self) -> None:
        self.desk.close_up = not self.desk.close_up
        self._paint(heavy=True)

    def action_picture(self) -> None:
        self.desk.pictures.append(self.desk.pictures.pop(0))
        self._paint(heavy=True)

    def action_next_node(self) -> None:
        names = list(self.desk.setting.masts)
        if len(names) == 1:
            self.note(f"{self._node} is the only node here")
        self._look_at(names[(names.index(self._node) + 1) % len(names)])

    def action_nodes(self) -> None:
        self._offer(node_menu(self.desk, self._look_at))

    def action_intruder(self) -> None:
        self._offer(intruder_menu(self.desk, self._node, self._post), "only a simulated camera can be shown one")

    def action_fault(self) -> None:
        self._offer(fault_menu(self.desk, self._node, self._post), "only a simulation takes a fault")

    def action_help(self) -> None:
        self._offer(help_menu(self.desk.setting.abilities))

    def action_pick(self, index: int) -> None:
        menu = self.desk.menu
        self._offer(menu.pick(index) if menu and menu.pick and 0 <= index < len(menu.rows) else None)

    def on_timeline_chosen(self, chosen: Timeline.Chosen) -> None:
        self._pin(chosen.index)

    def on_timeline_pointed(self, pointed: Timeline.Pointed) -> None:
        start_s = self.desk.setting.start_s
        self._post(Seek(start_s + pointed.share * (self.desk.end_s - start_s)))

    def _offer(self, menu: Menu | None, if_empty: str = "") -> None:
        self.desk.menu = menu if menu and menu.rows else None
        self.note(if_empty * (self.desk.menu is None))

    def _pin(self, index: int) -> None:
        self.desk.pin(index)
        self._paint()
        self._tick_later()

    def _pace(self, **changes: Any) -> None:
        if "pace" not in self.desk.setting.abilities:
            return self.note("a run on the wall clock cannot be paused or hurried")
        self.desk.pace, self.desk.speed = replace(self.desk.pace, **changes), 0.0
        self._post(self.desk.pace)
        self._paint()

    def _look_at(self, node: str | None) -> None:
        self._node = node or self._node
        self._post(Look(self._node))

    def _paint(self, *, heavy: bool = False) -> None:
        self.wall.paint(self.desk, self.app.size, heavy=heavy)

    def _tick_later(self) -> None:
        if not self._ticker:
            self._ticker = self.set_timer(min(max(self.wall.wait_s, _LOOK_S), _LONGEST_LOOK_S), self._tick)

    def _tick(self) -> None:
        """While nothing changes, no answer comes, and so no timer runs."""
        self._ticker, still = None, self.desk.pace.paused or self.desk.overview.finished
        if self.is_active:
            self._post(Look(self._node))
            if still and self.wall.owing:
                self._paint(heavy=True)
