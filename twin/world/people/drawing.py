"""Compiled loops that draw one figure, and its shadow, into a view.

The painters take `maps`, the panorama's column and row behind each pixel, and `depth`, the layers of `panorama.Depth`.
"""

import math
from typing import TypeAlias

import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Box
from twin.world.compiling import compiled, compiled_exactly, compiled_within
from twin.world.panorama import Layers
from twin.world.projection import Maps, Singles

Window: TypeAlias = tuple[int, int, int, int]

GROUND_SLACK = 0.97  # The ground is tried at this share of its range, so that a model's own floor does not hide it.

_SHADOW_DEPTH, _CONTACT_DEPTH = 0.38, 0.22  # How much of the ground's light each takes away.
_PENUMBRA_M, _CONTACT_M = 0.14, 0.38


@compiled_within
def in_sight(maps: Maps, depth: Layers, at_x: int, at_y: int, range_m: float) -> tuple[float, float]:
    """The share of a pixel that no solid thing hides at this range, and the share that a fence's bars cover."""
    solid, fence, bars, metres = depth
    rows, columns = solid.shape
    column, row = maps[0][at_y, at_x] + maps[2], maps[1][at_y, at_x]
    left, top = math.floor(column), int(row)
    clear, barred = 0.0, 0.0
    for corner in range(4):
        x, y = left + (corner & 1), top + (corner >> 1)
        weight = (1 - abs(column - x)) * (1 - abs(row - y))
        x, y = (x if 0 <= x < columns else x % columns), min(y, rows - 1)
        if metres[solid[y, x]] > range_m:
            clear += weight
        if metres[fence[y, x]] < range_m:
            barred += weight * bars[y, x] / 255
    return clear, barred


@compiled_exactly
def bounds(ends: Floats, margins: Floats) -> Box:
    """The box round the x and y at both ends of every capsule, each with its own margin."""
    x1 = y1 = math.inf
    x2 = y2 = -math.inf
    for index in range(len(ends)):
        for end in range(2):
            x, y, margin = ends[index, end, 0], ends[index, end, 1], margins[index, end]
            x1, y1, x2, y2 = min(x1, x - margin), min(y1, y - margin), max(x2, x + margin), max(y2, y + margin)
    return x1, y1, x2, y2


@compiled
def trace_capsules(
    ends: Floats, radii_m: Floats, pixels: Floats, radii_px: Floats, window: Window, nearest: Singles
) -> None:
    """Keeps the nearest surface at each sample of a window: its range, its capsule, and its normal's right and down.

    The capsules' `ends` are offsets from the lens, and `pixels` are where they show.
    """
    samples = nearest.shape[0] / (window[3] - window[1])
    for index in range(len(ends)):
        x1, y1 = (pixels[index, 0, 0] - window[0]) * samples, (pixels[index, 0, 1] - window[1]) * samples
        x2, y2 = (pixels[index, 1, 0] - window[0]) * samples, (pixels[index, 1, 1] - window[1]) * samples
        radius1, radius2 = radii_px[index, 0] * samples, radii_px[index, 1] * samples
        range1_m = math.sqrt(ends[index, 0, 0] ** 2 + ends[index, 0, 1] ** 2 + ends[index, 0, 2] ** 2)
        range2_m = math.sqrt(ends[index, 1, 0] ** 2 + ends[index, 1, 1] ** 2 + ends[index, 1, 2] ** 2)
        step_x, step_y, sample_m = x2 - x1, y2 - y1, radii_m[index, 0] / radius1
        per_step, widest = 1 / (step_x * step_x + step_y * step_y + 1e-9), max(radius1, radius2)
        left, right = max(min(x1, x2) - widest, 0.0), min(max(x1, x2) + widest + 1, nearest.shape[1] + 0.0)
        lean = step_x / step_y if abs(step_y) > 1 else 0.0
        half_row = widest * math.sqrt(1 + lean * lean) + (0.0 if abs(step_y) > 1 else abs(step_x))
        for y in range(int(max(min(y1, y2) - widest, 0.0)), min(int(max(y1, y2) + widest) + 1, nearest.shape[0])):
            down, row = y + 0.5 - y1, nearest[y]
            middle = x1 + down * lean
            for x in range(int(max(middle - half_row, left)), int(min(middle + half_row + 1, right))):
                across, at = x + 0.5 - x1, np.uint64(x)
                share = min(max((across * step_x + down * step_y) * per_step, 0.0), 1.0)
                radius = radius1 + share * (radius2 - radius1)
                off_x, off_y = across - share * step_x, down - share * step_y
                bulge = radius * radius - off_x * off_x - off_y * off_y
                if bulge > 0:
                    range_m = range1_m + share * (range2_m - range1_m) - math.sqrt(bulge) * sample_m
                    if row[at, 0] == 0 or range_m < row[at, 0]:
                        row[at, 0], row[at, 1], row[at, 2], row[at, 3] = range_m, index, off_x / radius, off_y / radius


