"""What stands in for a picture: who is in it, and all that makes each of them easy or hard to find."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats
from actors.geometry import Box, Point3, View, shared_area
from twin.world import TrueBox

CUES = (
    *("log_height", "smallness", "log_scale"),
    *("visible", "cut_side", "cut_top", "cut_bottom", "behind", "before", "neighbour_right", "neighbour_down"),
    *("log_lit", "grey", "log_noise", "blur", "width", "climbing"),
)
"""The first three are of the network's input, and so depend on how much the picture is resized for it."""


class Sitter(NamedTuple):
    """One person in a sketch. `cues` are all of `CUES` but the first three."""

    figure: int
    box: Box
    feet: Point3
    cues: tuple[float, ...]

    @property
    def height_px(self) -> float:
        return self.box[3] - self.box[1]


@dataclass(frozen=True, slots=True)
class Sketch:
    """Has a picture's `shape`, and is cut like one, so that the real jobs can pass it to a stand-in network."""

    view: View
    taken_s: float
    grey: bool
    people: tuple[Sitter, ...]
    shape: tuple[int, int, int]
    corner: tuple[int, int] = (0, 0)

    def __getitem__(self, window: tuple[slice, slice]) -> "Sketch":
        rows, columns = (range(size)[part] for size, part in zip(self.shape, window, strict=False))
        corner = self.corner[0] + columns.start, self.corner[1] + rows.start
        return replace(self, shape=(len(rows), len(columns), 3), corner=corner)

    @property
    def window(self) -> Box:
        """The part of the whole picture that it holds."""
        left, top = self.corner
        return left, top, left + self.shape[1], top + self.shape[0]


def sketch(
    view: View,
    taken_s: float,
    truth: Sequence[TrueBox],
    feet: Mapping[int, Point3],
    *,
    noise: float,
    smear_px: float,
    grey: bool,
) -> Sketch:
    shown = [person for person in truth if person.visible]
    people = []
    for person in shown:
        x1, y1, x2, y2 = person.box
        width, height = x2 - x1, y2 - y1
        cut = max(-x1, x2 - view.width, 0) / width, max(-y1, 0) / height, max(y2 - view.height, 0) / height
        light = math.log(max(person.lit, 0.01)), grey, math.log1p(noise), math.sqrt(min(smear_px / height, 2))
        cues = person.visible, *cut, *_crowding(person, shown), *light, width / height, feet[person.figure][2] > 0.2
        people.append(Sitter(person.figure, person.box, feet[person.figure], cues))
    return Sketch(view, taken_s, grey, tuple(people), (view.height, view.width, 3))


def cues_of(people: Sequence[Sitter], scale: float) -> Floats:
    """A row of `CUES` for each, in a picture that is resized by `scale`."""
    heights_px = (min(max(person.height_px * scale, 3), 400) for person in people)
    rows = [(math.log(px), 16 / px, math.log(scale), *each.cues) for px, each in zip(heights_px, people, strict=True)]
    return np.array(rows).reshape(len(people), len(CUES))


def share_inside(box: Box, other: Box) -> float:
    return shared / ((box[2] - box[0]) * (box[3] - box[1])) if (shared := shared_area(box, other)) else 0.0


def shift_px(before: Box, after: Box) -> float:
    return max(abs(a - b) for a, b in zip(before, after, strict=True))


def _crowding(person: TrueBox, everyone: Sequence[TrueBox]) -> tuple[float, float, float, float]:
    """How much of the box nearer people cover, how much farther ones do, and where the most of that lies."""
    x1, y1, x2, y2 = person.box
    clear, most, right, down = [1.0, 1.0], 0.0, 0.0, 0.0
    for other in everyone:
        if other is not person and (share := share_inside(person.box, other.box)):
            left, top, far, bottom = other.box
            clear[bottom < y2] *= 1 - share
            if share > most:
                most, right, down = share, (left + far - x1 - x2) / (x2 - x1), (top + bottom - y1 - y2) / (y2 - y1)
    return 1 - clear[0], 1 - clear[1], most * math.tanh(right), most * math.tanh(down)
