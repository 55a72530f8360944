"""How commands show their progress, their news and their shorter results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.progress import Progress as ProgressBar
from rich.text import Text

from actors.actor import Message
from actors.messages import Alert, DeviceState
from tui.text import console, status, table_of
from twin.output.folder import to_json
from twin.wording import clock_time, counted, event_name, place_text

if TYPE_CHECKING:
    from scenarios.studies.tables import Table as StudyTable
    from twin.runtime.station import Progress
    from twin.watching.watch import Watched


@contextmanager
def progress_bar(label: str) -> Iterator["Progress"]:
    """Meanwhile whatever a user's script or plug-in prints goes to stderr, so that --json stays one object."""
    bar = ProgressBar(console=status, transient=True, disable=not status.is_terminal, refresh_per_second=5)
    with redirect_stdout(sys.stderr), bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_json(summary: dict[str, Any]) -> None:
    print(to_json(summary, indent=2))


def show_alert(now_s: float, node: str, message: Message) -> None:
    if isinstance(message, Alert):
        people = f", {message.count} people" * (message.count > 1)
        what = f"{event_name(message.kind, message.zone)} at {place_text(message.at)} m{people}"
        status.print(f"{clock_time(message.time_s)}  {what}", style="yellow")


def show_device(now_s: float, node: str, message: Message) -> None:
    if isinstance(message, DeviceState):
        line = f"{clock_time(now_s)}  {message.device}: {message.detail or 'works again'}"
        status.print(line, style="green" if message.working else "red", soft_wrap=True)


def show_watched(watched: "Watched", out: Path) -> None:
    rate = f"{watched.frames / max(watched.wall_s, 1e-9):.0f} a second"
    console.print(f"{counted(watched.frames, 'frame')} over {clock_time(watched.seconds)}, analysed at {rate}")
    kinds = ", ".join(f"{count} {kind}" for kind, count in watched.alerts.items())
    console.print(f"Alerts: {kinds or 'none'}", style="bold")
    for note in watched.notes:
        console.print(note, style="yellow", soft_wrap=True)
    console.print(f"Saved in {out}", soft_wrap=True)


def show_study(tables: "list[StudyTable]") -> None:
    for given in tables:
        table = table_of(*given.headings)
        for row in given.rows:
            table.add_row(*map(_cell, row))
        console.print(Text(given.title, "bold"), table, Text(given.note + "\n", "dim"), sep="\n")


def _cell(value: str | float | None) -> str:
    """An AUC keeps its three places."""
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) and value <= 1 else str(value)
