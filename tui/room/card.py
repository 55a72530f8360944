"""A menu or the help, over the room, which goes on behind it. A screen of its own would redraw the whole terminal."""

from textual.events import Click
from textual.geometry import Region, Size

from tui.room.cells import BOLD, CYAN, REVERSE, Cells, width_of
from tui.room.desk import Desk, Menu
from tui.room.panel import Panel

MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -10, "pagedown": 10, "home": -(10**6), "end": 10**6}
PICKS, CLOSES = ("enter", "space"), ("escape", "q", "question_mark", "f1")

_LEAST_WIDTH = 36


def card_place(menu: Menu, size: Size) -> Region:
    width = min(max(_LEAST_WIDTH, len(menu.title) + 2, *map(width_of, menu.rows)) + 4, size.width)
    width = size.width if size.width - width < 4 else width  # a sliver of the room beside it would be clutter
    height = min(len(menu.rows) + 2, size.height)
    return Region((size.width - width) // 2, (size.height - height) // 2, width, height)


class Card(Panel):
    DEFAULT_CSS = "Card { layer: above; }"

    def __init__(self) -> None:
        super().__init__()
        self._first = 0

    def depends_on(self, desk: Desk) -> object:
        return desk.menu, desk.menu and desk.menu.choice

    def draw(self, cells: Cells, desk: Desk) -> None:
        if not (menu := desk.menu):
            return
        rule, inside = "─" * (cells.width - 2), cells.part(2, 1, max(cells.width - 4, 1), max(cells.height - 2, 1))
        for y, edge in enumerate([f"╭{rule}╮", *[f"│{' ' * len(rule)}│"] * (cells.height - 2), f"╰{rule}╯"]):
            cells.write(0, y, (edge, CYAN))
        cells.write(2, 0, (f" {menu.title} ", CYAN.marked(BOLD)))
        hint = " enter picks · esc cancels " if menu.pick else " esc closes "
        cells.write(cells.width - len(hint) - 2, cells.height - 1, (hint, CYAN))
        wanted = menu.choice - inside.height // 2 * bool(menu.pick)
        self._first = max(min(wanted, len(menu.rows) - inside.height), 0)
        for y, row in enumerate(menu.rows[self._first : self._first + inside.height]):
            inside.write(0, y, *row)
        if menu.pick:
            inside.looks[menu.choice - self._first : menu.choice - self._first + 1] = CYAN.colour, -1, REVERSE

    async def on_click(self, click: Click) -> None:
        await self.screen.run_action(f"pick({self._first + click.y - 1})")
