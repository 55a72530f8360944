"""Offers the built-in scenarios, and the site files and recordings nearby."""

from collections.abc import Sequence
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import OptionList, Static

from twin.control.choices import Choice
from twin.wording import harmless

_WIDEST_NAME = 40


class Options(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]


class Picker(Screen[str | None]):
    """`trouble` says why the last choice did not open."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave"), Binding("q", "app.quit")]

    def __init__(self, choices: Sequence[Choice], trouble: str = "") -> None:
        super().__init__()
        self._choices, self._trouble = choices, trouble

    def compose(self) -> ComposeResult:
        names = [harmless(choice.source).replace("\n", " ") for choice in self._choices]
        names = [name if len(name) <= _WIDEST_NAME else f"…{name[1 - _WIDEST_NAME :]}" for name in names]
        width = max(map(cell_len, names), default=0)
        rows = [
            Text.assemble((set_cell_size(name, width), "bold"), (f"  {kind:11}", "cyan"), harmless(about))
            for name, (_, kind, about) in zip(names, self._choices, strict=True)
        ]
        yield Static(Text.assemble((" ptz-twin ", "bold reverse cyan"), "  What shall we watch?"), id="title")
        yield Options(*rows)
        if self._trouble:
            yield Static(Text(harmless(self._trouble), "red"), id="trouble")
        keys = (("↑↓", "choose"), ("enter", "open"), ("esc", "back"), ("q", "quit"))
        yield Static(Text(" ").join(Text.assemble((key, "bold cyan"), (f" {does}", "dim")) for key, does in keys))

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.action_leave(self._choices[selected.option_index].source)

    def action_leave(self, source: str | None = None) -> None:
        if self.is_active:  # keys that were typed behind the first one still arrive
            self.dismiss(source)
