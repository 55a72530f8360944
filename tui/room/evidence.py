"""The chosen line of the timeline in full: what a catch's delay went on, or why an incident was missed."""

import textwrap

from tui.room.cells import BOLD, CYAN, FAINT, PLAIN, STRONG, Cells
from tui.room.desk import SIGNS, Desk
from tui.room.panel import Panel, heading
from twin.wording import place_text

_STAGES_WIDTH = 28


class Evidence(Panel):
    def depends_on(self, desk: Desk) -> object:
        return desk.chosen

    def draw(self, cells: Cells, desk: Desk) -> None:
        if not (entry := desk.chosen):
            heading(cells, "Evidence").write(1, 0, ("Each incident's delay, or why it was missed, shows here.", FAINT))
            return
        cells = heading(
            cells, "Evidence", desk.when(entry.time_s) + f" at {place_text(entry.at)} m" if entry.at else ""
        )
        sign, ink = SIGNS[entry.status]
        cells.write(0, 0, (f"{sign} ", ink), (entry.title, STRONG), (f"  {entry.outcome}", ink.marked(BOLD)))
        words = cells.part(0, 1)
        if entry.delay:
            beside = cells.width >= 2 * _STAGES_WIDTH
            _draw_delay(words.part(0, 0, _STAGES_WIDTH if beside else None), entry.delay)
            words = words.part(_STAGES_WIDTH + 2, 0) if beside else words.part(0, len(entry.delay))
        lines = [line for sentence in entry.evidence for line in textwrap.wrap(sentence, max(words.width, 1))]
        if len(lines) > words.height > 0:
            lines[words.height - 1] += " …"
        for y, line in enumerate(lines):
            words.write(0, y, line)


def _draw_delay(cells: Cells, stages: tuple[tuple[str, float], ...]) -> None:
    """Each bar starts where the one before it ends. Short of rows, the shortest stages are left out."""
    longest = sorted(stages, key=lambda stage: -stage[1])[: cells.height] or stages
    stages = tuple(stage for stage in stages if stage in longest)
    total_s, longest_s, begun_s = sum(s for _, s in stages) or 1, max(s for _, s in stages), 0.0
    for y, (stage, seconds) in enumerate(stages):
        x = cells.write(0, y, (f"{stage:10}", FAINT), (f"{seconds:5.1f} s ", STRONG if seconds == longest_s else PLAIN))
        start, end = (round(s / total_s * (cells.width - x - 1)) for s in (begun_s, begun_s + seconds))
        cells.write(x + start, y, ("━" * (end - start) or "╸" * (seconds > 0), CYAN))
        begun_s += seconds
