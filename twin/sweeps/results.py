"""A sweep's result, which is also the format of sweep.json."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from twin.output.saved import read_saved
from twin.sweeps.figures import Figures, Run

FORMAT = 1
FILE = "sweep.json"
UNFINISHED = "runs/unfinished.json"
"""Until a sweep ends: its designs with no figures, and the file that each run will have."""

_Saved = TypeVar("_Saved")


@dataclass(frozen=True, slots=True)
class Design:
    """`changes` has a value for each varied key. `figures` are of the runs that did not fail, if there are any.

    It is `outdone` if another catches a greater share on too many of the same seeds for chance.
    """

    changes: dict[str, Any]
    fast: bool
    figures: Figures | None
    runs: list[Run]
    outdone: bool = False

    @property
    def failed(self) -> list[Run]:
        return [run for run in self.runs if run.error]


@dataclass(frozen=True, slots=True)
class Sweep:
    """With `within_s`, a later alert is no catch. `notes` are sentences to show with the table."""

    scenario: str
    keys: list[str]
    seeds: list[int]
    within_s: float | None
    designs: list[Design]
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """What `sweep --json` prints and sweep.json holds."""
        return {"format": FORMAT, **asdict(self)}

    def labels(self) -> list[list[str]]:
        """For each design, "key=value" for each key, shortened as far as the keys stay distinct."""
        names = short_names(self.keys)
        return [[f"{names[key]}={as_text(value)}" for key, value in each.changes.items()] for each in self.designs]


def short_names(keys: list[str]) -> dict[str, str]:
    def ending(key: str, steps: int) -> str:
        return ".".join(key.split(".")[-steps:])

    def name(key: str) -> str:
        for steps in range(1, key.count(".") + 1):
            short = ending(key, steps)
            vague = short in ("kind", "model") or not short[:1].isalpha()
            if not vague and all(ending(other, steps) != short for other in keys if other != key):
                return short
        return key

    return {key: name(key) for key in keys}


def as_text(value: Any) -> str:
    """Much as it is written on the command line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={as_text(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_text, value)) + "]"
    return json.dumps(value) if isinstance(value, bool) else str(value)


def figure_text(value: float | None) -> str:
    """About three digits, which is more than any interval warrants. An end that is not known is a question mark."""
    if value is None:
        return "?"
    return f"{value / 1000:.0f}k" if value >= 9999.5 else f"{value:.0f}" if value >= 99.5 else f"{round(value, 2):.3g}"


def short_text(number: float | None, percent: bool = False) -> str:
    """Only all is 100 %, and only none is 0."""
    if percent and number:
        return "100" if number == 1 else str(min(max(round(100 * number), 1), 99))
    return figure_text(float(f"{number:.2g}") if number and number < 100 else number)


def as_json(summary: dict[str, Any]) -> str:
    """Unrounded, since it holds the user's own values."""
    return json.dumps(summary, indent=1) + "\n"


def read_sweep(folder: str | Path) -> Sweep:
    """From a sweep's folder, or its sweep.json."""
    return read_from(Path(folder), FILE, FORMAT, Sweep)


def read_from(place: Path, name: str, version: int, kind: type[_Saved]) -> _Saved:
    """`place` is the file, or the folder in which it has this name."""
    return read_saved(place / name if place.is_dir() else place, version, kind, Path(name).stem)
