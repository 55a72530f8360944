"""Buildings, walls and the posts of fences. Sizes and colours are chosen by eye."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from actors.arrays import Floats
from twin.scenario.site import Building, Lamp
from twin.scenario.spans import Span
from twin.world.layout import turning
from twin.world.scenery.shapes import blocks, fan
from twin.world.scenery.surfaces import Surfaces, covered

_Finish: TypeAlias = tuple[str, tuple[int, int, int]]
_Piece: TypeAlias = tuple[Floats, _Finish]

# Walls, roof and door. Buildings take these in turn.
_STYLES: tuple[tuple[_Finish, _Finish, _Finish], ...] = (
    (("brick", (255, 255, 255)), ("tiles", (104, 98, 96)), ("plain", (72, 84, 44))),
    (("plaster", (200, 226, 240)), ("tiles", (76, 100, 168)), ("plain", (50, 72, 108))),
    (("cladding", (164, 158, 140)), ("cladding", (150, 148, 146)), ("cladding", (214, 214, 212))),
)
_TRIM: _Finish = ("plain", (226, 230, 232))
_GLASS: _Finish = ("plaster", (98, 80, 62))
_CONCRETE: _Finish = ("plaster", (140, 146, 150))
_STOREY_M, _BAY_M, _EAVES_M = 2.9, 2.6, 0.3
_MOST_BAYS, _MOST_STOREYS = 40, 15
_POSTS_APART_M, _WALL_THICKNESS_M = 2.5, 0.22


def building(plan: Building, index: int) -> Iterator[Surfaces]:
    """A gabled house whose ridge runs along its longer side, at the height that the plan gives."""
    length_m, width_m, height_m = plan.size
    heading_rad = math.radians(plan.heading_deg)
    if width_m > length_m:
        length_m, width_m, heading_rad = width_m, length_m, heading_rad + math.pi / 2
    wall, roof, door = _STYLES[index % len(_STYLES)]
    eaves_m = height_m - min(0.22 * width_m, 0.28 * height_m)
    pieces = [
        (blocks((0, 0, eaves_m / 2), (length_m, width_m, eaves_m)), wall),
        (blocks((0, 0, 0), (length_m + 0.06, width_m + 0.06, min(0.6, eaves_m))), _CONCRETE),
        *_roof(length_m / 2, width_m / 2, eaves_m, height_m, wall, roof),
    ]
    for side in range(4):
        across_m, out_m = (width_m, length_m / 2) if side % 2 else (length_m, width_m / 2)
        for corners, finish in _openings(across_m, eaves_m, None if side % 2 else door):
            pieces.append((np.add(corners, (0, out_m, 0)) @ turning(side * math.pi / 2), finish))
    for finish in dict.fromkeys(finish for _, finish in pieces):
        corners = np.concatenate([corners for corners, own in pieces if own == finish])
        yield covered(corners @ turning(heading_rad) + (*plan.at, 0), *finish)


def _roof(x: float, y: float, eaves_m: float, ridge_m: float, wall: _Finish, roof: _Finish) -> Iterator[_Piece]:
    """Over walls that reach `x` and `y` from the centre."""
    overhang_m = min(_EAVES_M, y / 4)
    far_x, far_y, low_m = x + overhang_m, y + overhang_m, eaves_m - overhang_m * (ridge_m - eaves_m) / y
    slope = np.array([(-far_x, 0, ridge_m), (-far_x, far_y, low_m), (far_x, far_y, low_m), (far_x, 0, ridge_m)])
    board = np.array([0, 0, overhang_m / 2])
    for turn in (turning(0), turning(math.pi)):
        yield fan([(x, -y, eaves_m), (x, y, eaves_m), (x, 0, ridge_m)]) @ turn, wall
        yield fan(slope) @ turn, roof
        for start, end in pairwise(slope):
            yield fan([start, end, end - board, start - board]) @ turn, _TRIM


def _openings(across_m: float, eaves_m: float, door: _Finish | None) -> Iterator[_Piece]:
    """The windows and door of a wall that lies along x and faces y."""
    bays = min(int(across_m / _BAY_M), _MOST_BAYS)
    if not bays or eaves_m < 2.2:
        return
    storeys = min(max(int(eaves_m / _STOREY_M), 1), _MOST_STOREYS)
    windows = [
        (((bay + 0.5) / bays - 0.5) * across_m, 0, storey * eaves_m / storeys + 1.55)
        for storey in range(storeys)
        for bay in range(bays)
    ]
    if door:
        x, _, _ = windows.pop(bays // 2)
        yield blocks((x, 0, 1.06), (1.2, 0.08, 2.12)), _TRIM
        yield blocks((x, 0, 1.03), (1.02, 0.1, 2.02)), door
        yield blocks((x, 0.2, 0.04), (1.5, 0.6, 0.12)), _CONCRETE
    if windows:
        yield blocks(windows, (1.24, 0.06, 1.2)), _TRIM
        yield blocks(np.add(windows, (0, 0, -0.63)), (1.4, 0.22, 0.07)), _CONCRETE
        for pane_m in (-0.29, 0.29):
            yield blocks(np.add(windows, (pane_m, 0, 0)), (0.52, 0.08, 1.06)), _GLASS


def barrier(span: Span) -> Iterator[Surfaces]:
    """A wall, or the posts of a fence. The bars between posts are finer than a texel: see `baking.bars`."""
    length_m, top_m = math.dist(span.start, span.end), span.height_m
    turn, start = turning(math.atan2(*np.subtract(span.end, span.start))), (*span.start, 0)
    pieces: list[_Piece]
    if span.solid:
        pieces = [
            (
                blocks((0, length_m / 2, top_m / 2 - 0.03), (_WALL_THICKNESS_M, length_m, top_m)),
                ("blockwork", (255,) * 3),
            ),
            (blocks((0, length_m / 2, top_m - 0.03), (_WALL_THICKNESS_M + 0.08, length_m + 0.08, 0.06)), _CONCRETE),
        ]
    else:
        stations_m = np.linspace(0, length_m, math.ceil(length_m / _POSTS_APART_M) + 1)
        posts = blocks([(0, along_m, top_m / 2) for along_m in stations_m], (0.06, 0.06, top_m + 0.08))
        pieces = [(posts, ("plain", (68, 76, 58)))]
    for corners, finish in pieces:
        yield covered(corners @ turn + start, *finish)


def lamp_post(lamp: Lamp) -> Surfaces:
    post, hood = (*lamp.at, lamp.height_m / 2), (*lamp.at, lamp.height_m + 0.08)
    parts = blocks(post, (0.09, 0.09, lamp.height_m)), blocks(hood, (0.4, 0.4, 0.12))
    return covered(np.concatenate(parts), "plain", (120, 122, 120))
