"""How commands show their progress and results. Markup is off, so that a name such as "[bold]" stays text."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from actors.actor import Message
from actors.messages import Alert
from actors.settings import LONGEST_S
from twin.output.folder import to_json
from twin.runtime.station import Progress
from twin.scoring.result import Result

if TYPE_CHECKING:
    from scenarios.studies.trajectory_paper import Table as StudyTable
    from twin.watching.watch import Watched


class _Aside(Console):
    """For news along the way. The work goes on when nobody reads it any more."""

    def on_broken_pipe(self) -> None:
        self.quiet = True


_console = Console(markup=False, highlight=False, emoji=False)
_status = _Aside(markup=False, highlight=False, emoji=False, stderr=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Meanwhile whatever a user's script or plug-in prints goes to stderr, so that --json stays one object."""
    bar = ProgressBar(console=_status, transient=True, disable=not _status.is_terminal, refresh_per_second=5)
    with redirect_stdout(sys.stderr), bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_json(summary: dict[str, Any]) -> None:
    print(to_json(summary, indent=2))


def _clock(time_s: float) -> str:
    if not 0 <= time_s <= LONGEST_S:  # a table's own times, such as those of the Unix epoch
        return f"{time_s:.0f} s"
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def _what(kind: str, zone: str | None) -> str:
    return f"{kind} ({zone})" if zone else kind


def _place(at: tuple[float, float]) -> str:
    return f"{at[0]:z.1f}, {at[1]:z.1f}"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number > 1 or not number)}"


def _table(*headings: str) -> Table:
    return Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def show_run(result: Result, out: Path | None) -> None:
    caught, scenario = sum(event.alerted for event in result.events), result.scenario
    verdict = f"caught {caught} of {len(result.events)}" if result.events else "nothing to catch"
    good = caught == len(result.events) and not result.false_alerts
    headline = f"{scenario.name}, seed {scenario.seed}: {verdict}, {_count(result.false_alerts, 'false alert')}"
    _console.print(headline, style="bold green" if good else "bold yellow", end="\n\n")
    rows: list[tuple[float, str, str, Text]] = []
    for event in result.events:
        outcome = Text(f"missed: {event.miss_cause}".replace("_", " "), "red")
        if event.latency_s is not None:
            outcome = Text(f"alerted after {event.latency_s:.1f} s", "green")
        rows.append((event.start_s, _what(event.kind, event.zone), _place(event.at), outcome))
    for alert in result.alerts:
        if alert.event is None:
            outcome = Text(f"false alert from {alert.node}", "yellow")
            rows.append((alert.time_s, _what(alert.kind, alert.zone), _place(alert.at), outcome))
    if rows:
        table = _table("Time", "Event", "At x, y (m)", "At the gateway")
        for time_s, what, where, outcome in sorted(rows, key=lambda row: row[0]):
            table.add_row(_clock(time_s), what, where, outcome)
        _console.print(table, "")
    table = _table("Node", "Board", "Frames/s", "CPU", "Airtime", "Link margin", "Energy")
    for node in result.nodes:
        energy = f"{node.energy_wh * 86400 / result.simulated_s:.0f} Wh/day"
        margin = Text(f"{node.link_margin_db:+.0f} dB", "red" if node.link_margin_db < 0 else "")
        table.add_row(
            node.name, node.board, f"{node.fps:.1f}", f"{node.cpu_load:.0%}", f"{node.airtime_s:.2f} s", margin, energy
        )
    _console.print(table, "")
    estimated = {key for node in result.nodes for key, origin in node.origins.items() if origin == "estimated"}
    lag = "" if result.lag_s is None else f", at worst {result.lag_s:.2f} s behind"
    _console.print(f"{len(estimated)} device figures are estimates, not measurements; --json lists them.", style="dim")
    took = f"{_clock(result.simulated_s)} simulated in {result.wall_s:.1f} s{lag}"
    _console.print(f"{took}, {result.frames} frames, digest {result.digest}", style="dim")
    if out:
        _console.print(f"Saved in {out}", soft_wrap=True)


def show_alert(now_s: float, node: str, message: Message) -> None:
    if isinstance(message, Alert):
        people = f", {message.count} people" * (message.count > 1)
        line = f"{_clock(message.time_s)}  {_what(message.kind, message.zone)} at {_place(message.at)} m{people}"
        _status.print(line, style="yellow")


def show_watched(watched: "Watched", out: Path) -> None:
    rate = f"{watched.frames / max(watched.wall_s, 1e-9):.0f} a second"
    _console.print(f"{_count(watched.frames, 'frame')} over {_clock(watched.seconds)}, analysed at {rate}")
    kinds = ", ".join(f"{count} {kind}" for kind, count in watched.alerts.items())
    _console.print(f"Alerts: {kinds or 'none'}", style="bold")
    for note in watched.notes:
        _console.print(note, style="yellow", soft_wrap=True)
    _console.print(f"Saved in {out}", soft_wrap=True)


def show_study(tables: "list[StudyTable]") -> None:
    for given in tables:
        table = _table(*given.headings)
        for row in given.rows:
            table.add_row(*map(_cell, row))
        _console.print(Text(given.title, "bold"), table, Text(given.note + "\n", "dim"), sep="\n")


def _cell(value: str | float | None) -> str:
    """An AUC keeps its three places."""
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) and value <= 1 else str(value)
