"""Means, intervals and tables from the trials of the window samplers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from scenarios.studies.sampler_trials import PAPER_SIGMA, Clock, Row
from scenarios.studies.tables import Table
from scenarios.yard_objects import OBJECT_COUNT
from twin.sweeps import intervals

# Table II as published: frames a second with 1 to 10 windows.
TABLE_II_FPS = {
    "mixture": (0.607903, 0.531067, 0.38625, 0.314169, 0.267237, 0.224115, 0.197433, 0.173732, 0.161525, 0.141844),
    "uniform": (0.747384, 0.519751, 0.304633, 0.317662, 0.261643, 0.20008, 0.196541, 0.172058, 0.162285, 0.1462),
}
CLAIM_UP_TO = 3  # The paper has the mixture ahead with this many windows or fewer, and level with more.
CLOCKS: dict[Clock, str] = {"stepped": "stepping through every frame", "live": "on the live clock"}
MEASURES = {"hits": "hits", "distinct": "distinct objects"}


class Estimate(NamedTuple):
    """`margin` is half the width of Student's 95 % interval over the seeds, and infinite for one seed."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        return cls(float(np.mean(values)), intervals.margin(values))

    def __str__(self) -> str:
        places = 0 if abs(self.mean) >= 100 else 1
        return f"{self.mean:z.{places}f}" + f" ± {self.margin:.{places}f}" * math.isfinite(self.margin)


class Results:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.windows = sorted({row.windows for row in rows})
        self.clocks = [clock for clock in CLOCKS if any(row.clock == clock for row in rows)]
        self._seeds: defaultdict[tuple[str, str, int, float], list[Row]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.seed):
            self._seeds[row.clock, row.sampler, row.windows, row.sigma].append(row)

    def samplers(self, clock: Clock) -> list[str]:
        return list(dict.fromkeys(row.sampler for row in self.rows if row.clock == clock))

    def values(self, measure: str, clock: Clock, sampler: str, windows: int, sigma: float = PAPER_SIGMA) -> list[float]:
        """One for each seed."""
        return [getattr(row, measure) for row in self._seeds[clock, sampler, windows, sigma]]

    def estimate(self, measure: str, clock: Clock, sampler: str, windows: int, sigma: float = PAPER_SIGMA) -> Estimate:
        return Estimate.of(self.values(measure, clock, sampler, windows, sigma))

    def lead(self, measure: str, clock: Clock, windows: Sequence[int]) -> Estimate:
        """Of the mixture over uniform windows: seed by seed, as a mean over these counts of windows."""
        mixture, uniform = (
            np.mean([self.values(measure, clock, sampler, count) for count in windows], axis=0)
            for sampler in ("mixture", "uniform")
        )
        return Estimate.of((mixture - uniform).tolist())

    def tables(self) -> list[Table]:
        found = [self._figure_5(clock, measure) for clock in self.clocks for measure in MEASURES]
        return [*found, self._table_ii(), *self._sigma(), self._claim()]

    def _figure_5(self, clock: Clock, measure: str) -> Table:
        samplers, some = self.samplers(clock), [row for row in self.rows if row.clock == clock]
        rows: list[tuple[str | float | None, ...]] = [
            (str(count), *(str(self.estimate(measure, clock, each, count)) for each in samplers))
            for count in self.windows
        ]
        note = f"Means with 95 % intervals. Seeds: {len({row.seed for row in some})}. Passes each: {some[0].passes}. "
        if measure == "hits":
            false = (np.mean([self.values("false_hits", clock, each, m) for m in self.windows]) for each in samplers)
            listed = ", ".join(f"{label(each)} {mean:.1f}" for each, mean in zip(samplers, false, strict=True))
            note += f"False hits a pass, over all rows: {listed}."
        else:
            note += f"There are {OBJECT_COUNT} to find."
        return Table(
            f"Fig. 5, {CLOCKS[clock]}: {MEASURES[measure]} a pass", ("Windows", *map(label, samplers)), rows, note
        )

    def _table_ii(self) -> Table:
        headings = [
            f"{source}\n{sampler}" for sampler in TABLE_II_FPS for source in ("Paper", *map(str.title, self.clocks))
        ]
        rows: list[tuple[str | float | None, ...]] = []
        for count in self.windows:
            cells = [
                fps
                for sampler, published in TABLE_II_FPS.items()
                for fps in (
                    published[count - 1] if count <= len(published) else None,
                    *(self.estimate("fps", clock, sampler, count).mean for clock in self.clocks),
                )
            ]
            rows.append((str(count), *(fps and round(fps, 3) for fps in cells)))
        note = "Live is frames over simulated time; stepped is frames over the board's time for their jobs. The board "
        note += "pi3-paper is fitted to this table, so agreement there is a calibration, not a validation."
        return Table("Table II: frames a second", ("Windows", *headings), rows, note)

    def _sigma(self) -> list[Table]:
        if not (varied := [row for row in self.rows if row.sigma != PAPER_SIGMA]):
            return []
        count, columns = varied[0].windows, [(measure, clock) for clock in self.clocks for measure in MEASURES]
        arms = [(f"{sigma:g}", "mixture", sigma) for sigma in sorted({PAPER_SIGMA, *(row.sigma for row in varied)})]
        rows: list[tuple[str | float | None, ...]] = [
            (name, *(str(self.estimate(*column, sampler, count, sigma)) for column in columns))
            for name, sampler, sigma in (*arms, ("uniform", "uniform", PAPER_SIGMA))
        ]
        headings = ("Sigma", *(f"{clock.title()}\n{measure}" for measure, clock in columns))
        note = f"The paper gives {PAPER_SIGMA} with no unit. Here the unit is the side of the detection."
        return [Table(f"How much sigma matters to the mixture, at M = {count}", headings, rows, note)]

    def _claim(self) -> Table:
        few = [count for count in self.windows if count <= CLAIM_UP_TO]
        many = [count for count in self.windows if count > CLAIM_UP_TO]
        rows: list[tuple[str | float | None, ...]] = []
        for clock in self.clocks:
            for measure in MEASURES:
                for counts in filter(None, (few, many)):
                    lead, span = self.lead(measure, clock, counts), "-".join(map(str, sorted({counts[0], counts[-1]})))
                    claimed = "ahead" if counts is few else "level"
                    rows.append((clock, measure, span, claimed, str(lead), judge(lead, claimed == "ahead")))
        headings = ("Clock", "Measure", "Windows", "Claim", "Mixture's lead", "Finding")
        note = "The lead is over uniform windows, for a pass, seed by seed. A tie can be refuted but never proved."
        return Table("The paper's claim for the mixture", headings, rows, note)


def judge(lead: Estimate, claimed_ahead: bool) -> str:
    if not math.isfinite(lead.margin):
        return "needs 2 seeds"
    if abs(lead.mean) <= lead.margin:
        return "not shown" if claimed_ahead else "not refuted"
    return "fails: behind" if lead.mean < 0 else "holds" if claimed_ahead else "fails: ahead"


def label(sampler: str) -> str:
    """Without the folders of a user's file."""
    return PurePath(sampler).name
