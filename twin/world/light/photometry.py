"""Compiled loops that say how bright a surface looks in a given light.

An exposure of 1 gives a gain of 1, which leaves a surface as it looks by day. Places are offsets from the lens, and
`rows` are those of `beams.sources`. The bake holds no normals, so whatever is not ground is taken to face the lens.
"""

import math
from typing import TypeAlias

import numpy as np

from actors.arrays import Floats, Image
from twin.world.compiling import compiled, compiled_within
from twin.world.daylight import LIGHT, TO_SUN
from twin.world.panorama import BARS_BGR, Layers, Panorama

Triple: TypeAlias = tuple[float, float, float]
Falling: TypeAlias = tuple[Floats, float, Floats]
"""The last three arguments of `gains`."""

ROUGH, ROUND = 0.12, 0.45
"""The share of a grazing light that is caught: by ground or a wall, and by a body."""
FAR_M = 5000.0
GROUND_M = 0.08  # Whatever is lower than this faces up.

_BRIGHTEST = 1.5  # The camera's tone curve levels off at this gain.
_INFRARED = 0.2  # Gives a gain of 0.4 to someone at the end of the infrared's range.
_GROUND_SUN, _WALL_SUN = float(TO_SUN[2]), 0.45  # The cosine of the sun on each, as baked. A wall's is a mean.
_BARS_IN_INFRARED = 140.0
_GROUND_IN_INFRARED = 0.65  # Assumed: soil and stone send back less of it than cloth does.


@compiled_within
def _tone(exposure: float) -> float:
    return _BRIGHTEST * math.sqrt(exposure / (exposure + _BRIGHTEST * _BRIGHTEST - 1))


@compiled_within
def _gain(at: Triple, is_ground: bool, wrap: float, ambient: Floats, infrared_m: float, rows: Floats) -> Triple:
    x, y, z = at
    out_m, squared_m2 = math.sqrt(x * x + y * y) + 1e-6, x * x + y * y + z * z + 1e-6
    east, north, up = (0.0, 0.0, 1.0) if is_ground else (-x / out_m, -y / out_m, 0.0)
    own = 0.0
    if infrared_m > 0:
        # The inverse square, and past the range a steeper fall, as what is left sinks below the camera's black level.
        reach = squared_m2 / (infrared_m * infrared_m)
        facing = -(east * x + north * y + up * z) / math.sqrt(squared_m2)
        own = _INFRARED * (wrap + (1 - wrap) * facing) / (reach * (1 + reach * reach * reach))
    blue, green, red = ambient[0] + own, ambient[1] + own, ambient[2] + own
    for i in range(len(rows)):
        to_x, to_y, to_z = rows[i, 0] - x, rows[i, 1] - y, rows[i, 2] - z
        nearness = 1 / math.sqrt(to_x * to_x + to_y * to_y + to_z * to_z + 0.01)
        facing = max(wrap + (1 - wrap) * (east * to_x + north * to_y + up * to_z) * nearness, 0.0)
        off_axis = 1 + rows[i, 6] * (1 + (rows[i, 3] * to_x + rows[i, 4] * to_y + rows[i, 5] * to_z) * nearness)
        share = facing * (nearness / off_axis) ** 2
        blue, green, red = blue + share * rows[i, 7], green + share * rows[i, 8], red + share * rows[i, 9]
    return _tone(blue), _tone(green), _tone(red)


def gains(places: Floats, ground_m: float, wrap: float, ambient: Floats, infrared_m: float, rows: Floats) -> Floats:
    """Blue, green and red for each place. Those below the height `ground_m` are ground."""
    found = np.empty((len(places), 3))
    _gains(places, ground_m, wrap, (ambient, infrared_m, rows), found)
    return found


@compiled
def _gains(places: Floats, ground_m: float, wrap: float, light: Falling, found: Floats) -> None:
    ambient, infrared_m, rows = light
    for i in range(len(places)):
        at = places[i, 0], places[i, 1], places[i, 2]
        found[i, 0], found[i, 1], found[i, 2] = _gain(at, at[2] < ground_m, wrap, ambient, infrared_m, rows)


