"""Figures as CSV, for a spreadsheet."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twin.output.cells import as_cell
from twin.sweeps.figures import Figures
from twin.sweeps.results import Sweep, as_text

_ESTIMATES = ("catch_rate", "delay_s", "false_alerts_per_day", "wh_per_day", "airtime_s_per_day", "days_without_sun")


def rows_of(sweep: Sweep) -> list[dict[str, Any]]:
    return [
        {**design.changes, "failed_runs": len(design.failed), **columns(design.figures), "outdone": design.outdone}
        for design in sweep.designs
    ]


def columns(figures: Figures | None) -> dict[str, Any]:
    row = {key: getattr(figures, key, None) for key in ("runs", "events", "caught")}
    for key in _ESTIMATES:
        for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
            number = getattr(getattr(figures, key, None), part, None)
            row[key + suffix] = number and round(number, 4)
    return row | {"commonest_miss": figures and figures.commonest_miss}


def write(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """With the mark by which Excel knows UTF-8."""
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([cell(value) for value in row] for row in (rows[0], *map(dict.values, rows)))


def cell(value: Any) -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if value is None or is_number else as_cell(as_text(value))
