"""`ptz-twin sweep`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tui.commands.options import Changes, Duration, Json, Overwrite

Jobs = Annotated[int | None, Option(metavar="N", help="Runs at once on this machine. [default: one a core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")]


def sweep(
    scenario: Annotated[str, Argument(help="A built-in name, a .toml file or a .py script.")],
    vary: Annotated[list[str] | None, Option(metavar="KEY=A,B", help="Values to try. May be repeated.")] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Runs of each design, from the scenario's seed on.")] = 10,
    within: Annotated[str | None, Option(metavar="TIME", help="A later alert counts as a miss.")] = None,
    duration: Duration = None,
    changes: Changes = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: sweeps/ and a name]")] = None,
    plots: Annotated[bool, Option(help="Draw the trade-offs.")] = True,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    overwrite: Overwrite = False,
) -> None:
    """Compare designs on the same seeds. The same command resumes. It ends with status 1 if a run failed."""
    from tui import design_display, display
    from twin.scenario.asked import asked_for
    from twin.scenario.loading import read_changes
    from twin.sweeps import results
    from twin.sweeps.designs import read_variations
    from twin.sweeps.sweep import sweep as compare

    variations = read_variations(vary or [])
    with redirect_stdout(sys.stderr):  # what a user's script prints
        loaded = asked_for(scenario, None, duration, read_changes(changes or []))
    words = re.findall(r"\w+", " ".join([loaded.name, *results.short_names(list(variations)).values()]))
    out = out or Path("sweeps", "-".join(words)[:60] or "sweep")
    with resumable(out), display.progress_bar("Sweeping") as progress:
        result = compare(
            loaded,
            variations,
            seeds=seeds,
            within=within,
            out=out,
            overwrite=overwrite,
            plots=plots,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print(results.as_json(result.summary()), end="") if as_json else design_display.show_sweep(result, out)
    if any(design.failed for design in result.designs):
        raise Exit(1)


@contextmanager
def resumable(out: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. The finished runs are in {out}, and the same command goes on from them.", file=sys.stderr)
        raise
