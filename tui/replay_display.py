"""How `replay` shows its result."""

from rich.table import Table

from tui.text import console, table_of
from twin.recording.prediction import Figures, Prediction
from twin.recording.reader import Recording
from twin.recording.replay import ActorReport, Difference, Replayed
from twin.wording import clock_time, counted, event_name, place_text

_MOST_ALERTS, _MOST_DIFFERENCES, _MOST_NOTES, _LONGEST_VALUE = 50, 10, 10, 400


def show_replay(result: Replayed, recording: Recording) -> None:
    header, turns = recording.header, sum(actor.turns for actor in result.actors)
    run = f", run {recording.run} of {recording.runs}" * (recording.runs > 1)
    about = f"{result.scenario.name}, seed {result.scenario.seed}: {header.source} of {header.began:%Y-%m-%d %H:%M}"
    console.print(f"{about}{run}, from {clock_time(result.start_s)} to {clock_time(result.end_s)}\n", style="bold")
    differing = sorted(((each.first, each) for each in result.actors if each.first), key=lambda pair: pair[0].time_s)
    for first, actor in differing[:_MOST_DIFFERENCES]:
        _show_difference(actor, first)
    if (alerts := _alerts(result)).row_count:
        console.print(alerts, "")
    if result.prediction:
        console.print(_prediction(result.prediction), "")
    for note in result.notes[:_MOST_NOTES]:
        console.print(note, style="yellow", soft_wrap=True)
    if len(differing) > _MOST_DIFFERENCES or alerts.row_count == _MOST_ALERTS or len(result.notes) > _MOST_NOTES:
        console.print("Only the first are shown; --json lists them all.", style="dim")
    actors = sum(bool(actor.turns) for actor in result.actors)
    if result.same:
        compared = f"{counted(turns, 'turn')} of {counted(actors, 'actor')}, and {counted(result.alerts, 'alert')}"
        console.print(f"No difference in {compared}.", style="green" if turns else "yellow")
    else:
        changes = f"{len(result.gained)} gained, {len(result.lost)} lost, {len(result.moved)} moved"
        console.print(f"Differences in {len(differing)} of {actors} actors. Of {result.alerts} alerts: {changes}.")


def _show_difference(actor: ActorReport, first: Difference) -> None:
    name = f"{actor.station}/{actor.actor}"
    console.print(f"{name}: {actor.different} of {actor.turns} turns differ, from {first.time_s:.2f} s", style="red")
    rows = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    rows.add_column(style="dim")
    rows.add_column(overflow="fold")
    rows.add_row("told", type(first.message).__name__)
    rows.add_row("in", first.where)
    for label, value in (("recorded", first.recorded), ("replayed", first.replayed)):
        rows.add_row(label, _shown(value))
    console.print(rows, "")


def _shown(value: object) -> str:
    text = "nothing" if value is None else repr(value)
    return text[:_LONGEST_VALUE] + " ..." * (len(text) > _LONGEST_VALUE)


def _alerts(result: Replayed) -> Table:
    rows = [(each.alert, each.node, "gained") for each in result.gained]
    rows += [(each.alert, each.node, "lost") for each in result.lost]
    rows += [(e.alert, e.node, f"{abs(e.by_s):.1f} s {'later' if e.by_s > 0 else 'sooner'}") for e in result.moved]
    table = table_of("Time", "Node", "Alert", "Where (m)", "In the replay")
    for alert, node, change in sorted(rows, key=lambda row: row[0].time_s)[:_MOST_ALERTS]:
        what = event_name(alert.kind, alert.zone)
        table.add_row(clock_time(alert.time_s), node, what, place_text(alert.at), change)
    return table


def _prediction(found: Prediction) -> Table:
    table = table_of(
        f"{found.node}, first {clock_time(found.seconds)}", "Live", f"Twin ({found.board})", "Twin's error"
    )
    live, twin = _figures(found.live), _figures(found.twin)
    for label in live | twin:
        real, predicted = live.get(label, 0), twin.get(label, 0)
        error = f"{(predicted / real - 1) * 100:+z.0f} %" if real and predicted is not None else ""
        table.add_row(label, *("unknown" if v is None else f"{round(v, 2):g}" for v in (real, predicted)), error)
    return table


def _figures(figures: Figures) -> dict[str, float | None]:
    return {
        "Frames a second": figures.fps,
        "Picture to tracks, s": figures.frame_delay_s,
        "Picture to acknowledgement, s": figures.alert_delay_s,
        "Packets": figures.packets,
        "Airtime, s": figures.airtime_s,
        **{f"Alerts: {kind}": count for kind, count in figures.alerts.items()},
    }
