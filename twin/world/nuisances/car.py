"""A car, which is there for its headlights. Its shape is the roughest of sketches."""

import numpy as np

from actors.arrays import Floats
from actors.geometry import stations_m
from twin.scenario.spans import stretch
from twin.world.layout import turning
from twin.world.light.beams import Beam
from twin.world.people.track import Stance, Track

_SPEED_M_S = (5.0, 10.0)  # Assumed: a lane or a drive.
_BEND_M = 9  # A corner is rounded over this distance, so that the beams sweep round it.
_LUMENS, _FOCUS, _BGR = 900.0, 25.0, (1.05, 1.0, 0.95)  # Assumed: a dipped beam, half as bright 10° off its axis.
_PAINTS = ((40, 40, 44), (190, 190, 188), (120, 70, 40), (44, 44, 150), (120, 122, 124))
_GLASS, _TYRE = (52, 44, 38), (26, 26, 26)

# Right, back, front, height and radius: the body, the roof, the windows and the wheels.
_PARTS = np.array(
    [
        *((x, -1.7, 1.7, 0.62, 0.38) for x in (-0.48, -0.16, 0.16, 0.48)),
        *((x, -1.2, 0.2, 1.3, 0.2) for x in (-0.42, -0.14, 0.14, 0.42)),
        *((x, -1.3, 0.55, 1.05, 0.34) for x in (-0.42, 0, 0.42)),
        *((x, y, y, 0.32, 0.32) for x in (-0.62, 0.62) for y in (-1.25, 1.25)),
    ]
)
_ENDS = np.stack([_PARTS[:, [0, 1, 3]], _PARTS[:, [0, 2, 3]]], axis=1)


class Car:
    def __init__(self, rng: np.random.Generator) -> None:
        self.radii_m: Floats = _PARTS[:, 4:].repeat(2, axis=1)
        self.colours: Floats = np.array([rng.choice(_PAINTS)] * 8 + [_GLASS] * 3 + [_TYRE] * 4, float)

    def capsules(self, stance: Stance) -> Floats:
        placed: Floats = _ENDS @ turning(stance.heading_rad) + stance[:3]
        return placed


def headlights(stance: Stance) -> list[Beam]:
    turn = turning(stance.heading_rad)
    aim = tuple(np.array([0, 0.999, -0.045]) @ turn)
    return [Beam(tuple(np.array([x, 2.1, 0.7]) @ turn + stance[:3]), aim, _FOCUS, _LUMENS, _BGR) for x in (-0.6, 0.6)]


def car_track(path: Floats, start_s: float, rng: np.random.Generator) -> Track:
    line, corners_m = [path[0]], stations_m(path)
    for before_m, corner_m, after_m in zip(corners_m, corners_m[1:], corners_m[2:], strict=False):
        half_m = min(_BEND_M, corner_m - before_m, after_m - corner_m) / 2
        entry, corner, *_, leaving = stretch(path, corner_m - half_m, corner_m + half_m)[[0, 1, -1]]
        line += [(1 - t) ** 2 * entry + 2 * t * (1 - t) * corner + t**2 * leaving for t in np.linspace(0, 1, 6)]
    track = Track(start_s, path[0])
    track.walk([*line, path[-1]], rng.uniform(*_SPEED_M_S))
    return track