@compiled
def paint_figure(
    image: Image, window: Window, maps: Maps, depth: Layers, nearest: Singles, colours: Floats, light: Floats
) -> None:
    """Shades the samples of `trace_capsules` and blends them into a window of the image.

    The rows of `light` are the sky's colour, the sun's colour, the way to the sun in the view's axes, and the
    colour of a fence's bars.
    """
    left, top, right, bottom = window
    samples = nearest.shape[0] // (bottom - top)
    for y in range(top, bottom):
        for x in range(left, right):
            count = range_m = blue = green = red = 0.0
            for j in range((y - top) * samples, (y - top + 1) * samples):
                for i in range((x - left) * samples, (x - left + 1) * samples):
                    sample = nearest[np.uint64(j), np.uint64(i)]
                    if sample[0] > 0:
                        own, across, down = colours[np.uint64(sample[1])], sample[2], sample[3]
                        facing = math.sqrt(max(1 - across * across - down * down, 0.0))
                        sun = max(across * light[2, 0] + down * light[2, 1] - facing * light[2, 2], 0.0)
                        sky = 0.72 + 0.34 * facing - 0.16 * down
                        count, range_m = count + 1, range_m + sample[0]
                        blue += own[0] * (sky * light[0, 0] + sun * light[1, 0])
                        green += own[1] * (sky * light[0, 1] + sun * light[1, 1])
                        red += own[2] * (sky * light[0, 2] + sun * light[1, 2])
            if count:
                clear, barred = in_sight(maps, depth, x, y, range_m / count)
                cover, total = clear * count / (samples * samples), (blue, green, red)
                for c in range(3):
                    colour = min(total[c] / count, 255.0) * (1 - barred) + light[3, c] * barred
                    image[y, x, c] = image[y, x, c] * (1 - cover) + colour * cover + 0.5


@compiled
def paint_shadow(
    image: Image,
    window: Window,
    maps: Maps,
    depth: Layers,
    rays: Floats,
    feet: Floats,
    blots: Floats,
    sun: float,
    size: float,
    shade: Floats,
) -> None:
    """Darkens the ground in a window of the image.

    Pixel (x, y) looks along (x, y, 1) @ `rays`, and `feet` is the offset of the ground under the figure. Each blot
    is a capsule flat on the ground, as two rows of east, north and radius. A person's `size` is 1. `shade` is room
    for one row of the window. The camera does not roll, so a row of pixels is an even line on the ground.
    """
    left, top, _, bottom = window
    height_m, penumbra_m, contact_m = -feet[2], size * _PENUMBRA_M, size * _CONTACT_M
    pixel = math.sqrt(rays[0, 0] * rays[0, 0] + rays[0, 1] * rays[0, 1])
    for y in range(top, bottom):
        scale = height_m / max(-(y * rays[1, 2] + rays[2, 2]), 1e-9)
        east_m, east_step_m = (left * rays[0, 0] + y * rays[1, 0] + rays[2, 0]) * scale, rays[0, 0] * scale
        north_m, north_step_m = (left * rays[0, 1] + y * rays[1, 1] + rays[2, 1]) * scale, rays[0, 1] * scale
        for i in range(len(shade)):
            shade[i] = 0.0
        for b in range(len(blots)):
            x1, y1, edge_m = east_m - blots[b, 0, 0], north_m - blots[b, 0, 1], blots[b, 0, 2] + penumbra_m / 2
            step_x, step_y = blots[b, 1, 0] - blots[b, 0, 0], blots[b, 1, 1] - blots[b, 0, 1]
            start_m = (x1 * rays[0, 1] - y1 * rays[0, 0]) / pixel
            end_m = start_m - (step_x * rays[0, 1] - step_y * rays[0, 0]) / pixel
            if min(start_m, end_m) > edge_m or max(start_m, end_m) < -edge_m:  # wholly to one side of the row
                continue
            per_step = 1 / (step_x * step_x + step_y * step_y + 1e-9)
            for i in range(len(shade)):
                east, north = x1 + np.int32(i) * east_step_m, y1 + np.int32(i) * north_step_m
                share = min(max((east * step_x + north * step_y) * per_step, 0.0), 1.0)
                off_x, off_y = east - share * step_x, north - share * step_y
                shade[i] = max(shade[i], edge_m - math.sqrt(off_x * off_x + off_y * off_y))
        for i in range(len(shade)):
            x, east, north = left + i, east_m + i * east_step_m, north_m + i * north_step_m
            away_m2 = (east - feet[0]) * (east - feet[0]) + (north - feet[1]) * (north - feet[1])
            if shade[i] > 0 or away_m2 < contact_m * contact_m:
                contact = max(1 - math.sqrt(away_m2) / contact_m, 0.0)
                dark = min(shade[i] / penumbra_m, 1.0) * _SHADOW_DEPTH * sun + contact * _CONTACT_DEPTH
                range_m = math.sqrt(east * east + north * north + height_m * height_m)
                clear, barred = in_sight(maps, depth, x, y, GROUND_SLACK * range_m)
                for c in range(3):
                    image[y, x, c] = image[y, x, c] * (1 - dark * clear * (1 - barred)) + 0.5
