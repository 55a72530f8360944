"""The keys that work here, and what the signs mean."""

from collections.abc import Collection
from itertools import zip_longest
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from tui.room.desk import SIGNS
from tui.room.keys import keys_for
from twin.control.overview import Ability, Status

_MEANINGS: dict[Status, str] = {
    "caught": "caught",
    "missed": "missed",
    "false": "false alert",
    "open": "pending",
    "alert": "alert",
    "trouble": "trouble",
    "mended": "over",
}


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark,f1,enter,space", "dismiss")]

    def __init__(self, abilities: Collection[Ability]) -> None:
        super().__init__()
        self._keys = [(Text(key.shown, "bold cyan"), key.about) for key in keys_for(abilities)]

    def compose(self) -> ComposeResult:
        table, half = Table.grid(padding=(0, 1)), (len(self._keys) + 1) // 2
        for left, right in zip_longest(self._keys[:half], self._keys[half:], fillvalue=("", "")):
            table.add_row(*left, "", *right)
        signs = [Text.assemble((SIGNS[s][0], f"color({SIGNS[s][1].colour})"), f" {m}") for s, m in _MEANINGS.items()]
        legend = Text.assemble(
            "\n",
            Text("  ").join(signs),
            "\nSampler windows: ",
            ("┏━ above 70 %", "green"),
            ("  ┌─ from 40 %", "yellow"),
            ("  ┌╌ below", "red"),
            "\nA click chooses a line, or seeks along the timeline's bar.",
        )
        card = VerticalScroll(Static(table), Static(legend), classes="card wide")
        card.border_title, card.border_subtitle = "Keys", "esc closes"
        yield card
