"""A sweep as pictures. Every bar is a 95 % interval."""

import math
import textwrap
import warnings
from collections.abc import Mapping
from pathlib import Path

from actors.extras import needing
from twin.sweeps.figures import Figures
from twin.sweeps.intervals import Estimate
from twin.sweeps.results import Sweep

with needing("plots"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_ROWS, _MOST_NUMBERED = 40, 60
_BLUE, _ORANGE, _GREY = "#0072B2", "#D55E00", "#999999"  # Okabe and Ito's, which the colour-blind can tell apart.
COSTS = {
    "delay_s": "Median delay, s",
    "false_alerts_per_day": "False alerts a day",
    "wh_per_day": "Energy, Wh a day",
    "airtime_s_per_day": "Airtime, s a day",
}


def draw(sweep: Sweep, designs: Path, trade_offs: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may be in any script.
        designs_figure(sweep).savefig(designs, dpi=110)
        trade_offs_figure(sweep).savefig(trade_offs, dpi=110)


def designs_figure(sweep: Sweep) -> Figure:
    """A row for each design, and a panel for each figure. Of very many, those that catch most."""
    figures = judged(sweep)
    shown = sorted(sorted(figures, key=lambda number: -caught(figures[number]).value)[:_MOST_ROWS])
    figure = Figure(figsize=(13, 1.5 + 0.36 * max(len(shown), 2)), layout="constrained")
    part = f", the {_MOST_ROWS} designs that catch most" if len(figures) > _MOST_ROWS else ""
    figure.suptitle(
        f"{sweep.scenario}: {len(sweep.seeds)} seeds, with 95 % intervals (hollow: too few runs){part}",
        parse_math=False,
    )
    panels = figure.subplots(1, 1 + len(COSTS), sharey=True)
    for axes, (key, title) in zip(panels, {"catch_rate": catch_title(sweep.within_s), **COSTS}.items(), strict=True):
        for row, number in enumerate(shown):
            if found := caught(figures[number]) if key == "catch_rate" else getattr(figures[number], key):
                fill = "white" if None in (found.low, found.high) else _BLUE
                axes.errorbar(
                    found.value, row, None, _arms(found), "o", color=_BLUE, mfc=fill, capsize=3, clip_on=False
                )
        axes.set(xlabel=title, xlim=(0, 100 if key == "catch_rate" else 1.08 * axes.get_xlim()[1]))
        axes.grid(alpha=0.3)
    labels = sweep.labels()
    names = [textwrap.fill(f"{n}. {', '.join(labels[n - 1]) or 'as it is'}", 44, max_lines=2) for n in shown]
    panels[0].set_yticks(range(len(shown)), names, parse_math=False, fontsize=9)
    panels[0].set_ylim(max(len(shown), 1) - 0.5, -0.5)
    return figure


def trade_offs_figure(sweep: Sweep) -> Figure:
    """The catch rate against each cost. Designs have the numbers of the table."""
    figures, figure = judged(sweep), Figure(figsize=(11, 8), layout="constrained")
    legend = "diamonds: no design is better on both axes; bars: 95 % intervals"
    figure.suptitle(f"{sweep.scenario}: trade-offs ({legend})", parse_math=False)
    for axes, (key, title) in zip(figure.subplots(2, 2, sharey=True).flat, COSTS.items(), strict=True):
        points = {n: (getattr(each, key), caught(each)) for n, each in figures.items() if getattr(each, key)}
        draw_trade_off(axes, points)
        axes.set(xlabel=title, ylabel=catch_title(sweep.within_s), ylim=(-3, 107))
        axes.grid(alpha=0.3)
    return figure


def draw_trade_off(axes: Axes, points: Mapping[int, tuple[Estimate, Estimate]]) -> None:
    """Each design's number has its cost, and the share that it catches in per cent."""
    places = {number: (cost.value, share.value) for number, (cost, share) in points.items()}
    front, best = [], -math.inf
    for x, y in sorted(set(places.values()), key=lambda place: (place[0], -place[1])):
        if y > best:
            front.append((x, best := y))
    for number, (cost, share) in points.items():
        if len(points) <= _MOST_NUMBERED or places[number] in front:
            axes.errorbar(*places[number], _arms(share), _arms(cost), fmt="none", ecolor=_GREY, alpha=0.4, lw=1)
    if places:
        axes.plot(*zip(*places.values(), strict=True), "o", color=_BLUE)
        axes.plot(*zip(*front, strict=True), "D-", color=_ORANGE, drawstyle="steps-post")
    # Designs that would overprint share one label.
    (left, right), labels = axes.get_xlim(), dict[tuple[int, int], list[int]]()
    for number, (x, y) in places.items():
        if len(points) <= _MOST_NUMBERED or (x, y) in front:
            labels.setdefault((round(25 * (x - left) / (right - left)), round(y / 4)), []).append(number)
    for numbers in labels.values():
        text = ",".join(map(str, numbers[:4])) + "…" * (len(numbers) > 4)
        axes.annotate(text, places[numbers[0]], xytext=(4, 4), textcoords="offset points", fontsize=9)


def judged(sweep: Sweep) -> dict[int, Figures]:
    return {number: design.figures for number, design in enumerate(sweep.designs, 1) if design.figures}


def caught(figures: Figures) -> Estimate:
    """In per cent. With nothing to catch, nothing is known."""
    found = figures.catch_rate or Estimate(0, 0, 1)
    return Estimate(100 * found.value, 100 * (found.low or 0), 100 * (found.high or 1))


def catch_title(within_s: float | None) -> str:
    return f"Caught within {within_s:g} s, %" if within_s else "Caught, %"


def _arms(found: Estimate) -> list[list[float]]:
    """An end that is not known has no arm."""
    return [[0 if end is None else abs(end - found.value)] for end in (found.low, found.high)]
