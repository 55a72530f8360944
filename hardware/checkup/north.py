"""Finds north and the mount's lean from landmarks.

A *bare* pose is the head's own, with any inversion undone: pan clockwise from its zero, and tilt up from its zero.
"""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import Point, Point3, Pose, View, bearing_deg, pose_towards, wrap_deg
from actors.settings import FARTHEST_M
from hardware.heads.gearing import Gearing
from hardware.heads.unit import Unit
from twin.scenario.head import Head

_LEAST_APART_DEG = 15.0  # an error in aiming then grows fourfold, as a roll about the pair
_NEAREST_M = 2.0
_MOST_LEAN_DEG = 30.0  # that a head's URL takes
_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"
_LANDMARK = re.compile(f"{_NUMBER},{_NUMBER}(?:,{_NUMBER})?@{_NUMBER},{_NUMBER}(px|deg)")


class Landmark(NamedTuple):
    """A place on the site, and its pixel in the panorama or else the head's own pan and tilt at it."""

    at: Point3
    seen: Point
    in_pixels: bool

    @classmethod
    def parse(cls, text: str) -> "Landmark":
        if not (parts := _LANDMARK.fullmatch(text.strip())):
            raise InputError(f'--landmark "{text}" cannot be read: write 12,30,0@1830,412px or 12,30,0@41.5,-8deg')
        east, north, up, across, down = (float(number or 0) for number in parts.groups()[:5])
        if max(map(abs, (east, north, up, across, down))) > FARTHEST_M:
            raise InputError(f'--landmark "{text}" is too far: give metres from the site\'s origin')
        return cls((east, north, up), (across, down), parts[6] == "px")


class Mounting(NamedTuple):
    """The keys of a head's URL."""

    zero_deg: float = 0.0
    tilt_zero_deg: float = 0.0
    lean_deg: float = 0.0
    lean_toward_deg: float = 0.0

    @classmethod
    def of(cls, unit: Unit) -> "Mounting":
        return cls(*(getattr(unit, key) for key in cls._fields))

    @property
    def query(self) -> str:
        return "&".join(f"{key}={value:z.2f}" for key, value in self._asdict().items())

    def to_site(self, bare: Sequence[Point]) -> list[Pose]:
        gearing = self._gearing()
        return [gearing.to_site(pan + self.zero_deg, tilt + self.tilt_zero_deg, 0) for pan, tilt in bare]

    def to_bare(self, poses: Sequence[Pose]) -> list[Point]:
        mounts = map(self._gearing().from_site, poses)
        return [(wrap_deg(pan - self.zero_deg), tilt - self.tilt_zero_deg) for pan, tilt, _ in mounts]

    def _gearing(self) -> Gearing:
        return Gearing(Unit.model_construct(None, **self._asdict()), Head())


def bearing(mount: Point3, place: Sequence[float]) -> Pose:
    return pose_towards(*np.subtract(place, mount).tolist())


def find_north(
    mount: Point3, places: Sequence[Point3], bare: Sequence[Point], tilt_zero_deg: float = 0.0
) -> tuple[Mounting, list[float]]:
    """With how far off each landmark then is, in degrees. From three on, the tilt's zero is found too."""
    if len(places) < 2:
        raise InputError("one landmark cannot tell north from lean: give --landmark at least twice")
    if min(math.dist(mount, place) for place in places) < _NEAREST_M:
        raise InputError(f"a landmark lies within {_NEAREST_M:g} m of the camera: choose a farther one")
    poses = [bearing(mount, place) for place in places]
    wanted = _directions(poses)
    widest = max(np.linalg.norm(np.cross(a, b)).item() for a, b in itertools.combinations(wanted, 2))
    if widest < math.sin(math.radians(_LEAST_APART_DEG)):
        raise InputError("the landmarks lie nearly in line with the camera: choose two that are about 90° apart")

    def mounting(guess: Floats) -> Mounting:
        zero, east, north, *tilt = guess.tolist()
        toward_deg = bearing_deg(east, north) % 360
        return Mounting(wrap_deg(zero), tilt[0] if tilt else tilt_zero_deg, math.hypot(east, north), toward_deg)

    def misses(guess: Floats) -> Floats:
        return (_directions(mounting(guess).to_site(bare)) - wanted).ravel()

    start = [wrap_deg(poses[0].pan_deg - bare[0][0]), 0.1, 0.1, *[tilt_zero_deg] * (len(places) > 2)]
    fit = least_squares(misses, start)
    if (found := mounting(fit.x)).lean_deg > _MOST_LEAN_DEG or abs(found.tilt_zero_deg) > 90:
        cure = "check each one's place and sighting, the node's `at`, and that doctor finds no inverted axis"
        raise InputError(f"the landmarks would have the mast lean by {found.lean_deg:.0f}°: {cure}")
    chords = np.linalg.norm(fit.fun.reshape(-1, 3), axis=1)
    return found, np.degrees(2 * np.arcsin(np.minimum(chords / 2, 1))).tolist()


def _directions(poses: Sequence[Pose]) -> Floats:
    return np.array([View(1, 1, pose=pose).axes[2] for pose in poses])
