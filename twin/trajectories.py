"""Reads recorded paths from a table of time_s, id, x_m and y_m."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from actors.arrays import Floats
from actors.errors import InputError
from actors.settings import LONGEST_S
from twin.numerals import may_be_thousands
from twin.spool import Spool
from twin.tables import Column, read_table

FARTHEST_M = 2e7  # which admits UTM and web Mercator
MOST_AT_ONCE = 2000

_NUMBERS = (Column(("time_s",), "s"), Column(("x_m",), "m"), Column(("y_m",), "m"))
_LATEST_S = 1e10  # which admits Unix time in seconds, and not in milliseconds

_SORT = """
CREATE TABLE samples (name, time_s, x_m, y_m, PRIMARY KEY (name, time_s)) WITHOUT ROWID;
INSERT OR IGNORE INTO samples SELECT name, time_s, x_m, y_m FROM given ORDER BY name, time_s, line;
CREATE TABLE people AS
SELECT name, min(time_s) AS start_s, max(time_s) AS end_s FROM samples GROUP BY name ORDER BY start_s, name;
"""
_TOO_LATE = "SELECT line, time_s FROM given WHERE time_s > (SELECT min(start_s) FROM people) + ? ORDER BY line LIMIT 1"
_IN_TWO_PLACES = """
SELECT line, name, time_s FROM given JOIN samples USING (name, time_s)
WHERE (SELECT count(*) FROM given) > (SELECT count(*) FROM samples)  -- or no row repeats, which spares the search
AND (given.x_m, given.y_m) != (samples.x_m, samples.y_m) ORDER BY line LIMIT 1
"""


def read_trajectories(path: Path) -> dict[str, Floats]:
    """Each person's rows of time, x and y, in order of time. People come in order of appearance."""
    spool = spool_trajectories(path)
    own = "SELECT time_s, x_m, y_m FROM samples WHERE name = ? ORDER BY time_s"
    people = spool.execute("SELECT name FROM people ORDER BY rowid")
    return {name: np.array(spool.execute(own, [name]).fetchall()) for [name] in people}


def spool_trajectories(path: Path) -> Spool:
    """With `samples` (name, time_s, x_m, y_m), and `people` (name, start_s, end_s) in order of appearance."""
    spool = Spool(path)
    with spool.filling():
        _load(path, spool)
        spool.executescript(_SORT)
    for line, time_s in spool.execute(_TOO_LATE, [LONGEST_S]):
        raise InputError(f"{path}, line {line}: {time_s:g} s is over 366 days after the first time: split the table")
    for line, name, time_s in spool.execute(_IN_TWO_PLACES):
        raise InputError(f"{path}, line {line}: {name[:60]} is in two places at {time_s:g} s: delete one of the rows")
    count, time_s = busiest(*np.fromiter(spool.execute("SELECT start_s, end_s FROM people"), (float, 2)).T)
    if count > MOST_AT_ONCE:
        raise InputError(
            f"{path} has {count:,} people at {time_s:g} s, and the limit is {MOST_AT_ONCE:,} at once: "
            "keep those that one camera would see"
        )
    return spool


def _load(path: Path, spool: Spool) -> None:
    spool.execute("CREATE TABLE given (line INTEGER PRIMARY KEY, name, time_s, x_m, y_m)")
    some_plain = False
    for block in read_table(path, _NUMBERS, [Column(("id",))]):
        [labels], times_s, places = block.labels, block.numbers[:, 0], block.numbers[:, 1:]
        block.require(np.fromiter(map(bool, labels), bool), "the id is empty: fill it in, or delete the row")
        block.require(abs(times_s) <= _LATEST_S, "a time of {0:g}: give seconds")
        block.require(abs(places).max(axis=1) <= FARTHEST_M, "{1:g}, {2:g} is no place on Earth: give metres")
        some_plain = some_plain or any(map(str.isdecimal, labels))
        rows = zip(block.lines, labels, *block.numbers.T.tolist(), strict=True)
        spool.executemany("INSERT INTO given VALUES (?, ?, ?, ?, ?)", rows)
    if not spool.execute("SELECT 1 FROM given").fetchone():
        raise InputError(f"{path} has a header but no rows: add the trajectories")
    spool.create_function("named", 2, _name)
    spool.execute("UPDATE given SET name = named(name, ?) WHERE name GLOB '*[.,]*'", [some_plain])


@lru_cache(MOST_AT_ONCE)
def _name(label: str, some_plain: bool) -> str:
    """Spreadsheets and NumPy write the id 7 as 7.0 or 7.000e+00. Beside plain numbers, 7.000 is another id."""
    if not re.fullmatch(r"\d+[.,]\d+([eE]\+\d\d)?", label) or (some_plain and may_be_thousands(label)):
        return label
    number = float(label.replace(",", "."))
    return f"{number:.0f}" if number.is_integer() else label


def busiest(starts_s: ArrayLike, ends_s: ArrayLike) -> tuple[int, float]:
    """The most stays that overlap, and when they first do."""
    starts_s, ends_s = np.sort(starts_s), np.sort(ends_s)
    present = np.searchsorted(starts_s, starts_s, "right") - np.searchsorted(ends_s, starts_s)
    return int(present.max()), float(starts_s[present.argmax()])
