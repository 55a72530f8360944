"""How `run` shows its result."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from tui.explanations import show_events
from tui.text import console, table_of
from twin.scoring.result import NodeResult, Result, consumers_of
from twin.scoring.wording import FAST_MODE
from twin.wording import clock_time, counted, moment_text, span, spoken

if TYPE_CHECKING:
    from twin.live.result import LiveResult

_MOST_TROUBLES, _MOST_CHARTS = 30, 4
_BARS, _CHART_WIDTH = "▁▂▃▄▅▆▇█", 56


def show_run(result: Result, out: Path | None) -> None:
    show_events(result, result.simulated_s)
    for table in (_troubles(result, result.simulated_s), _hardware(result), _consumers(result), _supplies(result)):
        if table.row_count:
            console.print(table, "")
    if len(result.nodes) <= _MOST_CHARTS:
        for node in (node for node in result.nodes if node.energy.final_charge is not None):
            _show_charge(node, result)
    if result.fast:
        console.print(FAST_MODE, style="yellow")
    if result.commands:
        console.print(f"Changed while it ran, by {counted(len(result.commands), 'command')}.", style="yellow")
    estimated = {key for node in result.nodes for key, origin in node.origins.items() if origin == "estimated"}
    lag = "" if result.lag_s is None else f", at worst {result.lag_s:.2f} s behind"
    console.print(f"{len(estimated)} device figures are estimates, not measurements; --json lists them.", style="dim")
    took = f"{clock_time(result.simulated_s)} simulated in {result.wall_s:.1f} s{lag}"
    console.print(f"{took}, {result.frames} frames, digest {result.digest}", style="dim")
    if out:
        console.print(f"Saved in {out}", soft_wrap=True)


def show_live(result: "LiveResult", out: Path | None) -> None:
    show_events(result, result.seconds)
    if (troubles := _troubles(result, result.seconds)).row_count:
        console.print(troubles, "")
    table = table_of("Node", "Frames/s", "Peak", "Throttled", "Packets", "Airtime", "Energy")
    heat = "unknown" if result.peak_c is None else f"{result.peak_c:.0f} °C"
    throttled = {None: "unknown", True: "yes", False: "no"}[result.throttled]
    sent = str(result.packets), f"{result.airtime_s:.2f} s"
    table.add_row(result.node, f"{result.fps:.1f}", heat, throttled, *sent, "unknown")
    console.print(table, "")
    for news in {news.device: news for news in result.device_news}.values():
        if not news.working:
            console.print(f"The {news.device} was not working at the end: {news.detail}", style="red", soft_wrap=True)
    for note in result.notes:
        console.print(note, style="yellow", soft_wrap=True)
    console.print(f"Real: {', '.join(map(' '.join, result.devices.items())) or 'nothing'}", style="dim", soft_wrap=True)
    drawing = "" if result.render_s is None else f", each after {result.render_s * 1000:.0f} ms of drawing the scene"
    took = f"{clock_time(result.seconds)} on the wall clock, at worst {result.lag_s:.2f} s behind"
    console.print(f"{took}, {result.frames} frames{drawing}", style="dim")
    if out:
        console.print(f"Saved in {out}", soft_wrap=True)


def _troubles(result: "Result | LiveResult", length_s: float) -> Table:
    table, start = table_of("Time", "Node", "Trouble", "At the gateway"), result.scenario.start_moment
    for trouble in result.troubles[:_MOST_TROUBLES]:
        what = Text(spoken(trouble.kind) + ": over" * trouble.over, "green" if trouble.over else "red")
        began, heard = (moment_text(s, start, length_s) for s in (trouble.time_s, trouble.received_s))
        table.add_row(began, trouble.node, what, heard)
    if (more := len(result.troubles) - _MOST_TROUBLES) > 0:
        table.add_row("", "", f"and {more} more: see --json")
    return table


def _hardware(result: Result) -> Table:
    table = table_of("Node", "Board", "Frames/s", "CPU", "Peak", "Turned", "Airtime", "Link margin", gap=2)
    for node in result.nodes:
        heat = Text(f"{node.peak_c:.0f} °C", "red" if node.throttled_s else "")
        margin = Text(f"{node.link_margin_db:+.0f} dB", "red" if node.link_margin_db < 0 else "")
        work = f"{node.fps:.1f}", f"{node.cpu_load:.0%}"
        table.add_row(node.name, node.board, *work, heat, f"{node.travel_deg:,.0f}°", f"{node.airtime_s:.2f} s", margin)
    return table


def _consumers(result: Result) -> Table:
    names = consumers_of(result.nodes)
    table = table_of("Node", "Wh/day", *map(str.capitalize, names), gap=2)
    for node in result.nodes:
        shares = (f"{node.energy.by_consumer[name]:.1f}" for name in names)
        table.add_row(node.name, Text(f"{node.energy.wh_per_day:.1f}", "bold"), *shares)
    return table


def _supplies(result: Result) -> Table:
    """Only of the nodes that have a battery, or were ever off."""
    table = table_of("Node", "Sun, Wh/day", "Lowest", "Autonomy", "Asleep", "Boots", "Down")
    for node in result.nodes:
        energy, lowest = node.energy, node.energy.lowest_charge
        if lowest is not None or node.seconds["running"] < result.simulated_s:
            table.add_row(
                node.name,
                f"{energy.harvest_wh * 86400 / result.simulated_s:.0f}" if energy.harvest_wh else "-",
                "-" if lowest is None else f"{lowest:.0%}",
                "-" if energy.autonomy_days is None else span(energy.autonomy_days * 86400),
                span(node.seconds["asleep"]) if node.seconds["asleep"] else "-",
                str(node.boots),
                Text(span(node.down_s), "red") if node.down_s else "-",
            )
    return table


def _show_charge(node: NodeResult, result: Result) -> None:
    """One bar for each stretch of the run, at its lowest charge."""
    count, chart = min(len(node.series), _CHART_WIDTH), Text("Charge  ")
    for bar in range(count):
        stretch = node.series[bar * len(node.series) // count : (bar + 1) * len(node.series) // count]
        lowest, down = min(r.charge or 0 for r in stretch), any(r.state == "no_power" for r in stretch)
        chart.append(_BARS[min(int(lowest * len(_BARS)), len(_BARS) - 1)], "red" if down else "green")
    if count == _CHART_WIDTH and console.encoding.startswith("utf"):
        start, end = (moment_text(s, result.scenario.start_moment, result.simulated_s) for s in (0, result.simulated_s))
        console.print(chart + f"  {node.name}", Text(f"{'':8}{start}{end:>{count - len(start)}}\n", "dim"), sep="\n")
