"""The built-in objects that are not alive. Shapes and colours are by eye, in any unit, with the front to the south."""

from collections.abc import Sequence

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import Point3
from twin.world.scenery.shapes import icosahedron, unit
from twin.world.scenery.textures import Texture, noise
from twin.world.things.modelling import curve, lathed, lump, panel, sheet, tube, turned, where
from twin.world.things.solid import Solid

_BLACK, _WHITE = (24, 22, 22), (240, 242, 242)


def soccer_ball() -> Solid:
    """A truncated icosahedron: a pentagon at each corner of an icosahedron, and a hexagon on each face."""
    corners, faces = icosahedron()
    panels = np.r_[corners / 1.0265, unit(faces.mean(axis=1))]

    def paint(points: Floats) -> Floats:
        nearness = points @ panels.T
        second, first = np.moveaxis(np.sort(nearness)[..., -2:], -1, 0)
        seam = 1 - 0.6 * np.exp(-(first - second) / 0.012)
        return where(seam, where(nearness.argmax(axis=-1) < 12, _BLACK, _WHITE), 0)

    return Solid(turned([lump((0, 0, 0), 1, paint, count=100)], "y", 15), gloss=0.35)


def wall_clock() -> Solid:
    face = np.full((512, 512, 3), (228, 240, 244), np.uint8)

    def at(turns: float, radius: float) -> tuple[int, int]:
        return round(256 + radius * np.sin(turns * 2 * np.pi)), round(256 - radius * np.cos(turns * 2 * np.pi))

    for minute in range(60):
        cv2.line(face, at(minute / 60, 228), at(minute / 60, 244), _BLACK, 3 if minute % 5 else 7, cv2.LINE_AA)
    for hour in range(1, 13):
        (width, height), _ = cv2.getTextSize(str(hour), cv2.FONT_HERSHEY_DUPLEX, 2, 5)
        x, y = at(hour / 12, 185)
        cv2.putText(face, str(hour), (x - width // 2, y + height // 2), cv2.FONT_HERSHEY_DUPLEX, 2, _BLACK, 5)
    for turns, length, bgr, width in ((0.845, 125, _BLACK, 15), (0.14, 190, _BLACK, 10), (0.58, 200, (30, 30, 200), 4)):
        cv2.line(face, at(turns, -35), at(turns, length), bgr, width, cv2.LINE_AA)
    disc = sheet(lathed([(0, 0.1), (1, 0.1)]), Texture(face))
    disc.uvs[:] = 0.5 + disc.corners[..., :2] * (0.499, -0.499)
    rim = lathed(curve([(0.98, 0.1), (1.02, 0.2), (1.12, 0.21), (1.18, 0.1), (1.17, 0), (0, 0)], 30))
    return Solid(turned([disc, sheet(rim, (34, 58, 104))], "x", 85), gloss=0.15)


def laptop() -> Solid:
    deck = np.full((512, 512, 3), (176, 174, 172), np.uint8)
    for row in range(6):
        for key in range(14):
            x, y = 30 + key * 32, 45 + row * 44
            cv2.rectangle(deck, (x, y), (x + (32 if row == 5 and 3 < key < 9 else 26), y + 36), (36, 34, 34), -1)
    cv2.rectangle(deck, (180, 340), (332, 480), (140, 138, 136), -1)
    base = [
        lump((0, -11.5, 0), (17, 11.8, 0.7), (160, 158, 156), 0.15),
        panel((-16.3, 0, 0.72), (32.6, 0, 0), (0, -22.6, 0), deck),
    ]
    lid = [
        lump((0, 0, 11.3), (17, 0.4, 11.3), _BLACK, 0.15),
        panel((-15.7, -0.42, 21.3), (31.4, 0, 0), (0, 0, -19), _desktop()),
    ]
    return Solid([*base, *turned(lid, "x", -16)], gloss=0.1, best_side_deg=22)


def _desktop() -> Image:
    glow = np.hypot(*np.mgrid[-1:1:512j, -1.3:0.7:512j]) + 0.08 * noise("desktop", 60, 200, 2)
    screen = where(glow, (150, 62, 16), (245, 190, 96)).astype(np.uint8)
    cv2.rectangle(screen, (0, 478), (511, 511), (60, 44, 36), -1)
    for icon, bgr in enumerate([_WHITE, (70, 200, 240), (90, 190, 90), _WHITE, (60, 70, 220)]):
        cv2.rectangle(screen, (14, 20 + 70 * icon), (36, 56 + 70 * icon), bgr, -1)
        cv2.rectangle(screen, (10 + 28 * icon, 484), (26 + 28 * icon, 506), bgr, -1)
    return screen


def banana() -> Solid:
    along, around = np.mgrid[0:1:512j, 0:5:512j]
    peel = where(np.abs(along - 0.45) * 5 - 1.3, (56, 170, 160), (84, 204, 236))
    ribs = np.exp(-((around % 1 - 0.5) ** 2) / 0.002) * (0.3 + 0.15 * noise("ribs", 20, 100))
    peel = where(np.maximum(ribs, noise("freckles", 12, 30) - 1.2), (28, 84, 130), peel)
    skin = Texture(where(np.abs(along - 0.5) * 25 - 10.9, (20, 36, 50), peel).astype(np.uint8))
    fruit = [(13.5, 0, 0, 0.3), (12.6, 0, 0.2, 1.1), (8.5, 0, 1.6, 2.3), (4.5, 0, 5, 2.4), (2.2, 0, 9.4, 2)]
    stalk = [(1.3, 0, 12, 0.6), (0.3, 0, 14, 0.6)]
    return Solid(turned([tube(fruit + stalk, skin, sides=10)], "y", -20), gloss=0.15)


def sunglasses() -> Solid:
    outline = curve(
        [(1, 1.2), (2.2, 2.1), (6, 2.1), (6.8, 0.8), (6, -1.8), (3.8, -2.6), (1.8, -1.7), (1, 0.2), (1, 1.2)], 64
    )
    parts = []
    for side in (-1, 1):
        x, z = np.moveaxis((3.8, 0) + np.linspace(0, 1, 16)[:, None, None] * (outline - (3.8, 0)), -1, 0)
        lens = np.stack([side * x, 0.02 * x**2 + 0.04 * ((x - 3.8) ** 2 + z**2) - 0.35, z], axis=-1)
        arm = [
            (6.7, 0.9, 1.5, 0.45),
            (7.1, 3, 1.5, 0.4),
            (6.9, 10, 1.5, 0.28),
            (6.2, 12.5, 0.9, 0.3),
            (5.6, 14.5, -1.2, 0.3),
        ]
        parts += [
            sheet(lens, lambda points: where(points[..., 2] / 4 + 0.6, (22, 20, 26), (74, 84, 112))),
            tube(np.c_[lens[-1], np.full(len(outline), 0.33)], _BLACK, sides=12, count=96),
            tube(np.multiply(arm, (side, 1, 1, 1)), _BLACK, sides=12),
            lump((side * 6.6, 0.55, 1.6), (0.3, 0.1, 0.12), _WHITE, count=6),
        ]
    bridge = tube([(-1.3, 0, 1.1, 0.4), (0, -0.2, 1.4, 0.4), (1.3, 0, 1.1, 0.4)], _BLACK)
    return Solid([*parts, bridge], gloss=0.8, best_side_deg=15)


def hat() -> Solid:
    """A sombrero."""
    red, green, purple = (40, 40, 200), (60, 140, 30), (150, 60, 130)
    profile = [(0, 32), (4.5, 30), (8, 18), (12, 2), (15, 0), (24, 1), (29, 5), (30, 7)]
    points = lathed(curve(profile, 160), 160)
    zigzag = np.linspace(0, 7, 160)[:, None] + 0.1 * np.abs(np.linspace(0, 32, 161) % 2 - 1)
    straw = np.full(points.shape, (130.0, 190, 222))
    for bgr, middles, width in (
        (green, (2, 4.5), 0.12),
        (red, (2.5, 6.75, 7), 0.2),
        (red, (4.9,), 0.12),
        (purple, (5.5,), 0.15),
    ):
        straw[np.abs(zigzag[..., None] - middles).min(axis=-1) < width] = bgr
    return Solid(turned([sheet(points, straw * (1 + 0.07 * noise("straw", 2, 6)[:160, :161, None]))], "x", 12))


def backpack() -> Solid:
    def cloth(bgr: tuple[int, int, int]) -> Texture:
        return Texture(
            (np.multiply(bgr, 1 + 0.09 * noise("creases", 14, 60, 1.6)[..., None])).clip(0, 255).astype(np.uint8)
        )

    red = cloth((50, 44, 168))
    parts = [lump((0, 0, 22), (16, 9, 22), red, 0.65), lump((0, 0, 5), (16, 9.3, 5.5), cloth((38, 36, 38)), 0.5)]
    parts += [lump((0, -8, 14), (12, 5, 10), red, 0.45), lump((0, -6.5, 29), (10.5, 3.6, 9), red, 0.6)]
    arch = [
        (-14.5, -5.5, 12),
        (-14.3, -5.5, 30),
        (-9, -4.5, 40.5),
        (0, -4, 43),
        (9, -4.5, 40.5),
        (14.3, -5.5, 30),
        (14.5, -5.5, 12),
    ]
    zips: list[Sequence[Point3]] = [
        arch,
        [(-11, -12.2, 17), (-9, -12.8, 20), (9, -12.8, 20), (11, -12.2, 17)],
        [(-8, -9.6, 32), (0, -10.2, 33), (8, -9.6, 32)],
    ]
    zips += [[(x, y, z), (x + 0.3, y - 0.5, z - 2), (x, y - 0.5, z - 5)] for x, y, z in ((6, -13, 20), (-5, -10.2, 32))]
    parts += [tube([(*point, 0.5) for point in line], _BLACK, sides=8) for line in zips]
    parts += [tube([(-4, 3, 42, 0.8), (-3, 3, 48, 0.8), (3, 3, 48, 0.8), (4, 3, 42, 0.8)], _BLACK, sides=8)]
    parts += [lump((-5, -13, 11), (2.4, 0.3, 1.4), _WHITE, 0.3, count=8)]
    for side in (-1, 1):
        strap = [(5, 7, 41, 2.5), (13, 13, 38, 3), (20, 15, 24, 3), (21, 13, 12, 1.2), (15, 7, 3, 1)]
        parts += [tube(np.multiply(strap, (side, 1, 1, 1)), (40, 38, 40), depth=0.5)]
        parts += [lump((side * 15.5, 0, 11), (3, 6, 8), (44, 42, 44), 0.6, count=16)]
    return Solid(parts, gloss=0.05)
