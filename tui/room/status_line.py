"""The top line: what is open, its pace and time, and the score."""

import math
from collections import Counter

from actors.schedule import later
from tui.room.cells import BOLD, CYAN, FAINT, GREEN, RED, REVERSE, STRONG, YELLOW, Cells, Phrase, width_of
from tui.room.desk import SIGNS, Desk
from tui.room.panel import Panel
from twin.control.overview import Status
from twin.wording import clock_time

_KEPT_UP = 0.8
_SCORE: dict[Status, str] = {"caught": "caught", "missed": "missed", "false": "false", "alert": "delivered"}


class StatusLine(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._counted: tuple[object, Counter[Status]] = None, Counter()

    def draw(self, cells: Cells, desk: Desk) -> None:
        setting, now = desk.setting, desk.overview
        if now.timeline is not self._counted[0]:
            self._counted = now.timeline, Counter(entry.status for entry in now.timeline)
        counts = [(SIGNS[status], n, word) for status, word in _SCORE.items() if (n := self._counted[1][status])]
        end = "" if setting.end_s is None else f"/{_length(setting.end_s)}"
        time: list[Phrase] = [" ", (_length(now.time_s), STRONG), (end, FAINT), "  "]
        number = f" {list(setting.masts).index(now.node) + 1}/{len(setting.masts)}" * (len(setting.masts) > 1)
        names: list[Phrase] = [(setting.name, STRONG), (" · ", FAINT), (now.node, CYAN), (number, FAINT)]
        moment = setting.start_moment and later(setting.start_moment, now.time_s)
        extras: list[Phrase] = [
            *[(f" · {', '.join(now.faults)}", RED)] * bool(now.faults),
            (f" · {'fast mode' if setting.fast and setting.source == 'simulation' else setting.source}", FAINT),
            *([(f" · {moment:%a %H:%M}", FAINT)] if moment else []),
            (f" · seed {setting.seed}", FAINT),
        ]
        if pose := now.aim:
            time.append((f"by hand {pose.pan_deg:z.0f}° {pose.tilt_deg:z.0f}° {pose.zoom:.1f}x  ", CYAN.marked(BOLD)))
        left = [*_pace(desk), *time, *names]
        score: list[Phrase] = [(f"  {sign} {n} {word}", ink) for (sign, ink), n, word in counts]
        if width_of([*left, *score]) > cells.width:
            score = [(f" {sign}{n}", ink) for (sign, ink), n, _ in counts]
        cells = cells.part(0, 0, cells.write_right(0, *score))
        x = cells.write(0, 0, *left)
        for extra in extras:
            x = cells.write(x, 0, extra) if x + width_of([extra]) <= cells.width else x


def _length(time_s: float) -> str:
    """Rounded as the timeline's times are, so that none of those seems to be still to come."""
    days, rest_s = divmod(round(time_s), 86400)
    return f"{days}d {rest_s // 3600}:{rest_s // 60 % 60:02}" if days else clock_time(rest_s)


def _pace(desk: Desk) -> list[Phrase]:
    speed, achieved = desk.pace.speed, desk.speed
    wanted = "max" if speed == math.inf else f"{speed:g}x"
    if desk.overview.finished:
        return [(" ■ Finished ", STRONG.marked(REVERSE))]
    if "pace" not in desk.setting.abilities:
        return [(" ● Live ", RED.marked(REVERSE | BOLD))]
    if desk.pace.paused:
        return [(f" ‖ Paused {wanted} ", YELLOW.marked(REVERSE | BOLD))]
    behind = 0 < achieved < _KEPT_UP * speed
    return [(f" ▶ {wanted} ", GREEN.marked(REVERSE | BOLD)), (f" {float(f'{achieved:.2g}'):g}x" * behind, FAINT)]
