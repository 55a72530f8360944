"""People who are out of sight, kept in site metres until they are found again."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from actors.arrays import Descriptors, Floats
from actors.geometry import View
from actors.tracking.assignment import assign
from actors.tracking.camera_motion import ViewChange
from actors.tracking.gallery import STRONGEST_EVIDENCE, DistanceScale, least_cosine_distances
from actors.tracking.kalman import Four, copied, means, rates, step_over
from actors.tracking.motion_model import PERSISTENCE_S, Perspective
from actors.tracking.trail import Trail

MOST_REMEMBERED = 256

# All assumed.
BOX_HEIGHT_M = 1.7
LEAST_DROP = 0.02
"""The slope of a line to the feet below which it is too near the horizon to give a range."""
PLACE_ERROR_M = 0.4
RANGE_ERROR = 0.08
"""As a share of the range."""
STANDING_M_S = 0.4
"""The speed that a filter may read in someone who stands."""
DRIFT_M_S = 0.03
"""How fast someone who stays in one place strays from it."""
STOP_CHANCE = 0.1
STOP_S = 1.5
"""A walker may have stopped about this soon after they were last seen."""
VEER_M_S = 0.3
"""How fast someone who walks on strays from their predicted line."""
WANDER_S = 4.0
"""How long someone who wanders keeps one heading."""
STRANGERS_PER_M2 = 1.5e-3
"""For each absentee: the more people have passed lately, the likelier that the next is someone else."""
COVER_S = 10.0
"""How long someone who stands in view may stay hidden, by a van or a crowd, say."""
GLANCE_S = 1.0
"""A camera that turns back this soon finds people where their filters say."""


@dataclass(frozen=True)
class _Absentee:
    trail: Trail
    left_s: float
    hidden: bool
    view: View
    mount_height_m: float | None

    @cached_property
    def course(self) -> Floats:
        """Their place in metres and their velocity in metres a second. Most absentees are never asked."""
        step_s = 0.1
        boxes = means(self.trail.filter) + np.outer((0, step_s), rates(self.trail.filter))
        place, next_place = _places(self.view, boxes, self.mount_height_m)
        return np.array([place, (next_place - place) / step_s])


class Absentees:
    """Time out of view is no evidence that someone has gone, so only `memory_s` and a full list forget them."""

    def __init__(self, mount_height_m: float | None, memory_s: float, scale: DistanceScale) -> None:
        self._mount_height_m, self._memory_s, self._scale = mount_height_m, memory_s, scale
        self._people: deque[_Absentee] = deque(maxlen=MOST_REMEMBERED)
        self.turned_s = -math.inf
        """When the camera last turned or zoomed."""

    def remember(self, trail: Trail, now_s: float, view: View, *, hidden: bool) -> None:
        """Their filter says where in `view` they should be now. They are `hidden` if that is in the picture."""
        self._forget_old(now_s)
        self._people.append(_Absentee(trail, now_s, hidden, view, self._mount_height_m))

    def back_in_view(self, now_s: float, view: View) -> list[Trail]:
        """Those whom the camera left a moment ago, and who are absent no more.

        Only a box that no trail takes is tried against absentees, so theirs could go to a trail that lost its own.
        """
        back = []
        for person in [*takewhile(lambda person: now_s - person.left_s <= GLANCE_S, reversed(self._people))][::-1]:
            trail, away_s = person.trail, now_s - person.left_s
            if away_s > 0 and not trail.is_lost(now_s):
                Perspective(person.view).predict(ahead := copied(trail.filter), step_over(away_s, PERSISTENCE_S))
                if carried := ViewChange(person.view, view).carried(ahead):
                    trail.filter = carried
                    back.append(trail)
        self._forget(back)
        return back

    def forget_all(self) -> None:
        self._people.clear()

    def recall(
        self, now_s: float, view: View, boxes: Sequence[Four], looks: Sequence[Descriptors | None]
    ) -> dict[int, Trail]:
        """Which of these newly found people are absentees, who are then absent no more."""
        self._forget_old(now_s)
        # Whoever walks out of a view that then stays put has left: the next to enter there is anyone.
        people = [
            person
            for person in self._people
            if (now_s - person.trail.seen_s < 3 * COVER_S if person.hidden else person.left_s <= self.turned_s)
        ]
        if not people:
            return {}
        odds = _log_odds(people, now_s, _places(view, np.array(boxes), self._mount_height_m))
        possible = odds > -STRONGEST_EVIDENCE
        gains = {(row, column): odds.item(row, column) for row, column in np.argwhere(possible).tolist()}
        if any(look is not None for look in looks):
            distances = least_cosine_distances([person.trail.gallery for person in people], looks)
            self._scale.learn([], distances[~possible].tolist())
            for pair in gains:
                gains[pair] += self._scale.evidence(distances.item(pair), stale=True)
        found = {column: people[row].trail for row, column in assign(gains).items()}
        self._forget(found.values())
        return found

    def _forget(self, trails: Iterable[Trail]) -> None:
        if back := {trail.identity for trail in trails}:
            self._people = deque((p for p in self._people if p.trail.identity not in back), MOST_REMEMBERED)

    def _forget_old(self, now_s: float) -> None:
        while self._people and now_s - self._people[0].left_s > self._memory_s:
            self._people.popleft()


def _places(view: View, boxes: Floats, mount_height_m: float | None) -> Floats:
    """Metres east and north of the mount: where the feet meet the ground, or else as far as the size says."""
    half_height = boxes[:, 3:] * (0, 0.5)
    rays = view.rays(np.array([boxes[:, :2] + half_height, boxes[:, :2] - half_height]))
    feet, heads = rays / np.maximum(np.hypot(rays[..., :1], rays[..., 1:2]), 1e-6)
    drop = -feet[:, 2]
    range_m = BOX_HEIGHT_M / np.maximum(np.abs(heads[:, 2] + drop), 1e-3)
    if mount_height_m is not None and mount_height_m > BOX_HEIGHT_M:
        range_m = np.where(drop > LEAST_DROP, mount_height_m / np.maximum(drop, LEAST_DROP), range_m)
    places: Floats = feet[:, :2] * range_m[:, None]
    return places


def _log_odds(people: Sequence[_Absentee], now_s: float, places: Floats) -> Floats:
    """That each place holds each absentee rather than a stranger. They have stayed, walked on, or wandered about."""
    last, velocity = np.stack([person.course for person in people], axis=1)[:, :, None]
    times = np.array([(now_s - p.left_s, now_s - p.trail.seen_s, p.hidden) for p in people])
    away_s, unseen_s, hidden = times.T[..., None]
    speed = np.hypot(velocity[..., 0], velocity[..., 1])
    standing = 0.8 * np.exp(-0.5 * (speed / STANDING_M_S) ** 2)
    # Someone who walked out of sight inside the picture may have gone through a door: only one who stood is expected.
    stayed = np.where(hidden, standing * np.exp(-unseen_s / COVER_S), standing + STOP_CHANCE)
    moved = (1 - hidden) * (1 - stayed)
    wander_m = np.maximum(speed, STANDING_M_S) * unseen_s / np.sqrt(1 + unseen_s / WANDER_S)
    density = stayed * _density(places, last, DRIFT_M_S * unseen_s + STOP_S * speed) + moved / 2 * (
        _density(places, last + velocity * away_s[..., None], VEER_M_S * unseen_s) + _density(places, last, wander_m)
    )
    odds: Floats = np.log(density / (STRANGERS_PER_M2 * len(people)) + 1e-30)
    return odds


def _density(places: Floats, expected: Floats, spread_m: Floats) -> Floats:
    """A normal density on the ground, wider along the line of sight than across it."""
    range_m = np.maximum(np.hypot(places[:, 0], places[:, 1]), 1e-6)
    offset = places - expected
    along = (offset * places).sum(axis=2) / range_m
    across_variance = PLACE_ERROR_M**2 + spread_m**2
    along_variance = across_variance + (RANGE_ERROR * range_m) ** 2
    squared = ((offset**2).sum(axis=2) - along**2) / across_variance + along**2 / along_variance
    density: Floats = np.exp(-squared / 2) / (2 * math.pi * np.sqrt(across_variance * along_variance))
    return density
