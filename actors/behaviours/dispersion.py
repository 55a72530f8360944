"""People who stood together leave at once, to different sides."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from actors.behaviours.huddle import APART_M, HUDDLE_M, all_ways, huddles, is_standing, most_at_once
from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point

_STOOD_S = 1.5
_LEAVING_S = 7.0  # departures within this time of the group's last standing count as simultaneous
_WALKING_M_S = 0.6
_STRAIGHT_OUT = 0.85  # the cosine by which the course of someone not seen in the group must lead back to it


@dataclass(slots=True)
class _Group:
    middle: Point
    most: int
    since_s: float
    until_s: float


@dataclass(slots=True)
class Dispersion:
    """A group is remembered from when as few as half its people show, since they hide each other."""

    kinds = ("dispersion",)
    people: int
    _groups: list[_Group] = field(default_factory=list)

    def check(self, scene: Scene) -> Iterator[Finding]:
        now_s = scene.now_s
        self._groups = [group for group in self._groups if now_s - group.until_s < _LEAVING_S]
        standing = {trail: trail.motion.at for trail in scene.present if is_standing(trail.motion)}
        for middle, members in huddles(standing, (self.people + 1) // 2):
            if group := next((g for g in self._groups if math.dist(g.middle, middle) < HUDDLE_M), None):
                group.until_s = now_s
                if len(members) >= group.most:  # the last two to leave do not stand in its middle
                    group.middle, group.most = middle, len(members)
            else:
                self._groups.append(_Group(middle, len(members), now_s, now_s))
        for group in self._groups:
            if group.until_s - group.since_s < _STOOD_S:
                continue
            gone = [trail for trail in scene.trails if _has_left(trail, group)]
            remaining = sum(math.dist(trail.motion.at, group.middle) < HUDDLE_M for trail in scene.present)
            if (
                len(gone) >= max(self.people, 3 * remaining)
                and sum(not _was_hidden(trail, group) for trail in gone) >= self.people // 2
                and all_ways([_departure(trail, group) for trail in gone])
                and most_at_once(gone, group.since_s) >= self.people
            ):
                sure = confidence(gone, len(gone), self.people)
                yield Finding("dispersion", group.middle, tuple(gone), len(gone), sure, 2 * APART_M)


def _departure(trail: Trail, group: _Group) -> Point:
    (x, y), (from_x, from_y) = trail.motion.at, trail.motion_at(group.until_s).at
    return x - from_x, y - from_y


def _has_left(trail: Trail, group: _Group) -> bool:
    (x, y), (east, north), _ = trail.motion
    away_m = math.dist((x, y), group.middle)
    if away_m < APART_M or trail.seen_s < group.until_s - 1 or trail.span_s < 0.4:
        return False
    outwards_m_s = ((x - group.middle[0]) * east + (y - group.middle[1]) * north) / away_m
    if _was_hidden(trail, group) and outwards_m_s < _STRAIGHT_OUT * trail.motion.speed_m_s:
        return False
    return outwards_m_s > _WALKING_M_S and _belonged(trail, group)


def _was_hidden(trail: Trail, group: _Group) -> bool:
    return trail.last.box is not None and trail.times_s[0] > group.until_s - 2 * _STOOD_S


def _belonged(trail: Trail, group: _Group) -> bool:
    """They were in it before it broke up, not passing by; or were hidden in it, and first seen stepping out."""
    before_s = group.until_s - _STOOD_S
    if _was_hidden(trail, group):
        reach_m = HUDDLE_M + 1.5 * min(max(trail.times_s[0] - group.until_s + 1, 0), 2.5)
        return math.dist(trail.tracks[0].at, group.middle) < reach_m
    moments_s = (before_s - _STOOD_S, before_s)
    # Those at the back show only their heads, and seem to stand farther off than they do.
    near_m = APART_M + min(trail.tracks[min(trail.index(before_s), len(trail.tracks) - 1)].doubt_m, APART_M / 2)
    return all(math.dist(trail.motion_at(time_s).at, group.middle) < near_m for time_s in moments_s) and any(
        is_standing(trail.motion_at(time_s)) for time_s in (*moments_s, group.until_s)
    )
