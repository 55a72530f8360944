"""`write_report`: finds what a folder holds, and fills in its page."""

from pathlib import Path

from actors.errors import InputError
from twin.output.folder import staged_file
from twin.output.leftovers import sealed
from twin.output.names import REPORT, SUMMARY, written_by
from twin.runtime.station import Progress

_SWEEP, _PLAN, _UNFINISHED = "sweep.json", "plan.json", "runs/unfinished.json"


def write_report(
    place: str | Path,
    out: str | Path | None = None,
    *,
    overwrite: bool = False,
    pictures: bool = True,
    progress: Progress | None = None,
) -> Path:
    """Write one self-contained page about the folder of a run, a sweep or a plan, and return its path.

    `place` may also be the folder's JSON file, or one run of a sweep. `out` is an .html file or a folder, by default
    the one that is reported on. No code in the folder is run, and nothing but the page is written there.
    """
    file = _main_file(Path(place))
    folder = file.parents[1] if file.match(_UNFINISHED) else file.parent
    usual = REPORT if file.name in (SUMMARY, _SWEEP, _PLAN) or file.match(_UNFINISHED) else f"{file.stem}.html"
    path = Path(folder if out is None else out)
    if out is not None and path.suffix.lower() not in (".html", ".htm", "") and not path.is_dir():
        raise InputError(f"{path} is no name for a page: end it with .html, or give a folder")
    if out is None or not path.suffix or path.is_dir():
        path /= usual
    with staged_file(path, overwrite=overwrite, inputs=[file]) as page:
        page.write_bytes(sealed(_rendered(folder, file, pictures, progress).encode(), file))
    return path


def _main_file(place: Path) -> Path:
    """An unfinished sweep is newer than the table of an earlier one beside it, unless that table is asked for."""
    try:
        if place.is_file() and place.suffix == ".json":
            return place
        names = (_PLAN, _UNFINISHED if (place / _UNFINISHED).is_file() else _SWEEP, SUMMARY)
        if (found := [place / name for name in names if (place / name).is_file()])[1:]:
            raise InputError(f"{place} holds several results: give {' or '.join(map(str, found))}")
        if found == [place / SUMMARY] and written_by(lambda name: (place / name).exists()) == "watch":
            raise InputError(f"{place} is from `watch`, which has no report: give the --out of a `run`")
        if found:
            return found[0]
        if any(place.glob("runs/*.json")):
            raise InputError(f"the sweep or plan in {place} did not finish: the same command resumes it")
        if any(place.glob(".partial-*")):
            raise InputError(f"the run in {place} was killed, or is still going: let a run finish, and then report")
        problem = f"{place} holds no results" if place.exists() else f"there is no {place}"
    except OSError as error:
        problem = f"cannot read {place} ({error.strerror})"
    raise InputError(f"{problem}: give the --out folder of `ptz-twin run`, `sweep` or `plan`")


def _rendered(folder: Path, file: Path, pictures: bool, progress: Progress | None) -> str:
    from twin.report.figures import styled

    with styled():
        if file.name == _PLAN:
            from twin.report.plan_page import plan_page

            return plan_page(folder, file)
        if file.name == _SWEEP or file.match(_UNFINISHED):
            from twin.report.sweep_page import sweep_page

            return sweep_page(folder, file, finished=file.name == _SWEEP)
        from twin.report.run_page import run_page

        return run_page(file, pictures=pictures, progress=progress)
