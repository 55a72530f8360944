"""What the pages of a sweep and of a plan share: the runs in their folders, and their figures as text."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from actors.errors import InputError
from twin.report.estimates import Topic, topics_of
from twin.report.run import read_summary
from twin.report.verdict import Tile
from twin.scoring.wording import ADVICE, Advice
from twin.sweeps.figures import LATE, Figures, Run
from twin.sweeps.intervals import Estimate
from twin.sweeps.results import short_text
from twin.sweeps.runner import RUNS
from twin.wording import spoken

_MOST_READ = 50
_UNBOUNDED = "too few runs"
_LATE = Advice("The alert came, but too late to count.", "Run this design alone: its report shows where the time goes.")


class Cell(NamedTuple):
    """`ends` is the interval."""

    value: str
    ends: str


class Reason(NamedTuple):
    name: str
    misses: int
    advice: Advice


def cell(found: Estimate | None, percent: bool = False) -> Cell:
    if found is None:
        return Cell("-", "")
    value, low, high = (short_text(number, percent) for number in (found.value, found.low, found.high))
    return Cell(value + "%" * percent, _UNBOUNDED if low == high == "?" else f"{low} to {high}")


def tiles_of(figures: Figures) -> list[Tile]:
    shown = (
        ("caught", "", figures.catch_rate),
        ("median time to alert", " s", figures.delay_s),
        ("false alerts a day", "", figures.false_alerts_per_day),
        ("needed a day", " Wh", figures.wh_per_day),
        ("without sun", " days", figures.days_without_sun),
    )
    cells = [(label, unit, cell(found, label == "caught")) for label, unit, found in shown if found]
    return [Tile(value + unit, label, "likely " * (ends != _UNBOUNDED) + ends) for label, unit, (value, ends) in cells]


def reasons_of(figures: Figures | None) -> list[Reason]:
    advice: dict[str, Advice] = {LATE: _LATE} | {str(cause): each for cause, each in ADVICE.items()}
    counts = figures.miss_causes.items() if figures else ()
    return [Reason(spoken(cause), misses, advice.get(cause, Advice("", ""))) for cause, misses in counts]


def path_of(folder: Path, run: Run) -> Path:
    """Whatever the file says, never outside the folder."""
    return folder / RUNS / Path(run.file or "none").name


def estimates_of(folder: Path, designs: Iterable[list[Run]]) -> list[Topic]:
    """From one run of each design, as far as the folder still holds them."""
    nodes = []
    for runs in islice(designs, _MOST_READ):
        for run in [run for run in runs if run.digest][:1]:
            with suppress(InputError):
                nodes += read_summary(path_of(folder, run)).nodes
    return topics_of(nodes, {})
