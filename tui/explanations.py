"""Shows a run's events: why each was missed, what each delay went on, and what set off each false alert."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from tui.text import console, table_of
from twin.scoring.events import Event
from twin.scoring.result import Result
from twin.scoring.wording import DELAY_STAGES, mean_delays, outcome_text, score_text
from twin.wording import counted, event_name, moment_text, place_text, spoken

if TYPE_CHECKING:
    from twin.live.result import LiveResult

_MOST_ROWS = 20


def show_events(result: "Result | LiveResult", length_s: float) -> None:
    """With no ground truth, alerts are only listed."""
    events, scenario = result.events or [], result.scenario
    missed = [event for event in events if not event.alerted]
    headline = f"{scenario.name}, seed {scenario.seed}: {score_text(events, result.false_alerts or 0)}"
    style = "bold yellow" if missed or result.false_alerts else "bold green"
    if result.events is None:
        headline = f"{scenario.name}: {counted(len(result.alerts), 'alert')} from a real camera, not scored"
        style = "bold"
    console.print(headline, style=style, end="\n\n")
    when = partial(moment_text, start=scenario.start_moment, length_s=length_s)
    _show_outcomes(result, when)
    _show_misses(missed, when)
    rows = [
        (when(alert.time_s), Text.assemble((f"{alert.kind} from {alert.node}. ", "yellow"), alert.track.evidence))
        for alert in result.alerts
        if alert.track
    ]
    _show_sentences("What set off the false alert", rows)
    _show_delays(events, when)


def _show_outcomes(result: "Result | LiveResult", when: Callable[[float], str]) -> None:
    rows = [
        (e.start_s, event_name(e.kind, e.zone), e.at, Text(outcome_text(e), "green" if e.alerted else "red"))
        for e in result.events or []
    ]
    for alert in (alert for alert in result.alerts if alert.event is None):
        outcome = Text(f"false alert from {alert.node}", "yellow")
        if result.events is None:
            outcome = Text(f"{alert.received_s - alert.time_s:.1f} s later")
        rows.append((alert.time_s, event_name(alert.kind, alert.zone), alert.at, outcome))
    for kept in [] if isinstance(result, Result) or result.events is not None else result.waiting:
        rows.append((kept.time_s, event_name(kept.kind, kept.zone), kept.at, Text("not acknowledged", "red")))
    if rows:
        table = table_of("Time", "Event", "At x, y (m)", "At the gateway")
        for time_s, what, at, outcome in sorted(rows, key=lambda row: row[0]):
            table.add_row(when(time_s), what, place_text(at), outcome)
        console.print(table, "")


def _show_misses(missed: Sequence[Event], when: Callable[[float], str]) -> None:
    causes = [spoken(str(event.miss_cause)) for event in missed]
    rows = [
        (when(event.start_s), Text.assemble((f"{cause.capitalize()} ({event.node}). ", "red"), event.evidence or ""))
        for event, cause in zip(missed, causes, strict=True)
    ]
    _show_sentences("Why it was missed", rows)
    if len(missed) > _MOST_ROWS:
        console.print("In all: " + ", ".join(f"{n} {cause}" for cause, n in Counter(causes).most_common()), end="\n\n")


def _show_sentences(heading: str, rows: Sequence[tuple[str, Text]]) -> None:
    if not rows:
        return
    table = _timed(heading)
    table.columns[1].overflow = "fold"
    for row in rows[:_MOST_ROWS]:
        table.add_row(*row)
    if len(rows) > _MOST_ROWS:
        table.add_row("", f"and {len(rows) - _MOST_ROWS} more: see --json")
    console.print(table, "")


def _show_delays(events: Sequence[Event], when: Callable[[float], str]) -> None:
    """Of many catches, the mean for each kind."""
    rows = [(when(event.start_s), event.kind, astuple(event.delay)) for event in events if event.delay]
    if len(rows) > _MOST_ROWS:
        rows = [(f"mean of {count}", kind, stages) for kind, (count, stages) in mean_delays(events).items()]
    if not rows:
        return
    table = _timed("Delay, s", *DELAY_STAGES, gap=2)
    for column in table.columns[2:]:
        column.justify, column.no_wrap = "right", True
    for time, kind, stages in rows:
        table.add_row(time, kind, *(Text(f"{s:.1f}", "bold" if s == max(stages) else "") for s in stages))
    console.print(table, "")


def _timed(*headings: str, gap: int = 3) -> Table:
    table = table_of("Time", *headings, gap=gap)
    table.columns[0].no_wrap = True
    return table
