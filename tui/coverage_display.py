"""Shows the verdicts of a coverage map."""

from pathlib import Path

from rich.text import Text

from tui.text import console, table_of
from twin.mapping.results import Coverage, Verdict
from twin.wording import counted


def show_coverage(coverage: Coverage, out: Path | None) -> None:
    days, nights = coverage.verdicts[::2], coverage.verdicts[1::2]
    blind = sum(bool(day.blind_at or night.blind_at) for day, night in zip(days, nights, strict=True))
    verdict = f"{blind or 'none'} of {len(days)} zones and fences {'has' if blind < 2 else 'have'} a blind spot"
    headline = f"{coverage.scenario.name}: {verdict if days else 'no zone or fence to judge'}"
    console.print(headline, style="bold yellow" if blind else "bold green", end="\n\n")
    table = table_of("Place", "Light", "Verdict", gap=2)
    table.columns[0].max_width, table.columns[0].overflow = 20, "fold"
    for day, night in zip(days, nights, strict=True):
        table.add_row(day.name, "both" if day.text == night.text else "day", _coloured(day))
        if day.text != night.text:
            table.add_row("", "night", _coloured(night))
    if days:
        console.print(table, "")
    table = table_of("Node", "Patrol", "Frames/s", "Link margin")
    for node in coverage.nodes:
        margin = Text(f"{node.link_margin_db:+.0f} dB", "red" if node.link_margin_db < 0 else "")
        table.add_row(node.name, node.patrol.rpartition(":")[2], f"{node.fps:.1f}", margin)
    console.print(table, "")
    if deaf := sum(node.link_margin_db < 0 for node in coverage.nodes):
        console.print(f"The gateway cannot hear {counted(deaf, 'node')}, whatever the map shows.", style="red")
    for note in coverage.notes:
        console.print(note, style="yellow")
    console.print(f"The map is {out / 'coverage.png'}" if out else "Add --out DIR for the map.", soft_wrap=True)


def _coloured(verdict: Verdict) -> Text:
    return Text(verdict.text, "red" if verdict.blind_at else "yellow" if "marginal" in verdict.shares else "green")
