"""A body as tapered capsules between joints. Lengths are for someone 1.75 m tall, and are chosen by eye."""

from math import cos, sin

import numpy as np

from actors.arrays import Floats
from actors.geometry import Point3
from twin.world.layout import turning
from twin.world.people.gait import Side, posture
from twin.world.people.looks import Looks
from twin.world.people.track import Stance

_STATURE_M = 1.75
_THIGH_M, _SHIN_M, _UPPER_ARM_M, _FOREARM_M, _SOLE_M = 0.43, 0.42, 0.29, 0.25, 0.042

# Points that lean with the trunk: right, forward and up from between the hips.
_TRUNK = {
    "navel": (0, 0.016, 0.13),
    "breast": (0, 0.022, 0.41),
    "loins": (0, -0.01, 0.11),
    "spine": (0, -0.014, 0.41),
    "collar": (0, -0.005, 0.52),
    "nape": (0, 0.005, 0.64),
    "chin": (0, 0.045, 0.665),
    "brow": (0, 0.022, 0.738),
    "crown": (0, 0.008, 0.76),
    "occiput": (0, -0.014, 0.73),
    "locks": (0, -0.06, 0.57),
    "nose": (0, 0.108, 0.705),
}
_TRUNK_SIDE = {
    "seat": (0.065, -0.005, 0.02),
    "waist": (0.045, 0, 0.11),
    "chest": (0.058, 0, 0.395),
    "shoulder": (0.178, 0, 0.462),
    "eye": (0.033, 0.088, 0.73),
}
_LIMBS = ("hip", "knee", "ankle", "heel", "toe", "elbow", "wrist", "fingers")
_NAMES = [
    *_TRUNK,
    *(f"{side} {name}" for side in ("left", "right") for name in _TRUNK_SIDE),
    *(f"{side} {name}" for side in ("left", "right") for name in _LIMBS),
]
_UPRIGHT = np.array([*_TRUNK.values(), *((sign * x, y, z) for sign in (-1, 1) for x, y, z in _TRUNK_SIDE.values())])

# From, to, the radius at each, and the colour. A star stands for each side in turn.
_PARTS = (
    ("* hip", "* knee", 0.094, 0.066, "trousers"),
    ("* knee", "* ankle", 0.066, 0.048, "trousers"),
    ("* waist", "* chest", 0.122, 0.126, "top"),
    ("* shoulder", "* elbow", 0.056, 0.046, "sleeve"),
    ("chin", "brow", 0.062, 0.084, "skin"),
    ("* elbow", "* wrist", 0.043, 0.031, "forearm"),
    ("* wrist", "* fingers", 0.03, 0.031, "skin"),
    ("* heel", "* toe", 0.046, 0.038, "shoes"),
    ("collar", "* shoulder", 0.058, 0.052, "top"),
    ("left seat", "right seat", 0.112, 0.112, "trousers"),
    ("navel", "breast", 0.112, 0.112, "shirt"),
    ("loins", "spine", 0.115, 0.115, "top"),
    ("collar", "nape", 0.052, 0.048, "skin"),
    ("crown", "occiput", 0.085, 0.085, "hair"),
    ("nose", "nose", 0.016, 0.016, "skin"),
    ("* eye", "* eye", 0.014, 0.014, "eyes"),
    ("occiput", "locks", 0.086, 0.066, "hair"),
)
_CAPSULES = list(
    dict.fromkeys(
        (start.replace("*", side), end.replace("*", side), *rest)
        for start, end, *rest in _PARTS
        for side in ("left", "right")
    )
)
BULK = 9
"""So many capsules come first that make up the silhouette: legs, trunk, upper arms and head."""


class Body:
    """One figure's capsules. `radii_m` has both ends of each, and `colours` its blue, green and red."""

    def __init__(self, looks: Looks) -> None:
        self._looks, self._scale = looks, looks.height_m / _STATURE_M
        capsules = _CAPSULES if looks.long_hair else _CAPSULES[:-1]
        starts, ends, *radii_m, names = zip(*capsules, strict=True)
        self._joints = np.array([[_NAMES.index(name) for name in pair] for pair in zip(starts, ends, strict=True)])
        girths = [1 if name in ("skin", "hair", "eyes", "shoes") else looks.build for name in names]
        self.radii_m: Floats = np.ascontiguousarray((np.array(radii_m) * girths).T * self._scale)
        self.colours: Floats = np.array([looks.colours[name] for name in names])

    def capsules(self, stance: Stance) -> Floats:
        """Both ends of each capsule, in site coordinates. The lower foot is at the stance's height."""
        left, right, lean, flight_m = posture(stance, self._looks)
        trunk = _UPRIGHT @ np.array([[1, 0, 0], [0, cos(lean), -sin(lean)], [0, sin(lean), cos(lean)]])
        limbs = _limbs(left, -1, lean) + _limbs(right, 1, lean)
        hips_m = _SOLE_M + flight_m - min(z for _, _, z in limbs)
        joints: Floats = np.concatenate([trunk, limbs]) @ (turning(stance.heading_rad) * self._scale)
        joints += (stance.x, stance.y, stance.z + hips_m * self._scale)
        return joints.take(self._joints, axis=0)


def _limbs(side: Side, sign: int, lean: float) -> list[Point3]:
    """The points of `_LIMBS` on one side."""

    def hanging(joint: Point3, length_m: float, swing: float, spread: float) -> Point3:
        x, y, z = joint
        drop_m = length_m * cos(spread)
        return x + sign * length_m * sin(spread), y + drop_m * sin(swing), z - drop_m * cos(swing)

    hip = (sign * 0.088, 0.0, -0.02)
    knee = hanging(hip, _THIGH_M, side.hip, 0.03)
    ankle = hanging(knee, _SHIN_M - 0.03, side.hip - side.knee, 0.01)
    heel = hanging(ankle, 0.04, -0.5 - side.toe, 0)
    toe = hanging(heel, 0.17, 1.55 - side.toe, 0.15)
    out_m, _, up_m = _TRUNK_SIDE["shoulder"]
    elbow = hanging((sign * out_m, up_m * sin(lean), up_m * cos(lean)), _UPPER_ARM_M, side.shoulder, side.spread)
    wrist = hanging(elbow, _FOREARM_M, side.shoulder + side.elbow, side.spread / 3)
    fingers = hanging(wrist, 0.08, side.shoulder + side.elbow, 0)
    return [hip, knee, ankle, heel, toe, elbow, wrist, fingers]
