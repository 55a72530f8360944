"""Reads tables of numbers as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.errors import InputError
from actors.settings import quoted
from twin.numerals import Numerals, is_number
from twin.text_file import read_lines

LARGEST_MB = 100  # some four million rows
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS)
_DELIMITERS = ";\t|, "
_BLOCK_ROWS = 2048
_HEADER_WITHIN = 50  # rows of titles and notes that may stand above a table


class Column(NamedTuple):
    """Of its `headings`, the first that a header has is taken. Its cells, or a row of units, may repeat the `unit`."""

    headings: tuple[str, ...]
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Block:
    """Some rows of a table. `numbers` has a row for each of these `lines`, and `labels` a list for each column of text.

    `doubt` says why its numbers may have been misread, unless a later row settles that.
    """

    path: Path
    lines: Sequence[int]
    numbers: Floats
    labels: list[list[str]]
    doubt: str

    def require(self, holds: NDArray[np.bool_], problem: str) -> None:
        """Refuses the first row for which it does not. `problem` is formatted with that row's numbers."""
        for row in np.flatnonzero(~holds)[:1]:
            raise InputError(self.doubt or f"{self.path}, line {self.lines[row]}: {problem.format(*self.numbers[row])}")


class _Layout(NamedTuple):
    """`places` are those of the wanted columns. With no `header`, `start` is the first row's line."""

    delimiter: str
    start: int
    places: Sequence[int]
    header: list[str] | None = None


def read_table(
    path: Path, numbers: Sequence[Column], labels: Sequence[Column] = (), bare: Sequence[int] = ()
) -> Iterator[Block]:
    """These columns, in whatever order they stand. `bare` are their places in a file that may lack a header.

    No block is empty. Any may turn out to be wrong until the last has been read.
    """
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook: save the sheet as CSV")
    # Only ASCII is interpreted, and labels are only told apart. So a note in any code page does no harm.
    top = list(_opening(text := read_lines(path, LARGEST_MB)))
    layout = _layout(path, "".join(top), [*numbers, *labels], bare)
    numerals = Numerals("." if layout.delimiter == "," or bare else "")
    rows = _numbered(path, _body(path, chain(top, text), layout), numbers, numerals)
    doubt = ""
    while some := list(islice(rows, _BLOCK_ROWS)):
        lines, values, cells = zip(*some, strict=True)
        texts = [[normalize("NFC", cell) for cell in column] for column in zip(*cells, strict=True)]
        yield Block(path, lines, np.array(values), texts, doubt := _doubt(path, numerals))
    if doubt:
        raise InputError(doubt)


def _opening(text: Iterable[str]) -> Iterator[str]:
    """The lines in which to look for a header."""
    length = 0
    for line in text:
        yield line
        if (length := length + len(line)) >= csv.field_size_limit():
            return


def _numbered(
    path: Path, body: Iterable[tuple[int, list[str]]], numbers: Sequence[Column], numerals: Numerals
) -> Iterator[tuple[int, list[float], list[str]]]:
    """The line, the numbers and the labels of each row."""
    units, begun = [column.unit for column in numbers], False
    for line, cells in body:
        row = numerals.row(cells[: len(units)], line, units)
        if all(map(math.isfinite, row)):
            begun = True
            yield line, row, cells[len(units) :]
        elif begun or not _are_units(cells[: len(units)], units):
            cell, column = next((c, n) for c, n, v in zip(cells, numbers, row, strict=False) if not math.isfinite(v))
            problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
            raise InputError(f"{path}, line {line}, {column.headings[0]}: {problem}: correct it, or delete the row")


def _doubt(path: Path, numerals: Numerals) -> str:
    if not (doubt := numerals.doubt):
        return ""
    cure = "save numbers without a thousands mark, or with four decimals"
    return f'{path}, line {doubt[0]}: "{doubt[1]}" may mean thousands or a fraction: {cure}'


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _are_units(cells: Sequence[str], units: Sequence[str]) -> bool:
    return any(cells) and all(cell == "-" or _key(cell) == unit for cell, unit in zip(cells, units, strict=True))


def _top(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The first rows, each with the line that it ends on."""
    reader = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=delimiter, skipinitialspace=True)
    for row in islice(reader, _HEADER_WITHIN):
        cells = [cell.strip() for cell in row]
        yield reader.line_num, cells[cells[:1] == ["#"] and delimiter == " " :]  # as NumPy writes a header


def _layout(path: Path, text: str, columns: Sequence[Column], bare: Sequence[int]) -> _Layout:
    rows = [(line, delimiter, cells) for delimiter in _DELIMITERS for line, cells in _top(text, delimiter)]
    lacking = list(columns)
    for line, delimiter, cells in rows:
        keys = [_key(cell) for cell in cells]
        found = [next((key for key in map(_key, column.headings) if key in keys), "") for column in columns]
        if all(found):
            for key in (key for key in found if keys.count(key) > 1):
                raise InputError(f"{path}, line {line}: two columns are {quoted(cells[keys.index(key)])}: rename one")
            return _Layout(delimiter, line + 1, [keys.index(key) for key in found], cells)
        lacking = min(lacking, [column for column, key in zip(columns, found, strict=True) if not key], key=len)
    if bare and (layout := _bare_layout(rows, bare) if text.strip() else _Layout(",", 1, bare)):
        return layout
    if not text.strip():
        raise InputError(f"{path} is empty: save it again")
    wanted, missing = (", ".join(column.headings[0] for column in some) for some in (columns, lacking))
    if bare and len(lacking) == len(columns):
        raise InputError(f"{path} needs rows of {max(bare) + 1} numbers, under no header or one with {wanted}")
    raise InputError(f"{path} has no header with each of {wanted}: name {missing} in its first row")


def _bare_layout(rows: Sequence[tuple[int, str, list[str]]], places: Sequence[int]) -> _Layout | None:
    """From the first row that is mostly numbers. Under a header that was not understood, their order is unknown."""
    width = max(places) + 1
    counts = [(sum(map(is_number, cells[:width])), line, delimiter) for line, delimiter, cells in rows]
    most, _, delimiter = max(counts, key=lambda count: count[0])
    if most <= width / 2:
        return None
    start = next(line for count, line, mark in counts if mark == delimiter and count > width / 2)
    above = [cells for line, mark, cells in rows if mark == delimiter and line < start]
    return None if any(sum(map(bool, cells)) >= width for cells in above) else _Layout(delimiter, start, places)


def _body(path: Path, text: Iterable[str], layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """The line and the wanted cells of each row that has any."""
    delimiter, start, places, header = layout
    lines, line, width = islice(text, start - 1, None), start, max(places) + 1
    named = max((place + 1 for place, heading in enumerate(header or ()) if heading), default=0)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells) and cells != header and not cells[0].startswith("```"):
                if len(cells) < width or (header and len(cells) > len(header) and any(cells[named:])):
                    room = f" under {named} headings" if header else f", where {width} numbers are needed"
                    cure = "quote decimal commas, or use semicolons" if len(cells) > width else "fill in the rest"
                    raise InputError(f"{path}, line {line}: {len(cells)} cells{room}: {cure}, or delete the row")
                if any(wanted := [cells[place] for place in places]):
                    yield line, wanted
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quotation mark is out of place ({error}): correct it") from None
