"""The keys that work here, and what the signs mean."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from tui.room.cells import BOLD, CYAN, GREEN, RED, YELLOW, Phrase
from tui.room.desk import SIGNS, Menu
from tui.room.keys import Key, keys_for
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


def help_menu(abilities: Collection[Ability]) -> Menu:
    keys = keys_for(abilities)
    half = (len(keys) + 1) // 2
    columns = _column(keys[:half]), _column(keys[half:])
    rows = [[*left, *right] for left, right in zip_longest(*columns, fillvalue=list[Phrase]())]
    signs: list[Phrase] = [each for status, meaning in _MEANINGS.items() for each in (SIGNS[status], f" {meaning}  ")]
    windows: list[Phrase] = [("┏━ above 70 %", GREEN), ("  ┌─ from 40 %", YELLOW), ("  ┌╌ below", RED)]
    mouse = "A click chooses a line, or seeks along the timeline's bar."
    return Menu("Keys", [*rows, [], signs, ["Sampler windows: ", *windows], [mouse]])


def _column(keys: Sequence[Key]) -> list[list[Phrase]]:
    shown, about = max(len(key.shown) for key in keys), max(len(key.about) for key in keys)
    return [[(key.shown.ljust(shown + 1), CYAN.marked(BOLD)), key.about.ljust(about + 1)] for key in keys]
