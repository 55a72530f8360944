"""Energy, heat and airtime over a run."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from twin.report.figures import AMBER, BLUE, GREEN, VERMILION, Plot, panel, svg_of
from twin.report.run import SavedRun
from twin.report.timeline import ticks
from twin.scoring.result import NodeResult, Reading
from twin.wording import harmless, shortened, span

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINES = ((BLUE, "-"), (VERMILION, "--"), (GREEN, ":"))
_NIGHT, _BAND = "#E4E8F4", "#A9CFE6"

_Values = Callable[[Sequence[Reading]], Sequence[float | None]]


def charts(run: SavedRun, nights: Sequence[tuple[float, float]]) -> Iterator[Plot]:
    nodes = [node for node in run.summary.nodes if node.series]
    sunny = [node for node in nodes if node.energy.harvest_wh]
    stored = [node for node in nodes if node.energy.final_charge is not None]
    wanted: list[tuple[str, list[NodeResult], _Values]] = [
        ("Power drawn, W", nodes, lambda series: [r.watts for r in series]),
        ("Power from the sun, W", sunny, lambda series: [r.solar_w for r in series]),
        ("Battery charge, %", stored, lambda series: [100 * (r.charge or 0) for r in series]),
        ("Chip temperature, °C", nodes, lambda series: [r.temperature_c for r in series]),
        ("Board busy, % of the time", nodes, lambda series: [100 * r.load for r in series]),
        ("Airtime used so far, s", nodes, lambda series: list(accumulate(r.airtime_s for r in series))),
    ]
    for title, of, values in wanted:
        if of:
            axes = panel()
            _lines(axes, of, values, worst_is_least=of is sunny or of is stored)
            note = _limits(axes, run, of) if "°C" in title else _legal_airtime(run, of) if "Airtime" in title else ""
            axes.set_ylim(0, 103 if "%" in title else 1.08 * axes.get_ylim()[1])
            _time_axis(axes, run, nights)
            yield Plot(title, svg_of(axes), note)


def _lines(axes: "Axes", nodes: Sequence[NodeResult], values: _Values, *, worst_is_least: bool) -> None:
    """A line for each of a few nodes. Of many, the range of all and the line of the worst."""
    times_s = [reading.time_s for reading in nodes[0].series]
    rows = {node.name: np.array(values(node.series), float) for node in nodes if len(node.series) == len(times_s)}
    if len(rows) > len(_LINES):
        table = np.array(list(rows.values()))
        axes.fill_between(times_s, np.fmin.reduce(table), np.fmax.reduce(table), color=_BAND, lw=0)
        worst = max(rows, key=lambda name: -rows[name].sum() if worst_is_least else np.nan_to_num(rows[name]).max())
        names, rows = (
            [f"all {len(rows)}", f"{'lowest' if worst_is_least else 'highest'}: {worst}"],
            {worst: rows[worst]},
        )
    else:
        names = list(rows)
    for row, (colour, dashes) in zip(rows.values(), _LINES, strict=False):
        axes.plot(times_s, row, dashes, color=colour, lw=1.4, marker="o" * (len(times_s) == 1))
    if len(names) > 1:
        labels = [shortened(harmless(name), 42 // len(names)) for name in names]
        axes.legend(
            [*axes.collections, *axes.lines], labels, ncols=len(names), fontsize=9, loc=(0, 0.98), columnspacing=1
        )


def _limits(axes: "Axes", run: SavedRun, nodes: Sequence[NodeResult]) -> str:
    if not (limits_c := [run.profiles[node.name].throttle_c[0] for node in nodes if node.name in run.profiles]):
        return ""
    axes.axhline(min(limits_c), color=AMBER, ls="-.", lw=1.2)
    return f"The broken line at {min(limits_c):g} °C is where the board starts to slow down."


def _legal_airtime(run: SavedRun, nodes: Sequence[NodeResult]) -> str:
    busiest = max(nodes, key=lambda node: node.airtime_s)
    said = (
        f"{'The busiest node' if len(nodes) > 1 else 'The node'} was on the air for {span(busiest.airtime_s)} in all."
    )
    if (node := run.settings.get(busiest.name)) and node.radio.band.duty_cycle < 1:
        said += f" Its band allows {span(3600 * node.radio.band.duty_cycle)} in any hour."
    return said


def _time_axis(axes: "Axes", run: SavedRun, nights: Sequence[tuple[float, float]]) -> None:
    spans_s = [(start_s, end_s - start_s) for start_s, end_s in nights]
    axes.broken_barh(spans_s, (0, 1), transform=axes.get_xaxis_transform(), color=_NIGHT, lw=0, zorder=0)
    marks = ticks(run)
    axes.set_xticks(list(marks), list(marks.values()))
    axes.set_xlim(0, run.summary.length_s)
