"""People who stood together leave at once, to different sides."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from actors.behaviours.huddle import (
    APART_M,
    HUDDLE_M,
    WALKING_M_S,
    all_ways,
    has_stopped,
    huddles,
    is_clear,
    is_standing,
    most_at_once,
    one_party,
    passing_courses,
    same_way,
)
from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import CLEAR_SCORE, Trail
from actors.geometry import Point

_STOOD_S = 1.5
_SETTLED_S = 5.0  # whoever joins later than this before the break-up is walking through
_GUEST_S = 8.0  # and one who came this lately may still be, behind the others
_LEAVING_S = 7.0  # departures within this time of the group's last standing count as simultaneous
_PASSING_S = 3.0  # passers-by this long before the break-up can still be taken for members
_STRAIGHT_OUT = 0.85  # the cosine by which the course of someone not seen in the group must lead back to it
_LAPSE_S = 3.0  # whoever stands in a place that has been empty this long is another group


@dataclass(slots=True)
class _Group:
    middle: Point
    most: int
    since_s: float
    until_s: float
    counted: bool = False
    """Whether enough people were seen standing in it, each with a head of their own."""


@dataclass(slots=True)
class Dispersion:
    """A group is remembered from when as few as half its people show, since they hide each other."""

    kinds = ("dispersion",)
    people: int
    _groups: list[_Group] = field(default_factory=list)

    def check(self, scene: Scene) -> Iterator[Finding]:
        self._follow_groups(scene)
        for group in self._groups:
            if group.until_s - group.since_s >= _STOOD_S and (gone := self._scattered(scene, group)):
                sure = confidence(gone, max(len(gone), self.people), self.people)
                yield Finding("dispersion", group.middle, tuple(gone), len(gone), sure, 2 * APART_M)

    def _follow_groups(self, scene: Scene) -> None:
        now_s = scene.now_s
        self._groups = [group for group in self._groups if now_s - group.until_s < _LEAVING_S]
        standing = {trail: trail.motion.at for trail in scene.present if is_standing(trail.motion)}
        for middle, members in huddles(standing, (self.people + 1) // 2):
            near = (g for g in self._groups if math.dist(g.middle, middle) < HUDDLE_M and now_s - g.until_s < _LAPSE_S)
            if (group := next(near, None)) is None:
                self._groups.append(group := _Group(middle, 0, now_s, now_s))
            group.until_s = now_s
            if len(members) >= group.most:  # the last two to leave do not stand in its middle
                group.middle, group.most = middle, len(members)
            if not group.counted:
                group.counted = most_at_once([t for t in members if has_stopped(t, now_s)], now_s - 1) >= self.people

    def _scattered(self, scene: Scene, group: _Group) -> list[Trail]:
        """Those who have left, if that makes a dispersion. Of a counted group, one may slip off unseen."""
        remaining = sum(math.dist(trail.motion.at, group.middle) < HUDDLE_M for trail in scene.present)
        least = max(self.people - group.counted, 3 * remaining)
        gone = [trail for trail in scene.trails if _is_leaving(trail, group) and _belonged(trail, group)]
        gone = [trail for trail in gone if is_clear(trail, group.until_s)]
        known = [trail for trail in gone if not _was_hidden(trail, group)]
        if len(gone) < least or len(known) < self.people // 2:
            return []
        outsiders = [trail for trail in scene.trails if not _belonged(trail, group)]
        gone = [trail for trail in gone if trail in known or not _may_be_passing(trail, outsiders, group)]
        # Identities get mixed up inside a group, but whoever walked into it lately accounts for one who walks out.
        unaccounted = (trail for trail in scene.trails if trail in gone or not _has_gone_on(trail, group))
        guests = 0 if group.counted else sum(_came_lately(trail, group) for trail in unaccounted)
        scattered = (
            len(gone) - guests >= least
            and all_ways([_departure(trail, group) for trail in gone])
            and not (len(known) > 3 and one_party([_departure(trail, group) for trail in known]))
            and (group.counted or most_at_once(gone, group.since_s) >= self.people)
        )
        return gone if scattered else []


def _may_be_passing(emerged: Trail, outsiders: Sequence[Trail], group: _Group) -> bool:
    """Someone first seen walking off may instead be with a passer-by, or from inside a passing party."""
    courses = list(islice(passing_courses(outsiders, emerged.tracks[0].at, group.until_s - _PASSING_S), 2))
    return len(courses) > 1 or any(same_way(emerged.motion.velocity, course) for course in courses)


def _came_lately(trail: Trail, group: _Group) -> bool:
    """Whether they walked into the group from well outside, when it already stood."""
    outside = False
    for time_s, track in trail.since(max(group.until_s - _GUEST_S, group.since_s)):
        motion = trail.motion_at(time_s)
        off_m = math.dist(motion.at, group.middle)
        if outside and off_m < HUDDLE_M:
            return True
        if off_m > APART_M + track.doubt_m and motion.speed_m_s > WALKING_M_S and track.score >= CLEAR_SCORE:
            outside = True
    return False


def _has_gone_on(trail: Trail, group: _Group) -> bool:
    return math.dist(trail.motion.at, group.middle) >= APART_M


def _departure(trail: Trail, group: _Group) -> Point:
    (x, y), (from_x, from_y) = trail.motion.at, trail.motion_at(group.until_s).at
    return x - from_x, y - from_y


def _is_leaving(trail: Trail, group: _Group) -> bool:
    (x, y), (east, north), _ = trail.motion
    away_m = math.dist((x, y), group.middle)
    if away_m < APART_M or trail.seen_s < group.until_s - 1 or trail.span_s < 0.4:
        return False
    outwards_m_s = ((x - group.middle[0]) * east + (y - group.middle[1]) * north) / away_m
    if _was_hidden(trail, group) and outwards_m_s < _STRAIGHT_OUT * trail.motion.speed_m_s:
        return False
    return outwards_m_s > WALKING_M_S


def _was_hidden(trail: Trail, group: _Group) -> bool:
    return trail.last.box is not None and trail.times_s[0] > group.until_s - 2 * _STOOD_S


def _walked_in(trail: Trail, from_s: float, to_s: float) -> bool:
    """Judged across the view, since a box that others hide can leap in range."""
    (x, y), (from_x, from_y) = trail.motion_at(to_s).at, trail.motion_at(min(from_s, to_s)).at
    if (sight := trail.track_at(to_s).sight) is None:
        return math.hypot(x - from_x, y - from_y) > HUDDLE_M
    east, north = sight.bearing
    return abs((x - from_x) * north - (y - from_y) * east) > HUDDLE_M


def _belonged(trail: Trail, group: _Group) -> bool:
    """They were in it before it broke up, not passing by; or were hidden in it, and first seen stepping out."""
    before_s = group.until_s - _STOOD_S
    if _was_hidden(trail, group):
        reach_m = HUDDLE_M + 1.5 * min(max(trail.times_s[0] - group.until_s + 1, 0), 2.5)
        first_m, now_m = math.dist(trail.tracks[0].at, group.middle), math.dist(trail.motion.at, group.middle)
        came_through = first_m > HUDDLE_M and math.dist(trail.tracks[0].at, trail.motion.at) > now_m + first_m / 2
        return first_m < reach_m and not came_through
    off_m = math.dist(trail.motion_at(before_s).at, group.middle)
    if off_m >= 1.5 * APART_M or _walked_in(trail, max(group.until_s - _SETTLED_S, group.since_s + 1), before_s):
        return False
    # Those at the back show only their heads, and seem to stand farther off than they do.
    near_m = APART_M + min(trail.track_at(before_s).doubt_m, APART_M / 2)
    return max(off_m, math.dist(trail.motion_at(before_s - _STOOD_S).at, group.middle)) < near_m and any(
        is_standing(trail.motion_at(time_s)) for time_s in (before_s - _STOOD_S, before_s, group.until_s)
    )
