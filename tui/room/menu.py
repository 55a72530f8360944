"""A short list to pick from, over the room."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList

from twin.wording import harmless

_Value = TypeVar("_Value")


class Options(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]


class Menu(ModalScreen[_Value | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss")]

    def __init__(self, title: str, rows: Sequence[tuple[str, _Value]], first: int = 0) -> None:
        super().__init__()
        self._rows, self._list = rows, Options(*(Text(harmless(label)) for label, _ in rows), classes="card")
        self._list.border_title, self._list.border_subtitle = Text(title), "enter picks · esc cancels"
        self._list.highlighted = first

    def compose(self) -> ComposeResult:
        yield self._list

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.dismiss(self._rows[selected.option_index][1])
