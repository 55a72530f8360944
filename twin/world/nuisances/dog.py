"""A dog that trots along a path and stops to sniff about. Sizes are a collie's, and all is chosen by eye."""

import math

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point3, stations_m
from twin.scenario.spans import stretch
from twin.world.layout import Layout, bearings, turning
from twin.world.people.manner import meander
from twin.world.people.track import Stance, Track

_TROT_M_S, _SNIFF_M_S = (1.8, 3.0), (0.3, 0.6)
_COATS = ((30, 30, 34), (44, 70, 110), (110, 160, 200), (200, 205, 210), (90, 92, 96))
# The radii at both ends of each capsule, and how pale it is. Trunk, neck, head and upper legs cast the shadow.
_PARTS = np.array(
    [
        *((0.135, 0.105, 1), (0.105, 0.115, 1), (0.095, 0.07, 1.1), (0.075, 0.07, 1), (0.05, 0.03, 1.25)),
        *((0.05, 0.032, 1),) * 2,
        *((0.07, 0.034, 1),) * 2,
        *((0.028, 0.026, 1.2),) * 4,
        *((0.028, 0.012, 0.7),) * 2,
        *((0.03, 0.038, 0.9), (0.038, 0.016, 1.2)),
    ]
)


class Dog:
    def __init__(self, rng: np.random.Generator) -> None:
        self._scale = rng.uniform(0.8, 1.3)
        self.radii_m: Floats = _PARTS[:, :2] * self._scale
        self.colours: Floats = np.minimum(_PARTS[:, 2:] * rng.choice(_COATS), 255)

    def capsules(self, stance: Stance) -> Floats:
        """Diagonal legs move together. The slower it goes, the lower it carries its nose."""
        phase_rad, effort = 2 * math.tau * stance.strides, min(stance.speed_m_s / 2, 1) ** 0.5
        nose_down = min(max(1.6 - stance.speed_m_s, 0), 1)
        back_m = 0.46 + 0.012 * effort * math.cos(2 * phase_rad)
        chest, waist, rump = (0, 0.2, back_m - 0.03 * nose_down), (0, -0.08, back_m + 0.02), (0, -0.26, back_m + 0.01)
        poll = _from(chest, 0.27, 2.2 - 1.3 * nose_down)
        brow = _from(poll, 0.05, 1.4 - 0.8 * nose_down)
        upper, lower = [], []
        for x, y, sign, bent in ((-0.07, 0.22, 1, 0), (0.07, 0.22, -1, 0), (-0.07, -0.27, -1, 1), (0.07, -0.27, 1, 1)):
            swing = sign * effort * 0.5 * math.cos(phase_rad)
            lift = effort * max(-sign * math.sin(phase_rad), 0)
            top = (x, y, back_m - 0.03)
            joint = _from(top, 0.22, swing + 0.3 * lift - 0.3 * bent)
            upper.append((top, joint))
            lower.append((joint, _from(joint, 0.19, swing + (0.2 + 0.3 * lift if bent else -1.2 * lift))))
        ears = [((x, poll[1], poll[2] + 0.05), (1.4 * x, poll[1] - 0.01, poll[2] + 0.13)) for x in (-0.045, 0.045)]
        root = (0, -0.35, back_m + 0.06)
        bend = _from(root, 0.15, -1.3 - 0.8 * nose_down)
        tip = (0.08 * math.sin(1.5 * phase_rad), *_from(bend, 0.15, -1.7 - 0.9 * nose_down)[1:])
        head = [(chest, poll), (poll, brow), (brow, _from(brow, 0.14, 1.3 - 0.9 * nose_down))]
        ends = np.array([(chest, waist), (waist, rump), *head, *upper, *lower, *ears, (root, bend), (bend, tip)])
        placed: Floats = ends @ (turning(stance.heading_rad) * self._scale) + stance[:3]
        return placed


def _from(joint: Point3, length_m: float, swing_rad: float) -> Point3:
    """The far end of a bone that hangs from a joint and is swung forward."""
    x, y, z = joint
    return x, y + length_m * math.sin(swing_rad), z - length_m * math.cos(swing_rad)


def dog_track(layout: Layout, path: Floats, start_s: float, rng: np.random.Generator) -> Track:
    track, done_m, length_m = Track(start_s, path[0]), 0.0, float(stations_m(path)[-1])
    while True:
        until_m = min(done_m + rng.uniform(3, 12), length_m)
        track.walk(meander(layout, stretch(path, done_m, until_m), rng)[0], rng.uniform(*_TROT_M_S))
        if until_m == length_m:
            return track
        spot, done_m = track.place, until_m
        for _ in range(rng.integers(1, 4)):
            scent = spot + bearings(track.heading_rad + rng.uniform(-1.8, 1.8)) * rng.uniform(0.4, 1.5)
            if layout.is_clear(np.array([track.place, scent, spot])):
                track.walk(scent, rng.uniform(*_SNIFF_M_S))
            track.stand(rng.uniform(0.5, 4))
