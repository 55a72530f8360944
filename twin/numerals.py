"""Reads the numbers of one table, with either decimal mark."""

import math
import re
from collections.abc import Collection, Sequence

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def may_be_thousands(cell: str) -> bool:
    """1,250 and 1.250 are each a whole number in some countries, and a fraction in others."""
    return bool(_EITHER.fullmatch(cell))


def is_number(cell: str) -> bool:
    return not math.isnan(Numerals().read(cell))


class Numerals:
    """A cell that may be thousands is taken for a fraction, and stays a `doubt` until another shows that it is one.

    `marks` are the decimal marks that the table is known to use.
    """

    def __init__(self, marks: Collection[str] = ()) -> None:
        self._marks = set(marks)
        self._doubts: dict[str, tuple[int, str]] = {}

    @property
    def doubt(self) -> tuple[int, str] | None:
        """The line and text of the first such cell."""
        return min((doubt for mark, doubt in self._doubts.items() if mark not in self._marks), default=None)

    def row(self, cells: Sequence[str], line: int, units: Sequence[str]) -> list[float]:
        """As `read` on each, but a plain row takes far less time."""
        if "." in self._marks:
            try:
                return list(map(float, cells))
            except ValueError:
                pass
        return [self.read(cell, line, unit) for cell, unit in zip(cells, units, strict=True)]

    def read(self, cell: str, line: int = 0, unit: str = "") -> float:
        """NaN for a cell that holds no number. It may end with its column's `unit`, which is in lower case."""
        text = cell.lower().removesuffix(unit).strip().replace("\N{MINUS SIGN}", "-")
        if either := _EITHER.fullmatch(text):
            self._doubts.setdefault(either[1], (line, cell))
        else:
            if grouped := _GROUPED.fullmatch(text):
                text = text.replace(grouped[1], "")
            self._marks.update(mark for mark in ".," if mark in text)
        try:
            return float(text.replace(",", "."))
        except ValueError:
            return math.nan
