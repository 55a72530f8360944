"""How `sweep` and `plan` show their results."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rich.text import Text

from tui.text import console, table_of
from twin.planning import wording
from twin.planning.results import SITE_FILE, Candidate, Plan
from twin.sweeps.figures import Figures
from twin.sweeps.intervals import Estimate
from twin.sweeps.results import Sweep, short_text
from twin.wording import counted, spoken

_MOST_ERRORS, _MOST_CANDIDATES = 5, 8


def show_sweep(sweep: Sweep, out: Path) -> None:
    within = f", caught within {sweep.within_s:g} s" if sweep.within_s else ""
    size = f"{counted(len(sweep.designs), 'design')} on {counted(len(sweep.seeds), 'seed')}"
    console.print(f"{sweep.scenario}: {size}{within}", style="bold", end="\n\n")
    table = table_of(gap=2)
    table.add_column("\n#", justify="right", no_wrap=True)
    table.add_column("\nDesign", overflow="fold")
    for heading in ("Caught\n%", "Delay\ns", "False\na day", "Energy\nWh/day", "Airtime\ns/day"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Commonest\nmiss", overflow="fold")
    table.padding, table.collapse_padding = (0, 0, 0, 1), False
    for number, (design, label) in enumerate(zip(sweep.designs, sweep.labels(), strict=True), 1):
        failed = Text(f"{len(design.failed)} failed" if design.failed else "", "red")
        cause = Text(spoken((design.figures and design.figures.commonest_miss) or ""))
        name = Text("\n".join(label) or "as it is")
        table.add_row(
            "*" * design.outdone + str(number),
            name,
            *_cells(design.figures),
            Text("\n").join(filter(None, (cause, failed))),
        )
    console.print(table, "")
    errors = Counter(run.error for design in sweep.designs for run in design.failed)
    for error, times in errors.most_common(_MOST_ERRORS):
        number, seed = next((n, r.seed) for n, d in enumerate(sweep.designs, 1) for r in d.failed if r.error == error)
        console.print(f"{counted(times, 'run')} failed, first design {number} on seed {seed}: {error}", style="red")
    reading = "Under each figure is its 95 % interval; ? means too few runs. The delay is the median of those alerted."
    if any(design.outdone for design in sweep.designs):
        reading += " * Seed for seed, another design catches more, beyond chance."
    _close(sweep.notes, reading, out)


def show_plan(plan: Plan, out: Path) -> None:
    console.print(plan.verdict, style="bold green" if plan.winner else "bold red", end="\n\n")
    if plan.winner:
        within = f", counting alerts within {plan.within_s:g} s" if plan.within_s else ""
        console.print(f"On {counted(len(plan.confirm_seeds), 'fresh seed')} with the real networks{within}:")
        for check in plan.winner.checks:
            console.print(f"  {wording.check_text(check)}")
        console.print()
    table = table_of("Price", "Design", "Runs", "Outcome", gap=2)
    confirmed = [candidate.picks for candidate in plan.confirmed]
    passed = sorted((c for c in plan.searched if c.passed and c.picks not in confirmed), key=lambda c: c.price)
    dearest = max((candidate.price for candidate in plan.confirmed), default=float("inf"))
    cheaper = sorted((c for c in plan.searched if not c.passed and c.price < dearest), key=lambda c: -c.price)
    rows = [(candidate, True) for candidate in plan.confirmed]
    rows += [(candidate, False) for candidate in (*passed[:2], *cheaper)][:_MOST_CANDIDATES]
    for each, is_confirmed in sorted(rows, key=lambda row: -row[0].price):
        table.add_row(
            wording.price_text(each.price), wording.design_text(each), str(len(each.runs)), _fate(each, is_confirmed)
        )
    table.columns[1].overflow = "fold"
    console.print(table, "")
    _close(plan.notes, wording.effort_text(plan), out)
    if plan.winner:
        console.print(f"The site file is {out / SITE_FILE}", soft_wrap=True)


def _fate(candidate: Candidate, confirmed: bool) -> Text:
    colour = "red" if candidate.error or (confirmed and not candidate.passed) else "green" if confirmed else ""
    return Text(wording.fate_text(candidate, confirmed), colour)


def _cells(figures: Figures | None) -> list[Text]:
    if figures is None:
        return [Text("-")] * 5
    others = figures.delay_s, figures.false_alerts_per_day, figures.wh_per_day, figures.airtime_s_per_day
    return [_cell(figures.catch_rate, percent=True), *map(_cell, others)]


def _cell(found: Estimate | None, percent: bool = False) -> Text:
    if found is None:
        return Text("-")
    value, low, high = (short_text(number, percent) for number in (found.value, found.low, found.high))
    return Text.assemble(value, "\n", (f"{low}-{high}", "dim"))


def _close(notes: Iterable[str], reading: str, out: Path) -> None:
    for note in notes:
        console.print(note, style="yellow")
    console.print(reading, style="dim")
    console.print(f"Saved in {out}", soft_wrap=True)
