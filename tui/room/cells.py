"""A grid of characters to draw on. Whatever is written there is text: nothing in it is markup or an escape sequence."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len, get_character_cell_size
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from twin.wording import harmless

TRUE = 1 << 24
"""A colour is -1 for the terminal's own, a number from its palette, or this plus 0xRRGGBB."""
BOLD, DIM, REVERSE = 1, 2, 4

_BRAILLE = np.array([chr(0x2800 + dots) for dots in range(256)])
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_FARTHEST_DOTS = 1 << 20


class Ink(NamedTuple):
    colour: int = -1
    marks: int = 0

    def marked(self, marks: int) -> "Ink":
        return Ink(self.colour, self.marks & ~DIM | marks)


PLAIN, STRONG, FAINT = Ink(), Ink(-1, BOLD), Ink(-1, DIM)
RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = map(Ink, range(1, 7))
BRIGHT_RED, BRIGHT_GREEN, BRIGHT_YELLOW, _, _, BRIGHT_CYAN = map(Ink, range(9, 15))

Phrase: TypeAlias = str | tuple[str, Ink]


def width_of(phrases: Iterable[Phrase]) -> int:
    return sum(cell_len(each if isinstance(each, str) else each[0]) for each in phrases)


class Cells:
    """`looks` holds each cell's colour, background and marks. What falls outside is left out."""

    def __init__(self, width: int, height: int) -> None:
        self.glyphs = np.full((max(height, 0), max(width, 0)), " ", "U4")
        self.looks = np.full((*self.glyphs.shape, 3), (-1, -1, 0), np.int32)

    @property
    def width(self) -> int:
        return int(self.glyphs.shape[1])

    @property
    def height(self) -> int:
        return int(self.glyphs.shape[0])

    def part(self, x: int, y: int, width: int | None = None, height: int | None = None) -> "Cells":
        """It shares these cells."""
        part, where = Cells(0, 0), np.s_[y : height and y + max(height, 0), x : width and x + max(width, 0)]
        part.glyphs, part.looks = self.glyphs[where], self.looks[where]
        return part

    def write(self, x: int, y: int, *phrases: Phrase) -> int:
        """Over any picture's colours. What is too long ends in a mark. Returns where it ended."""
        if not 0 <= y < self.height:
            return x
        row, width = self.glyphs[y], self.width
        for text, ink in ((each, PLAIN) if isinstance(each, str) else each for each in phrases):
            glyphs = _glyphs(text)
            start, end = max(x, 0), min(x + len(glyphs), width)
            if start < end:
                row[start:end] = glyphs[start - x : end - x]
                self.looks[y, start:end, ::2] = ink
            if (x := x + len(glyphs)) > width > 0 and start <= width and len(glyphs) > 1:
                row[width - 1] = "…"
                break
        return x

    def write_right(self, y: int, *phrases: Phrase) -> int:
        """Returns where it began."""
        self.write(x := self.width - width_of(phrases), y, *phrases)
        return x

    def label(self, x: int, y: int, text: str, ink: Ink) -> None:
        """On the terminal's own background, and slid inside."""
        x, y = max(min(x, self.width - cell_len(text)), 0), max(min(y, self.height - 1), 0)
        self.looks[y : y + 1, x : self.write(x, y, (text, ink)), 1] = -1

    def stroke(self, segments: ArrayLike, ink: Ink, dotted: bool = False) -> None:
        """Lines in braille, over others. Each segment is two points, in cells."""
        ends = np.reshape(segments, (-1, 2, 2)) * (2, 4)
        ends = ends[(np.abs(ends) < _FARTHEST_DOTS).all(axis=(1, 2))]
        if not (len(ends) and self.glyphs.size):
            return
        dots = np.zeros((self.height * 4, self.width * 2), np.uint8)
        cv2.polylines(dots, list(np.floor(ends).astype(np.int32)), False, (1,))
        if dotted:
            dots[1::2, ::2] = dots[::2, 1::2] = 0
        bits = np.einsum("yaxb,ab->yx", dots.reshape(self.height, 4, self.width, 2), _DOT_BITS)
        drawn = bits > 0
        self.glyphs[drawn] = _BRAILLE[bits[drawn]]
        self.looks[drawn, 0], self.looks[drawn, 2] = ink

    def strip(self, y: int, coloured: bool) -> Strip:
        glyphs, looks = self.glyphs[y], self.looks[y].copy()
        # A space shows only its background, so it joins the run before it if it can.
        blank = (glyphs == " ") & (looks[:, 2] & REVERSE == 0)
        looks[blank, ::2] = PLAIN
        before = looks[np.maximum.accumulate(np.arange(self.width) * ~blank)]
        joins = blank & (before[:, 1] == looks[:, 1]) & (before[:, 2] & REVERSE == 0)
        looks[joins] = before[joins]
        if not coloured:
            looks[:, :2] = -1
        starts = [0, *(np.flatnonzero((looks[1:] != looks[:-1]).any(axis=1)) + 1).tolist()]
        texts = _whole(glyphs.tolist())
        runs = zip(starts, [*starts[1:], None], looks[starts].tolist(), strict=True)
        return Strip([Segment("".join(texts[start:end]), _style(*look)) for start, end, look in runs], self.width)


def lines_of(outlines: Iterable[Sequence[Sequence[float]]]) -> np.ndarray:
    """The segments of several lines."""
    pairs = [np.stack([line[:-1], line[1:]], axis=1) for line in map(np.asarray, outlines)]
    return np.concatenate(pairs).astype(float) if pairs else np.zeros((0, 2, 2))


@lru_cache(maxsize=1024)
def _glyphs(text: str) -> list[str]:
    """One for each cell. The second half of a wide character is empty."""
    glyphs: list[str] = []
    for letter in harmless(text).replace("\n", " ").replace("\t", " "):
        if size := get_character_cell_size(letter):
            glyphs += [letter, ""][:size]
        elif glyphs and letter not in "\u200d\ufe0f":  # these would change the width
            glyphs[-1 if glyphs[-1] else -2] += letter
    return glyphs


def _whole(glyphs: list[str]) -> list[str]:
    """With a space for what is left of a wide character that was half overwritten."""
    if "" not in glyphs and cell_len("".join(glyphs)) == len(glyphs):
        return glyphs
    wide = [cell_len(glyph) == 2 and glyphs[x + 1 : x + 2] == [""] for x, glyph in enumerate(glyphs)]
    return [glyph if wide[x] or (x and wide[x - 1]) or cell_len(glyph) == 1 else " " for x, glyph in enumerate(glyphs)]


@lru_cache(maxsize=1 << 14)
def _style(colour: int, background: int, marks: int) -> Style:
    style = Style.from_color(_colour(colour), _colour(background))
    bold, dim, reverse = (marks & mark > 0 or None for mark in (BOLD, DIM, REVERSE))
    return style + Style(bold=bold, dim=dim, reverse=reverse) if marks else style


@lru_cache(maxsize=1 << 13)
def _colour(number: int) -> Color | None:
    if number < TRUE:
        return None if number < 0 else Color.from_ansi(number)
    return Color.from_rgb(number >> 16 & 255, number >> 8 & 255, number & 255)
