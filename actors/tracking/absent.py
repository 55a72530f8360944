"""People whom the camera has turned away from, kept in site metres until it finds them again."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking.gallery import Gallery

PERSON_HEIGHT_M = 1.7
MOST_REMEMBERED = 256
RANGE_ERROR = 0.08
"""Of the range, when a box's height gives the scale. Assumed, from how much detectors' boxes vary in height."""
PLACE_ERROR_M = 0.4
STANDING_M_S = 0.4
DRIFT_M_S = 0.03
VEER_M_S = 0.3
WANDER_M_S = 0.25
STRANGERS_PER_M2 = 3e-4


@dataclass(frozen=True, slots=True)
class Absentee:
    identity: int
    gallery: Gallery
    seen_s: float
    left_s: float
    place_m: Floats
    velocity_m_s: Floats


class Absentees:
    """Time out of view is no evidence that someone has gone, so only `memory_s` and a full list forget them."""

    def __init__(self, mount_height_m: float | None, memory_s: float) -> None:
        self._mount_height_m, self._memory_s = mount_height_m, memory_s
        self.people: deque[Absentee] = deque(maxlen=MOST_REMEMBERED)

    def remember(
        self, identity: int, gallery: Gallery, seen_s: float, now_s: float, view: View, box: Floats, rate: Floats
    ) -> None:
        step_s = 0.1
        place, next_place = self._places(view, np.array([box, box + rate * step_s]))
        self.people.append(Absentee(identity, gallery, seen_s, now_s, place, (next_place - place) / step_s))

    def forget_old(self, now_s: float) -> None:
        while self.people and now_s - self.people[0].left_s > self._memory_s:
            self.people.popleft()

    def log_odds(self, now_s: float, view: View, boxes: Floats) -> Floats:
        """For each absentee and box: that it is they rather than a stranger, going by place alone.

        They have stayed where they were, walked straight on, or wandered about.
        """
        places = self._places(view, boxes)
        last = np.array([person.place_m for person in self.people])[:, None]
        velocity = np.array([person.velocity_m_s for person in self.people])[:, None]
        away_s = np.array([[now_s - person.left_s] for person in self.people])
        speed = np.linalg.norm(velocity, axis=2)
        standing = 0.1 + 0.7 * np.exp(-0.5 * (speed / STANDING_M_S) ** 2)
        moving = (1 - standing) / 2
        density = (
            standing * _density(places, last, DRIFT_M_S * away_s)
            + moving * _density(places, last + velocity * away_s[..., None], VEER_M_S * away_s)
            + moving * _density(places, last, np.sqrt(away_s) * (0.5 + speed / 2))
        )
        odds: Floats = np.log(density / STRANGERS_PER_M2 + 1e-30)
        return odds

    def _places(self, view: View, boxes: Floats) -> Floats:
        """Metres east and north of the mount."""
        feet = view.rays(boxes[:, :2] + boxes[:, 3:] * (0, 0.5))
        heads = view.rays(boxes[:, :2] - boxes[:, 3:] * (0, 0.5))
        reach = np.maximum(np.hypot(feet[:, 0], feet[:, 1]), 1e-6)
        foot_slope = feet[:, 2] / reach
        head_slope = heads[:, 2] / np.maximum(np.hypot(heads[:, 0], heads[:, 1]), 1e-6)
        range_m = PERSON_HEIGHT_M / np.maximum(np.abs(head_slope - foot_slope), 1e-3)
        if self._mount_height_m is not None:
            on_ground_m = self._mount_height_m / np.maximum(-foot_slope, 1e-6)
            range_m = np.where(foot_slope < -math.radians(2), on_ground_m, range_m)
        places: Floats = feet[:, :2] * (range_m / reach)[:, None]
        return places


def _density(places: Floats, expected: Floats, spread_m: Floats) -> Floats:
    """A normal density on the ground, wider along the line of sight than across it."""
    range_m = np.maximum(np.linalg.norm(places, axis=1), 1e-6)
    offset = places - expected
    along = (offset * places).sum(axis=2) / range_m
    across_variance = PLACE_ERROR_M**2 + spread_m**2
    along_variance = across_variance + (RANGE_ERROR * range_m) ** 2
    squared = ((offset**2).sum(axis=2) - along**2) / across_variance + along**2 / along_variance
    density: Floats = np.exp(-squared / 2) / (2 * math.pi * np.sqrt(across_variance * along_variance))
    return density
