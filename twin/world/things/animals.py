"""The built-in animals. Shapes and colours are by eye. Each is modelled facing east, and turned to face south."""

import numpy as np

from actors.arrays import Floats
from twin.streams import stream
from twin.world.scenery.surfaces import Surfaces
from twin.world.things.modelling import lump, tube, turned, where
from twin.world.things.solid import Solid

_BLACK = (22, 20, 20)


def bird() -> Solid:
    """A white stork."""
    white, red = (236, 240, 240), (44, 70, 214)

    def wing(points: Floats) -> Floats:
        return where((points[..., 2] + 0.55 * points[..., 0] - 50 + np.sin(points[..., 0] * 1.5)) / 2, white, _BLACK)

    body = [
        (-29, 0, 46, 0.5),
        (-18, 0, 52, 7),
        (-4, 0, 59, 11.5),
        (9, 0, 65, 9),
        (15, 0, 74, 4.6),
        (14, 0, 85, 3),
        (16, 0, 94, 3.3),
    ]
    parts = [tube(body, white, count=80), lump((18, 0, 95), (4.8, 3.2, 3.6), white)]
    parts += [tube([(21, 0, 94.5, 2), (29, 0, 91, 1.3), (39, 0, 86, 0.1)], red)]
    for side in (-1, 1):
        feathers = [(-35, side * 2, 42, 0.3), (-20, side * 6, 50, 7), (-5, side * 8, 58, 9.5), (7, side * 6, 64, 2)]
        leg = [
            (-5, side * 3, 50, 1.8),
            (-6, side * 3, 40, 0.9),
            (-7 + side * 3, side * 3, 27, 1.2),
            (-4 + side * 7, side * 3, 1, 0.8),
        ]
        parts += [tube(feathers, wing, depth=0.5), tube([*leg, (2 + side * 7, side * 3, 0, 0.4)], red, sides=8)]
        parts += [lump((19.5, side * 2.9, 96), 0.75, _BLACK, count=6)]
    return _facing_south(parts)


def dog() -> Solid:
    """A Dalmatian."""
    rng = stream(0, "dalmatian")
    spots, radii = rng.uniform((-55, 0), (50, 80), (330, 2)), rng.uniform(0.7, 2, 330)

    def coat(points: Floats) -> Floats:
        outside = np.full(points.shape[:2], np.inf)
        for (x, z), radius in zip(spots, radii, strict=True):
            np.minimum(outside, np.sqrt((points[..., 0] - x) ** 2 + (points[..., 2] - z) ** 2) - radius, out=outside)
        return where(0.5 + 2 * outside, (232, 236, 238), _BLACK)

    body = [
        (-31, 0, 49, 1),
        (-26, 0, 48, 9),
        (-12, 0, 48, 8.5),
        (5, 0, 45, 12),
        (17, 0, 47, 12),
        (25, 0, 58, 7.5),
        (30, 0, 68, 6),
    ]
    head = [(26, 0, 70, 2), (31, 0, 70, 6.8), (37, 0, 69, 5.5), (41, 0, 67, 3.8), (48, 0, 66, 3)]
    tail = [(-30, 0, 52, 2.2), (-40, 0, 50, 1.6), (-49, 0, 53, 1.2), (-54, 0, 60, 0.4)]
    parts = [tube(body, coat, 0.8, 64, 120), tube(head, coat, 0.9), tube(tail, coat), lump((48, 0, 66.6), 2.4, _BLACK)]
    for side in (-1, 1):
        y = side * 5.5
        fore = [
            (16, y, 48, 6),
            (15, y, 33, 3.8),
            (16 + side * 2, y, 16, 2.4),
            (16 + side * 3, y, 4, 2.1),
            (21 + side * 3, y, 1, 2),
        ]
        hind = [
            (-24, y, 50, 7),
            (-21, y, 36, 6.5),
            (-31 - side * 3, y, 18, 2.5),
            (-32 - side * 4, y, 4, 2),
            (-27 - side * 4, y, 1, 2),
        ]
        parts += [tube(fore, coat, 0.8, count=80), tube(hind, coat, 0.7, count=80)]
        parts += [
            lump((29.5, side * 6.2, 68), (3.6, 1.2, 6), (40, 38, 38)),
            lump((38, side * 3.9, 71.3), 1.1, _BLACK, count=6),
        ]
    return _facing_south(parts)


def cat() -> Solid:
    """A Siamese, sitting."""
    cream, seal = (160, 192, 216), (30, 36, 48)

    def fur(points: Floats) -> Floats:
        mask = 1.9 - np.linalg.norm((points - (11.5, 0, 29.5)) / (4, 3.1, 3), axis=-1)
        grain = 1 + 0.07 * stream(0, "fur").standard_normal(points.shape[:2])[..., None]
        coat = where(-points[..., 0] / 14, (70, 96, 130), cream)
        return where(np.maximum(mask * 1.2, (11 - points[..., 2]) / 8 * (points[..., 0] > 2)), seal, coat) * grain

    body = [(-5, 0, 0, 5), (-4, 0, 7, 10.5), (1, 0, 17, 9), (4, 0, 24, 6.8), (5, 0, 29, 4.8)]
    tail = [(-10, 0, 2, 1.6), (-10, 11, 1.5, 1.5), (-2, 16, 1.5, 1.4), (7, 15, 2.5, 1)]
    parts = [tube(body, fur, sides=64), tube(tail, seal), lump((7, 0, 31), (4.8, 6.1, 4.7), fur)]
    parts += [lump((11.2, 0, 29), (2, 2.3, 1.8), seal), lump((13.1, 0, 29.8), (0.3, 0.7, 0.5), _BLACK, count=6)]
    for side in (-1, 1):
        leg = [(4.5, side * 3.2, 19, 3.2), (6, side * 2.6, 10, 2), (6.5, side * 2.2, 2.5, 1.6), (9, side * 2.2, 1, 1.5)]
        ear = [(7, side * 3, 33, 2.5), (7.3, side * 4.3, 36.3, 1.8), (7.5, side * 5.4, 38.8, 0.1)]
        parts += [tube(leg, fur), tube(ear, seal), lump((-2, side * 6, 5.5), (7, 3.8, 5.5), fur)]
        parts += [lump((11, side * 2.3, 32), (0.7, 1.1, 0.7), (226, 182, 134), count=8)]
        parts += [lump((11.55, side * 2.3, 32), (0.3, 0.4, 0.7), _BLACK, count=6)]
        for droop in (-1, 0, 1):
            parts += [
                tube([(12.6, side * 1.5, 29, 0.06), (12, side * 8, 28.5 + 1.2 * droop, 0.04)], cream, sides=4, count=2)
            ]
    return Solid(turned(parts, "z", -90), best_side_deg=12)


def _facing_south(parts: list[Surfaces]) -> Solid:
    return Solid(turned(parts, "z", -90), best_side_deg=75, leads=True)
