"""Reads recorded paths from a table of time_s, id, x_m and y_m."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.errors import InputError
from actors.settings import LONGEST_S
from twin.numerals import may_be_thousands
from twin.tables import Column, read_table

FARTHEST_M = 2e7  # which admits UTM and web Mercator
MOST_AT_ONCE = 2000

_NUMBERS = (Column(("time_s",), "s"), Column(("x_m",), "m"), Column(("y_m",), "m"))
_LATEST_S = 1e10  # which admits Unix time in seconds, and not in milliseconds


def read_trajectories(path: Path) -> dict[str, Floats]:
    """Each person's rows of time, x and y, in order of time. People come in order of appearance."""
    table = read_table(path, _NUMBERS, [Column(("id",))])
    if not table.lines:
        raise InputError(f"{path} has a header but no rows: add the trajectories")
    [labels], times_s = table.labels, table.numbers[:, 0]
    table.require(np.fromiter(map(bool, labels), bool), "the id is empty: fill it in, or delete the row")
    table.require(abs(times_s) <= _LATEST_S, "a time of {0:g}: give seconds")
    table.require(
        times_s - times_s.min() <= LONGEST_S, "{0:g} s is over 366 days after the first time: split the table"
    )
    table.require(abs(table.numbers[:, 1:]).max(axis=1) <= FARTHEST_M, "{1:g}, {2:g} is no place on Earth: give metres")
    name_of = _names(set(labels))
    codes = {name: code for code, name in enumerate(sorted(set(name_of.values())))}
    owners = np.fromiter((codes[name_of[label]] for label in labels), int)
    order = np.lexsort((times_s, owners))
    owners, rows = owners[order], table.numbers[order]
    again = np.r_[False, (np.diff(owners) == 0) & (np.diff(rows[:, 0]) == 0)]
    for row in order[again & (rows != np.roll(rows, 1, axis=0)).any(axis=1)][:1]:
        where = f"{path}, line {table.lines[row]}"
        raise InputError(f"{where}: {labels[row][:60]} is in two places at {times_s[row]:g} s: delete one of the rows")
    paths = np.split(rows[~again], np.flatnonzero(np.diff(owners[~again])) + 1)
    count, time_s = busiest([own[0, 0] for own in paths], [own[-1, 0] for own in paths])
    if count > MOST_AT_ONCE:
        raise InputError(
            f"{path} has {count:,} people at {time_s:g} s, and the limit is {MOST_AT_ONCE:,} at once: "
            "keep those that one camera would see"
        )
    return dict(sorted(zip(codes, paths, strict=True), key=lambda person: person[1][0, 0]))


def _names(labels: Collection[str]) -> dict[str, str]:
    """Spreadsheets and NumPy write the id 7 as 7.0 or 7.000e+00. Beside plain numbers, 7.000 is another id."""
    some_plain = any(label.isdecimal() for label in labels)

    def name(label: str) -> str:
        if not re.fullmatch(r"\d+[.,]\d+([eE]\+\d\d)?", label) or (some_plain and may_be_thousands(label)):
            return label
        number = float(label.replace(",", "."))
        return f"{number:.0f}" if number.is_integer() else label

    return {label: name(label) for label in labels}


def busiest(starts_s: ArrayLike, ends_s: ArrayLike) -> tuple[int, float]:
    """The most stays that overlap, and when they first do."""
    starts_s, ends_s = np.sort(starts_s), np.sort(ends_s)
    present = np.searchsorted(starts_s, starts_s, "right") - np.searchsorted(ends_s, starts_s)
    return int(present.max()), float(starts_s[present.argmax()])
