"""Benito-Picazo et al., "Deep learning-based anomalous object detection system powered by microcontroller for PTZ
cameras": Figs. 5 and 6 and Table II, beside what the twin gives."""

import csv
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from multiprocessing import get_context
from operator import call
from pathlib import Path
from typing import Annotated

from pydantic import Field

from actors.settings import Settings
from scenarios.studies.sampler_results import CLAIM_UP_TO, Results
from scenarios.studies.sampler_trials import PAPER_SIGMA, Arm, Row, Scene, live, stepped
from twin import Simulation
from twin.devices.profile import load_profile
from twin.output.folder import staged, to_json
from twin.runtime.station import Progress
from twin.scenario.loading import changed
from twin.scenario.search import Search
from twin.sweeps.spreadsheet import cell

FORMAT = 1
FILES = ("figure-5.png", "figure-6.png", "trials.csv", "tables.json")


class Plan(Settings):
    """`seeds` and `passes` are for the live clock. A stepped pass is far slower, so each seed makes only one."""

    windows: Annotated[tuple[Annotated[int, Field(ge=1, le=100)], ...], Field(min_length=1)] = tuple(range(1, 11))
    sigmas: tuple[Annotated[float, Field(ge=0.001, le=100)], ...] = (0.05, 0.15, 2)
    seeds: int = Field(8, ge=1, le=1000)
    passes: int = Field(2, ge=1, le=100)
    stepped_seeds: int = Field(3, ge=0, le=1000)
    first_seed: int = Field(1, ge=0)
    samplers: tuple[str, ...] = ()

    def arms(self, *samplers: str) -> list[Arm]:
        """The paper's two samplers, these and the user's at each count of windows; then the mixture at each sigma."""
        counts = sorted(set(self.windows))
        usual = min(counts, key=lambda count: abs(count - CLAIM_UP_TO))
        arms = [Arm(name, count) for name in ("uniform", "mixture", *samplers, *self.samplers) for count in counts]
        return list(dict.fromkeys([*arms, *(Arm("mixture", usual, sigma) for sigma in (PAPER_SIGMA, *self.sigmas))]))


def study(
    plan: Plan,
    scene: Scene,
    *,
    out: Path | None = None,
    overwrite: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """With `out`, saves `FILES` there. `jobs` is how many seeds run at once, which changes no result."""
    load_profile(scene.board)
    for sampler in (*plan.samplers, "mixture"):  # Refuses bad input at once, and fills the caches for the workers.
        changed(Search(), {"sampler": sampler})
        Simulation(scene.scenario(plan.first_seed, plan.passes, Arm(sampler, 1)))
    if out is None:
        return _run(plan, scene, jobs, progress)
    from scenarios.studies.sampler_plots import draw_figure_5, draw_figure_6

    with staged(out, FILES, overwrite=overwrite, inputs=filter(None, [scene.panorama])) as folder:
        results = _run(plan, scene, jobs, progress)
        draw_figure_5(results, folder / "figure-5.png")
        draw_figure_6(results, folder / "figure-6.png")
        with (folder / "trials.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([Row._fields, *map(_cells, results.rows)])
        (folder / "tables.json").write_text(to_json(summary(results), indent=2) + "\n")
    return results


def summary(results: Results) -> dict[str, object]:
    return {"format": FORMAT, "tables": [asdict(table) for table in results.tables()]}


def _run(plan: Plan, scene: Scene, jobs: int, progress: Progress | None) -> Results:
    first = plan.first_seed
    trials = [partial(stepped, scene, first + n, 1, plan.arms()) for n in range(plan.stepped_seeds)]
    trials += [partial(live, scene, first + n, plan.passes, plan.arms("memory")) for n in range(plan.seeds)]
    rows: list[Row] = []
    for done, found in enumerate(_each(trials, min(jobs, len(trials))), 1):
        rows += found
        if progress:
            progress(done, len(trials))
    return Results(sorted(rows, key=lambda row: (row.clock, row.seed)))


def _each(trials: Sequence[Callable[[], list[Row]]], jobs: int) -> Iterator[list[Row]]:
    if jobs == 1:
        yield from map(call, trials)
        return
    with get_context("spawn").Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap_unordered(call, trials)


def _cells(row: Row) -> list[object]:
    return [cell(round(value, 4) if isinstance(value, float) else value) for value in row]