def relight(
    day: Panorama, tile: tuple[int, ...], height_m: float, sunshine: float, grey: bool, light: Falling, lit: Image
) -> None:
    """Fills a tile of `lit`, given as left, top, right and bottom, from the panorama `day`."""
    bearings_rad = (np.arange(tile[0], tile[2]) + 0.5) * math.pi / len(day.colour) - math.pi
    # What undoes the baked sun, for walls and for ground, by how much of it reached the texel.
    direct = LIGHT[1] * np.array([_WALL_SUN, _GROUND_SUN])[:, None, None]
    unsunned = sunshine + (1 - sunshine) * (LIGHT[0] + direct) / (LIGHT[0] + direct * np.arange(256)[:, None] / 255)
    ways = np.sin(bearings_rad), np.cos(bearings_rad)
    _relight(day.colour, day.depth.layers(), tile, ways, height_m, unsunned, grey, light, lit)


@compiled
def _relight(
    day: Image,
    depth: Layers,
    tile: tuple[int, ...],
    ways: tuple[Floats, Floats],
    height_m: float,
    unsunned: Floats,
    grey: bool,
    light: Falling,
    lit: Image,
) -> None:
    solid, fence, bars, metres = depth
    ambient, infrared_m, rows = light
    easts, norths = ways
    texel_rad = math.pi / day.shape[0]
    for row in range(tile[1], tile[3]):
        out, up = math.sin((row + 0.5) * texel_rad), math.cos((row + 0.5) * texel_rad)
        floor_m = min(-height_m / up, FAR_M) if up < 0 else FAR_M
        for column in range(tile[0], tile[2]):
            east, north = out * easts[column - tile[0]], out * norths[column - tile[0]]
            range_m = min(metres[solid[row, column]], floor_m)
            is_ground = range_m * up + height_m < GROUND_M
            gain = _gain((east * range_m, north * range_m, up * range_m), is_ground, ROUGH, ambient, infrared_m, rows)
            cover, bar_gain = bars[row, column] / 255, gain
            if cover:
                range_m = metres[fence[row, column]]
                at = east * range_m, north * range_m, up * range_m
                bar_gain = _gain(at, False, ROUND, ambient, infrared_m, rows)
            kind, sun = int(is_ground), day[row, column, 3]
            blue = max(day[row, column, 0] - cover * BARS_BGR[0], 0.0) * unsunned[kind, sun, 0]
            green = max(day[row, column, 1] - cover * BARS_BGR[1], 0.0) * unsunned[kind, sun, 1]
            red = max(day[row, column, 2] - cover * BARS_BGR[2], 0.0) * unsunned[kind, sun, 2]
            bar = BARS_BGR
            if grey:  # Leaves and grass are pale in infrared.
                level = 0.1 * blue + 0.4 * green + 0.5 * red + 1.8 * max(green - (blue + red) / 2, 0.0)
                blue = green = red = level * (_GROUND_IN_INFRARED if is_ground else 1.0)
                bar = _BARS_IN_INFRARED, _BARS_IN_INFRARED, _BARS_IN_INFRARED
            lit[row, column, 0] = int(min(blue * gain[0] + cover * bar[0] * bar_gain[0] + 0.5, 255.0))
            lit[row, column, 1] = int(min(green * gain[1] + cover * bar[1] * bar_gain[1] + 0.5, 255.0))
            lit[row, column, 2] = int(min(red * gain[2] + cover * bar[2] * bar_gain[2] + 0.5, 255.0))


def in_infrared(colours: Floats) -> Floats:
    """Dyes let infrared through, so all cloth is pale and grey in it."""
    return np.repeat(125 + 0.5 * colours.mean(axis=-1, keepdims=True), 3, axis=-1)


def bars_colour(grey: bool) -> Triple:
    return (_BARS_IN_INFRARED,) * 3 if grey else BARS_BGR
