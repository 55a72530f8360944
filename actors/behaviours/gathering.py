"""Several people come from different sides, and stand together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from actors.behaviours.huddle import (
    APART_M,
    HUDDLE_M,
    WALKING_M_S,
    all_ways,
    has_stopped,
    huddles,
    is_standing,
    most_at_once,
    passing_courses,
    plainly_seen,
    same_way,
)
from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point

_ARRIVING_S = 15.0  # arrivals within this time count as simultaneous
_SETTLED_S = 2.0
_CROSSING_S = 7.0  # by then someone who is only walking through a group has come out of it, and been noticed
_HIDDEN_S = 8.0  # in a huddle people hide each other, and stay counted for this long


class _Huddle(NamedTuple):
    middle: Point
    since_s: float
    converged: bool


@dataclass(slots=True)
class Gathering:
    kinds = ("gathering",)
    people: int
    _huddles: list[_Huddle] = field(default_factory=list)

    def check(self, scene: Scene) -> Iterator[Finding]:
        now_s, before, self._huddles = scene.now_s, self._huddles, []
        there = {trail: trail.motion.at for trail in scene.trails if _is_there(trail, now_s)}
        for middle, inside in huddles(there, self.people):
            members = [trail for trail in inside if not _was_on_the_way_out(trail, middle, now_s)]
            stopped = [trail for trail in members if has_stopped(trail, now_s)]
            if len(stopped) < self.people - 1:
                continue
            plain = plainly_seen(stopped, now_s - _SETTLED_S)
            others = [trail for trail in scene.trails if trail not in members]
            counted = [
                trail for trail in members if trail in plain or not _may_have_passed(trail, middle, others, scene)
            ]
            if len(counted) < self.people:
                continue
            same = (huddle for huddle in before if math.dist(huddle.middle, middle) < HUDDLE_M)
            _, since_s, converged = next(same, (middle, now_s, False))
            converged = converged or self._converged(scene, middle, members)
            self._huddles.append(_Huddle(middle, since_s, converged))
            stayed = sum(trail in plain or not _arrival(trail, middle, now_s - _CROSSING_S) for trail in counted)
            if converged and now_s - since_s >= _SETTLED_S and stayed >= self.people:
                sure = confidence(members, len(members), self.people)
                yield Finding("gathering", middle, tuple(members), len(members), sure, 2 * HUDDLE_M)

    def _converged(self, scene: Scene, middle: Point, members: Sequence[Trail]) -> bool:
        since_s = scene.now_s - _ARRIVING_S
        arrivals = [move for trail in members if (move := _arrival(trail, middle, since_s))]
        return len(arrivals) >= self.people - 1 and all_ways(arrivals) and most_at_once(members, since_s) >= self.people


def _may_have_passed(doubtful: Trail, middle: Point, others: Sequence[Trail], scene: Scene) -> bool:
    """A passer-by leaves a lost trail or a faint box behind, just as a hidden member does. Then someone has walked
    off since, or went on the way that this one came, or that way leads out of the picture."""
    now_s = scene.now_s
    if any(passing_courses(others, middle, doubtful.seen_s - 1)):
        return True
    came = _arrival(doubtful, middle, now_s - _ARRIVING_S)
    if came and not scene.sees(_beyond(middle, came)):
        return True
    return any(not came or same_way(came, course) for course in passing_courses(others, middle, now_s - _ARRIVING_S))


def _beyond(middle: Point, way: Point) -> Point:
    """Where someone who kept on this way would come out of the group."""
    scale = APART_M / max(math.hypot(*way), 1e-9)
    return middle[0] + scale * way[0], middle[1] + scale * way[1]


def _is_there(trail: Trail, now_s: float) -> bool:
    """Standing, or lost from sight as they stepped behind someone. Nobody hides in a table of trajectories."""
    if now_s - trail.seen_s < 1:
        return is_standing(trail.motion)
    return trail.last.box is not None and now_s - trail.seen_s < _HIDDEN_S and trail.span_s > 0.9


def _was_on_the_way_out(trail: Trail, middle: Point, now_s: float) -> bool:
    """Lost while walking, and never seen to come: a passer-by who was picked up again inside the group."""
    return now_s - trail.seen_s >= 1 and trail.motion.speed_m_s > WALKING_M_S and not _arrival(trail, middle, -math.inf)


def _arrival(trail: Trail, middle: Point, since_s: float) -> Point | None:
    """The move that brought them from outside the group to where they stand."""
    for index in range(len(trail.tracks) - 1, trail.index(since_s) - 1, -1):
        if math.dist(trail.tracks[index].at, middle) >= APART_M:
            at = trail.motion_at(trail.times_s[index]).at
            if math.dist(at, middle) >= APART_M:
                return trail.motion.at[0] - at[0], trail.motion.at[1] - at[1]
    return None
