"""Compares designs on the same seeds."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from actors.errors import InputError
from actors.settings import Seconds, Settings
from twin.output.folder import staged
from twin.output.leftovers import report_on
from twin.runtime.station import Progress
from twin.scenario.loading import changed, load
from twin.scenario.scenario import Scenario
from twin.sweeps import spreadsheet
from twin.sweeps.designs import MOST_RUNS, broad_first, combinations, described, require_outermost, withheld
from twin.sweeps.figures import DAY_S, Figures, Run
from twin.sweeps.intervals import outdone
from twin.sweeps.parcel import Parcel
from twin.sweeps.results import FILE, UNFINISHED, Design, Sweep, as_json, read_sweep
from twin.sweeps.runner import Outcome, run_file, running

TABLE, PLOTS = "sweep.csv", ("designs.png", "trade-offs.png")
FAST_NOTE = "Fast mode draws detections from measured rates, and leaves out the false alerts that scenery causes."
EVERY_HOUR = 'give `incidents` hours = "always", or add to them { count = 0, hours = "always" }'


class _Asked(Settings):
    seeds: Annotated[int, Field(ge=1, le=MOST_RUNS)] = 1
    within: Annotated[Seconds, Field(gt=0)] | None = None


def sweep(
    scenario: Scenario | str | Path,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int = 10,
    within: float | str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    plots: bool = True,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run every combination of the values in `vary` on `seeds` seeds, from the scenario's own.

    With `out`, save the table and plots there, and each run as it ends, so that the same call resumes.
    `scheduler` is the address of a Dask scheduler, or a client of one.
    """
    require_outermost()
    base = scenario if isinstance(scenario, Scenario) else load(scenario)
    asked = changed(_Asked(), {"seeds": seeds} | ({} if within is None else {"within": within}))
    grid, numbers = combinations(vary or {}, asked.seeds), list(range(base.seed, base.seed + asked.seeds))
    folder, names = None if out is None else Path(out).absolute(), [FILE, TABLE, *PLOTS]
    with running(folder, jobs, scheduler, len(grid) * len(numbers)) as runner:
        scenarios, parcels = zip(*(_prepared(base, changes) for changes in grid), strict=True)
        planned = [
            Design(withheld(changes), each.fast, None, [Run(seed, run_file(parcel, seed)) for seed in numbers])
            for changes, each, parcel in zip(grid, scenarios, parcels, strict=True)
        ]
        result = Sweep(base.name, list(grid[0]), numbers, asked.within, planned, list(_notes(scenarios, planned)))
        if folder:
            if plots:
                from twin.sweeps.plots import draw
            overwrite = overwrite or _adds_to(folder, result)
            with staged(folder, names, overwrite=overwrite):
                pass  # A folder that cannot take the results is refused now, and not after the runs.
            runner.keep(UNFINISHED, as_json(result.summary()))
        # Seed by seed, so that workers begin on different bakes.
        orders, count = [(parcel, seed) for seed in numbers for parcel in parcels], itertools.count(1)
        outcomes = runner.run(orders, lambda: progress(next(count), len(orders)) if progress else None)
    each = [outcomes[index :: len(grid)] for index in range(len(grid))]
    shares = [[t.caught(asked.within) / t.events if t and t.events else math.nan for _, t in runs] for runs in each]
    designs = [_judged(*parts, asked.within) for parts in zip(planned, each, outdone(shares), strict=True)]
    result = replace(result, designs=designs, notes=list(_notes(scenarios, designs)))
    if folder:
        with staged(folder, names, overwrite=overwrite, whole=True) as stage:
            (stage / FILE).write_text(as_json(result.summary()))
            spreadsheet.write(stage / TABLE, spreadsheet.rows_of(result))
            if plots:
                draw(result, *(stage / name for name in PLOTS))
        for path in (*report_on(folder / UNFINISHED, folder), folder / UNFINISHED):
            path.unlink(missing_ok=True)
    return result


def _prepared(base: Scenario, changes: dict[str, Any]) -> tuple[Scenario, Parcel]:
    from twin.sweeps.checks import require_runnable  # These load the world, which is slow: the workers start first.
    from twin.sweeps.wrapping import wrapped

    try:
        require_runnable(scenario := changed(base, broad_first(changes)))
    except InputError as error:
        said = str(error).removeprefix(f"after setting {', '.join(broad_first(changes))}: ")
        raise InputError(f"with {described(changes)}: {said}" if changes else said) from None
    return scenario, wrapped(scenario)


def _adds_to(folder: Path, planned: Sweep) -> bool:
    """Whether the folder has a table. It refuses to take the place of one whose runs it lacks, or judges otherwise."""

    def files(table: Sweep) -> set[str | None]:
        return {run.file for design in table.designs for run in design.runs if run.file}

    try:
        earlier = read_sweep(folder)
    except InputError:
        return False
    if earlier.within_s != planned.within_s or not files(earlier) <= files(planned):
        raise InputError(
            f"{folder / FILE} has runs that this sweep would drop or judge anew, since the settings, a file or the "
            "version of ptz-twin differ: choose another place, or add --overwrite"
        )
    return True


def _judged(planned: Design, outcomes: Sequence[Outcome], beaten: bool, within_s: float | None) -> Design:
    tallies = [tally for _, tally in outcomes if tally]
    figures = Figures.of(tallies, within_s) if tallies else None
    return replace(planned, figures=figures, runs=[run for run, _ in outcomes], outdone=beaten)


def _notes(scenarios: Sequence[Scenario], designs: Sequence[Design]) -> Iterator[str]:
    if any(design.fast for design in designs):
        yield FAST_NOTE
    if any(design.failed for design in designs):
        yield "Failed runs count in no figure, and the same command tries them again."
    yield from caveats(scenarios[0])


def caveats(scenario: Scenario) -> Iterator[str]:
    """What the scenario's runs cannot say."""
    if scenario.people and not scenario.incidents:
        yield "Every seed meets the same scripted people. For a catch rate over the whole site, add `incidents`."
    if not meets_every_hour(scenario):
        yield (
            "The runs meet only some hours: the catch rate is of those, and figures a day are scaled up from them. "
            f"For all hours, run a whole day, or {EVERY_HOUR}."
        )


def meets_every_hour(scenario: Scenario) -> bool:
    """In one run, or over many seeds. A walk into a zone is drawn only from the hours when that is armed."""
    unlimited = {None, *(zone.name for zone in scenario.zones if _is_always(zone.armed))}
    drawn = any(_is_always(table.hours) and table.zone in unlimited for table in scenario.incidents)
    return drawn or (scenario.duration or 0) >= DAY_S


def _is_always(hours: str | None) -> bool:
    return (hours or "").strip().lower() == "always"
