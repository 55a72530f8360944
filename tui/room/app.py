"""The application: opens sessions, passes their news to the screen, and closes them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Static

from tui.room.control_screen import ControlScreen
from tui.room.desk import Desk, PictureMode
from tui.room.mosaic import Palette
from tui.room.picker import Picker
from tui.room.wall import Wall
from twin.control.choices import choices
from twin.control.overview import Setting
from twin.control.player import Look, Pace, Refused, Shown
from twin.control.remote import Failed, Remote
from twin.wording import harmless

Connect = Callable[[str, bool, Callable[[object], None]], Remote]
"""Is given what to open, whether the command line's options are for it, and whom to tell its news."""


@dataclass(frozen=True, slots=True)
class Wishes:
    pace: Pace
    node: str | None
    bytes_per_s: float
    graphics: Callable[[], Any] | None = None
    quit_at_end: bool = False


class Room(App[None]):
    """`remotes` are all that it has opened. Whoever runs it closes them afterwards."""

    CSS_PATH = "room.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True), Binding("q", "quit")]

    @dataclass
    class News(Message):
        number: int
        news: object

    def __init__(self, source: str | None, wishes: Wishes, connect: Connect) -> None:
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = "ansi-dark", "none"
        self._source, self._wishes, self._connect = source, wishes, connect
        self.remotes: list[Remote] = []
        self.control: ControlScreen | None = None
        self._setting: Setting | None = None
        self._first = True

    def compose(self) -> ComposeResult:
        yield Static(id="opening")

    def on_mount(self) -> None:
        self._open(self._source) if self._source else self.action_pick()

    def action_pick(self, trouble: str = "") -> None:
        if not isinstance(self.screen, Picker):  # as it is after a key that was typed twice
            self.push_screen(Picker(choices(), trouble), self._open)

    def _open(self, source: str | None) -> None:
        if source is None:
            return None if self.control else self.exit()
        wait = ("\n\nA site that is new here takes some seconds to draw. q quits.", "dim")
        self.screen_stack[0].query_one(Static).update(Text.assemble("Opening ", (harmless(source), "bold"), wait))
        self.run_worker(self._start(source))

    async def _start(self, source: str) -> None:
        """The one before must first let go of its devices."""
        if number := len(self.remotes):
            self.remotes[-1].hang_up()
            if self.control:
                self.control = None
                await self.pop_screen()
            await asyncio.to_thread(self.remotes[-1].close)

        def tell(news: object) -> None:
            self.post_message(self.News(number, news))

        try:
            self.remotes.append(self._connect(source, self._first, tell))
        except OSError as error:  # Textual's own traceback would list the options, with any password in them
            self.exit(return_code=1, message=Text(f"No process could be started for the run: {error.strerror}"))

    async def on_room_news(self, message: News) -> None:
        remote = self.remotes[message.number]
        match None if remote.closed else message.news:
            case Setting() as setting:
                self._setting = setting
                remote.post(Look(self._wishes.node if self._wishes.node in setting.masts else None))
            case Shown() as shown:
                await self._show(shown, remote)
            case Refused(reason) if self.control:
                self.control.note(reason)
            case Failed(reason, bad_input=True) if not (self.control or (self._source and self._first)):
                remote.failure = None
                self.action_pick(reason)
            case Failed():
                self.exit()

    async def _show(self, shown: Shown, remote: Remote) -> None:
        wishes = self._wishes
        if self.control:
            self.control.show(shown)
        elif self._setting:
            pace = wishes.pace if "pace" in self._setting.abilities else Pace()
            pictures: list[PictureMode] = ["graphics", "cells", "lines"] if wishes.graphics else ["cells", "lines"]
            desk, self._first = Desk(self._setting, shown.overview, pace, self._palette, pictures), False
            self.control = ControlScreen(desk, Wall(wishes.bytes_per_s, wishes.graphics), remote.post)
            await self.push_screen(self.control)
            remote.post(pace)
        if wishes.quit_at_end and shown.overview.finished:
            self.exit()

    @property
    def _palette(self) -> Palette:
        system = None if self.no_color else self.console.color_system
        return "true" if system == "truecolor" else "256" if system else "none"
