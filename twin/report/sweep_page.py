"""What the page of a sweep shows."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from twin.report.designs import cell, estimates_of, path_of, reasons_of, tiles_of
from twin.report.figures import Plot, panel, svg_of
from twin.report.templating import render
from twin.report.verdict import Verdict, listed
from twin.sweeps.figures import Figures, Run, Tally
from twin.sweeps.plots import COSTS, catch_title, caught, draw_trade_off, judged
from twin.sweeps.results import Design, Sweep, read_sweep, short_text
from twin.wording import counted

MOST_ROWS = 200
_MOST_ERRORS = 10


def sweep_page(folder: Path, file: Path, *, finished: bool) -> str:
    sweep = read_sweep(file)
    if not finished:
        sweep = replace(sweep, designs=[_so_far(folder, design, sweep.within_s) for design in sweep.designs])
    figures, labels = judged(sweep), [", ".join(label) or "as it is" for label in sweep.labels()]
    ranked = sorted(figures, key=lambda number: _merit(figures[number]))
    unjudged = [number for number in range(1, len(labels) + 1) if number not in figures]
    numbers = sorted([*ranked, *unjudged][:MOST_ROWS])
    errors = Counter(run.error for design in sweep.designs for run in design.failed)
    shown = {
        "name": sweep.scenario,
        "sweep": sweep,
        "verdict": _verdict(sweep, ranked, labels, finished),
        "best": ranked[0] if ranked else None,
        "rows": [(number, sweep.designs[number - 1], labels[number - 1]) for number in numbers],
        "plots": list(_trade_offs(sweep)),
        "reasons": reasons_of(figures[ranked[0]] if ranked else None),
        "errors": errors.most_common(_MOST_ERRORS),
        "topics": estimates_of(folder, (design.runs for design in sweep.designs)),
    }
    return render("sweep", shown, cell=cell)


def _so_far(folder: Path, design: Design, within_s: float | None) -> Design:
    runs, tallies = [], []
    for run in design.runs:
        with suppress(OSError, ValueError, KeyError, TypeError):
            summary = json.loads(path_of(folder, run).read_bytes())
            tallies.append(Tally.of(summary))
            runs.append(Run(run.seed, run.file, summary["digest"]))
    return replace(design, runs=runs, figures=Figures.of(tallies, within_s) if tallies else None)


def _merit(figures: Figures) -> tuple[float, ...]:
    """The best first: by catches, then by false alerts, then by energy."""
    return -caught(figures).value, figures.false_alerts_per_day.value, figures.wh_per_day.value


def _verdict(sweep: Sweep, ranked: list[int], labels: list[str], finished: bool) -> Verdict:
    figures, wanted = judged(sweep), len(sweep.designs) * len(sweep.seeds)
    done, failed = sum(each.runs for each in figures.values()), sum(len(each.failed) for each in sweep.designs)
    gaps = [f"{failed:,} of the {wanted:,} runs failed, and count in no figure."] * bool(failed)
    if not finished:
        gaps = [f"This sweep is unfinished, with {done:,} of its {wanted:,} runs done. The same command resumes it."]
    if not ranked:
        return Verdict("bad", "No run has ended well, so there is nothing to compare.", gaps, [])
    best, name = figures[ranked[0]], f"Design {ranked[0]} ({labels[ranked[0] - 1]})"
    tiles, said = tiles_of(best), list[str]()
    if best.catch_rate is None:
        said.append(f"The figures here are of design {ranked[0]}, which has the fewest false alerts.")
        return Verdict("plain", "There was nothing to catch, so these runs compare only costs.", said + gaps, tiles)
    share, within = cell(best.catch_rate, True), f" within {sweep.within_s:g} s" if sweep.within_s else ""
    tied = [number for number in ranked if math.isclose(caught(figures[number]).value, caught(best).value)]
    who = f"{name} caught the most:" if len(ranked) > 1 else f"{name} caught"
    if len(tied) > 1:
        who = f"The best {len(tied):,} designs each caught" if len(tied) < len(labels) else "Every design caught"
        said.append(f"{name} is first among them, by fewest false alerts and then by least energy.")
    headline = f"{who} {share.value} of incidents{within}."
    said.append(f"It caught {best.caught:,} of {best.events:,}, so its true rate is likely to be {share.ends}%.")
    if false := best.false_alerts_per_day.value:
        said.append(f"It also raised false alerts, at a rate of {short_text(false)} a day.")
    said += _chance(sweep, [number for number in ranked if number not in tied]) if finished else []
    flawless = best.caught == best.events and not false and done == wanted
    said += gaps
    return Verdict("bad" if 2 * best.caught < best.events else "good" if flawless else "mixed", headline, said, tiles)


def _chance(sweep: Sweep, behind: list[int]) -> Iterator[str]:
    if beaten := [str(number) for number, design in enumerate(sweep.designs, 1) if design.outdone]:
        yield f"Seed for seed, these designs catch less than another, beyond chance: {listed(beaten)}."
    if rivals := [str(number) for number in behind if not sweep.designs[number - 1].outdone]:
        which = f"design{'s' * (len(rivals) > 1)} {listed(rivals)}"
        yield f"With {counted(len(sweep.seeds), 'seed')}, its lead over {which} could still be chance."


def _trade_offs(sweep: Sweep) -> Iterator[Plot]:
    figures = {number: each for number, each in judged(sweep).items() if each.catch_rate}
    for key, title in COSTS.items():
        points = {number: (getattr(each, key), caught(each)) for number, each in figures.items() if getattr(each, key)}
        if len(points) > 1:
            axes = panel(3.2, labelled=True)
            draw_trade_off(axes, points)
            axes.set(xlabel=title, ylabel=catch_title(sweep.within_s), ylim=(-3, 107))
            yield Plot(f"Catches against {title.partition(',')[0].lower()}", svg_of(axes))
