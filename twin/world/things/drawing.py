"""Puts an object into a view, as a sprite that faces the lens."""

import math
from typing import NamedTuple

import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Box, Pose, View
from twin.world.compiling import compiled
from twin.world.daylight import LIGHT
from twin.world.figures import darken_ground, pixel_rays, window_on
from twin.world.light.shine import Shine
from twin.world.panorama import Layers, Panorama
from twin.world.people.drawing import GROUND_SLACK, Window, in_sight
from twin.world.projection import Maps, Singles
from twin.world.things.props import Prop
from twin.world.things.sprite import Sprite

_NEAREST_M = 0.05
_SUN_ON_PHOTOGRAPHS = 0.7  # The cosine of the sun that a photograph is taken to hold already.
_PROBE_PX = 16  # The side of the sprite on which visibility is tried.
_MOST_BLUR_STEPS = 16


class Card(NamedTuple):
    """A sprite in its place. `corner` is its top left as an offset from the lens, and `sides` lead right and down."""

    prop: Prop
    sprite: Sprite
    corner: Floats
    sides: Floats
    feet: Floats
    box: Box

    @property
    def middle(self) -> Floats:
        middle: Floats = self.corner + self.sides.sum(axis=0) / 2
        return middle


def placed(prop: Prop, time_s: float, mount: Floats, view: View) -> Card | None:
    """Nothing, unless the object or its shadow may reach into the view."""
    feet = prop.place(time_s) - mount
    east, north, up = feet.tolist()
    range_m = max(math.hypot(east, north, up), 1e-9)
    off_axis_rad = math.acos(min(max(float(feet @ view.axes[2]) / range_m, -1), 1))
    half_diagonal_rad = math.atan(math.hypot(view.width, view.height) / 2 / view.focal_px)
    if off_axis_rad > half_diagonal_rad + math.asin(min(2 * prop.size_m / range_m, 1)):
        return None
    seen = Pose(math.degrees(math.atan2(east, north)), math.degrees(math.asin(up / range_m)))
    sprite, axes = prop.sprite(time_s, seen), View(1, 1, pose=seen).axes[:2] * prop.size_m
    left, top, right, bottom = sprite.edges
    sides = axes * [[right - left], [top - bottom]]
    corner = feet + ((left, -top) @ axes if prop.thing.bearing_deg is None else -sides.sum(axis=0) / 2)
    pixels, depths_m = view.project(corner + sprite.outline @ sides)
    if depths_m.min() <= _NEAREST_M:
        return None
    (x1, y1), (x2, y2) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
    return Card(prop, sprite, corner, sides, feet, (x1, y1, x2, y2))


def draw_card_shadow(image: Image, view: View, panorama: Panorama, card: Card, shine: Shine) -> None:
    """A soft blot that leads away from the light."""
    width_m, height_m = np.linalg.norm(card.sides, axis=1).tolist()
    radius_m = 0.3 * min(width_m, height_m)
    blots = np.array([[card.feet, card.feet - 0.6 * height_m * shine.slope]])
    blots[..., 2] = radius_m
    darken_ground(image, view, panorama, card.feet, blots, shine.shadow, scale=width_m)


def draw_card(image: Image, view: View, panorama: Panorama, card: Card, shine: Shine, moved: Floats) -> None:
    """`moved` is how far it went while the shutter was open."""
    (start, end), _ = view.project([card.middle - moved / 2, card.middle + moved / 2])
    count = min(math.ceil(math.dist(start, end) + 1e-9), _MOST_BLUR_STEPS)
    shifts = ((np.arange(count) + 0.5) / count - 0.5)[:, None] * (end - start)
    x1, y1, x2, y2 = card.box
    colour, form = card.sprite.layers(max(x2 - x1, y2 - y1))
    reach_px = float(np.abs(shifts).max()) + 1 + (x2 - x1) / colour.shape[1]
    if not (window := window_on(view, (x1 - reach_px, y1 - reach_px, x2 + reach_px, y2 + reach_px))):
        return
    texel = card.sides / [[colour.shape[1]], [colour.shape[0]]]
    to_texels = pixel_rays(view) @ np.linalg.inv([*texel, card.corner + texel.sum(axis=0) / 2])
    range_m = float(np.linalg.norm(card.middle))
    fill, key = shine.fill, shine.key
    if card.sprite.is_photograph:
        by_day = LIGHT[0] + _SUN_ON_PHOTOGRAPHS * LIGHT[1]
        fill = (fill + _SUN_ON_PHOTOGRAPHS * key) / (by_day.mean() if shine.grey else by_day)
    axes = np.array([*card.sides, np.cross(*card.sides)])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    towards = axes @ shine.towards
    halfway = towards - (0, 0, 1)
    glint = key * card.sprite.gloss * 255
    light = np.array([fill, key, towards, shine.bars, halfway / (np.linalg.norm(halfway) + 1e-9), glint, axes[:, 2]])
    (maps, depth), lengths_m = panorama.behind(view), (range_m, card.prop.size_m)
    _paint(image, window, maps, depth, (colour, form), to_texels, shifts, lengths_m, light, shine.grey, np.empty(8))


