"""The footer: as many keys as fit or, for a moment, a note."""

from tui.room.cells import BOLD, CYAN, FAINT, REVERSE, YELLOW, Cells, Phrase, width_of
from tui.room.desk import Desk
from tui.room.keys import Key, keys_for
from tui.room.panel import Panel

_ROOMY = 120  # columns


class KeyLine(Panel):
    def depends_on(self, desk: Desk) -> object:
        return desk.note, bool(desk.overview.aim), desk.overview.finished

    def draw(self, cells: Cells, desk: Desk) -> None:
        if desk.note:
            cells.write(0, 0, (f" {desk.note[0].upper()}{desk.note[1:]} ", YELLOW.marked(REVERSE)))
            return
        over = desk.overview.finished and "seek" not in desk.setting.abilities
        *keys, help_key, quit_key = (key for key in keys_for(() if over else desk.setting.abilities) if key.brief)
        keys = [key for key in keys if key.shown != "n" or len(desk.setting.masts) > 1]
        pressing = "n" + "r" * bool(desk.overview.aim)
        x, end = 0, cells.write_right(0, *_phrases(help_key), *_phrases(quit_key)[:-1])
        for key in sorted(keys, key=lambda key: key.shown not in pressing):
            if x + width_of(_phrases(key)) <= end:
                x = cells.write(x, 0, *_phrases(key)) + (cells.width >= _ROOMY)


def _phrases(key: Key) -> list[Phrase]:
    return [(key.shown, CYAN.marked(BOLD)), (f" {key.brief}", FAINT), " "]