def visible_share(view: View, panorama: Panorama, card: Card) -> float:
    """How much of an object is in the picture and behind nothing solid."""
    colour, form = card.sprite.layers(_PROBE_PX)
    cover = colour[..., 3]
    shares = (np.indices(cover.shape)[::-1].transpose(1, 2, 0) + 0.5) / cover.shape[::-1]
    points = card.corner + shares @ card.sides
    pixels, _ = view.project(points)
    in_picture = ((pixels >= 0) & (pixels < (view.width, view.height))).all(axis=-1)
    nearer = form[..., 3:] / (cover[..., None] + 1e-6) * card.prop.size_m / np.linalg.norm(card.middle)
    return float(
        (cover * in_picture * panorama.shows(GROUND_SLACK * (1 - nearer) * points)).sum() / (cover.sum() + 1e-9)
    )


@compiled
def _paint(
    image: Image,
    window: Window,
    maps: Maps,
    depth: Layers,
    layers: tuple[Singles, Singles],
    to_texels: Floats,
    shifts: Floats,
    lengths_m: tuple[float, float],
    light: Floats,
    grey: bool,
    total: Floats,
) -> None:
    """Samples the sprite once for each shift, lights it, and blends it into a window of the image.

    `lengths_m` are the object's range and size. The rows of `light` are the sky's colour, the sun's colour, the way
    to the sun, the colour of a fence's bars, the normal that mirrors the sun, the colour of its glint, and the way
    up. Directions are in the sprite's axes. `total` is room for the sums of both layers' channels.
    """
    colour, form = layers
    for y in range(window[1], window[3]):
        for x in range(window[0], window[2]):
            for c in range(8):
                total[c] = 0.0
            for step in range(len(shifts)):
                across, down = x + shifts[step, 0], y + shifts[step, 1]
                scale = 1 / (across * to_texels[0, 2] + down * to_texels[1, 2] + to_texels[2, 2])
                u = (across * to_texels[0, 0] + down * to_texels[1, 0] + to_texels[2, 0]) * scale
                v = (across * to_texels[0, 1] + down * to_texels[1, 1] + to_texels[2, 1]) * scale
                for corner in range(4):
                    i, j = math.floor(u) + (corner & 1), math.floor(v) + (corner >> 1)
                    if 0 <= i < colour.shape[1] and 0 <= j < colour.shape[0]:
                        weight = (1 - abs(u - i)) * (1 - abs(v - j))
                        for c in range(4):
                            total[c] += weight * colour[j, i, c]
                            total[4 + c] += weight * form[j, i, c]
            if total[3] < 1e-3:
                continue
            share = 1 / total[3]
            right, under, ahead = total[4] * share, total[5] * share, total[6] * share
            range_m = GROUND_SLACK * (lengths_m[0] - total[7] * share * lengths_m[1])
            clear, barred = in_sight(maps, depth, x, y, range_m)
            cover = clear * total[3] / len(shifts)
            sun = max(right * light[2, 0] + under * light[2, 1] + ahead * light[2, 2], 0.0)
            glint = max(right * light[4, 0] + under * light[4, 1] + ahead * light[4, 2], 0.0) ** 24
            up = right * light[6, 0] + under * light[6, 1] + ahead * light[6, 2]
            for c in range(3):
                own = ((total[0] + total[1] + total[2]) / 3 if grey else total[c]) * share
                lit = min(own * ((1 + 0.25 * up) * light[0, c] + sun * light[1, c]) + glint * light[5, c], 255.0)
                image[y, x, c] = int(image[y, x, c] * (1 - cover) + (lit + (light[3, c] - lit) * barred) * cover + 0.5)
