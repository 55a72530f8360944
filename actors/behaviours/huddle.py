"""What gatherings and dispersions share: who stands together, and whether they come or go all ways."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations
from statistics import median

import numpy as np

from actors.behaviours.trail import Motion, Trail
from actors.geometry import Point, angle_between_deg, overlap
from actors.messages import Track

HUDDLE_M = 2.2  # the radius of a group that stands together
APART_M = 3.0  # from the group's middle: this far is no longer with it
_STANDING_M_S = 0.4
_OTHER_WAY_DEG = 35.0
_ONE_PARTY = 0.76  # if a larger share of them go one way, the rest are passers-by
_STOPPED_S, _DRIFT_M = 2.0, 0.4
_HEAD_SHARE = 0.14  # of a person's height
_BY_M = 3.5  # whoever walks this close may be lost among the group's boxes
WALKING_M_S = 0.6
_COURSE_S = 1.5  # how long a new trail takes to show where it is going
_FIRM_SCORE, _FAINT_SCORE = 0.5, 0.3


def is_standing(motion: Motion) -> bool:
    return motion.speed_m_s < _STANDING_M_S + min(motion.doubt_m_s, 0.4) and motion.doubt_m_s < math.inf


def huddles(places: Mapping[Trail, Point], least: int) -> Iterator[tuple[Point, list[Trail]]]:
    """The middle and the members of each close group of at least this many, largest first."""
    pairs = combinations(places.values(), 2)
    if len(places) < least or (least > 1 and all(math.dist(*pair) > 2 * HUDDLE_M for pair in pairs)):
        return
    trails, points = list(places), np.array(list(places.values())) @ np.array([1, 1j])
    near = np.abs(points[:, None] - points) < 1.5 * HUDDLE_M
    within = np.abs((near @ points / near.sum(axis=1))[:, None] - points) < HUDDLE_M  # of each one's neighbours' middle
    while len(members := np.flatnonzero(within[within.sum(axis=1).argmax()])) >= least:
        within[:, members] = False
        middle = complex(points[members].mean())
        yield (middle.real, middle.imag), [trails[index] for index in members]


def all_ways(moves: Sequence[Point]) -> bool:
    """Whether these moves go at least three different ways. Two are a party and a passer-by, or two couples."""
    return not one_party(moves) and any(
        not any(same_way(*two) for two in combinations(three, 2)) for three in combinations(moves, 3)
    )


def one_party(moves: Sequence[Point]) -> bool:
    return any(sum(same_way(own, other) for other in moves) > _ONE_PARTY * len(moves) for own in moves)


def passing_courses(trails: Iterable[Trail], middle: Point, since_s: float) -> Iterator[Point]:
    """The velocity of each of these who has walked through or close by a group since then."""
    for trail in trails:
        start = trail.index(since_s)
        offs_m = [math.dist(track.at, middle) for track in trail.tracks[start:]]
        if offs_m and trail.span_s > 0.6:
            nearest = start + offs_m.index(off_m := min(offs_m))
            if off_m < _BY_M + trail.tracks[nearest].doubt_m:
                # Someone first seen stepping out of the group is nearest to it before they have any course.
                motion = trail.motion_at(max(trail.times_s[nearest], trail.times_s[0] + _COURSE_S))
                if motion.speed_m_s > WALKING_M_S:
                    yield motion.velocity


def same_way(one: Point, other: Point) -> bool:
    return angle_between_deg(one, other) < _OTHER_WAY_DEG


def is_clear(trail: Trail, since_s: float) -> bool:
    """Faint boxes stay behind when someone has gone on, or trail beside them."""
    return median(track.score for _, track in trail.since(min(since_s, trail.seen_s))) >= _FAINT_SCORE


def _share_a_head(one: Track, other: Track) -> bool:
    """Whether two boxes may be on one person. Their feet can differ by metres, behind a wall or another person."""
    if one.sight is None or other.sight is None:
        return False
    a, b = one.sight, other.sight
    head = _HEAD_SHARE * max(a.feet_slope - a.head_slope, b.feet_slope - b.head_slope)
    return math.dist(a.bearing, b.bearing) < head and abs(a.head_slope - b.head_slope) < head


def could_have_slipped(trail: Trail, everyone: Iterable[Trail], start_s: float, end_s: float) -> bool:
    """Whether the box touched someone else's for a part of this time. Only then can it pass from one to the other."""
    own = {time_s: track for time_s, track in trail.since(start_s) if time_s <= end_s}
    others = (pair for other in everyone if other is not trail for pair in other.since(start_s))
    touching = {time_s for time_s, track in others if time_s in own and _touches(own[time_s], track)}
    return len(touching) > 0.15 * len(own)


def _touches(one: Track, other: Track) -> bool:
    """A second box on one person, such as on what shows above a wall, is nobody else."""
    return bool(one.box and other.box and overlap(one.box, other.box)) and not _share_a_head(one, other)


def _distinct(trails: Sequence[Trail], since_s: float) -> dict[float, list[Trail]]:
    """For each frame, those who were clearly seen with a head of their own."""
    frames: defaultdict[float, dict[Trail, Track]] = defaultdict(dict)
    seen = ((time_s, track, trail) for trail in trails for time_s, track in trail.since(since_s))
    for time_s, track, trail in sorted(seen, key=lambda each: -each[1].score):
        if track.score >= _FIRM_SCORE and not any(_share_a_head(track, other) for other in frames[time_s].values()):
            frames[time_s][trail] = track
    return {time_s: list(people) for time_s, people in frames.items()}


def plainly_seen(trails: Sequence[Trail], since_s: float) -> set[Trail]:
    """Those who were distinct in half of the frames since then."""
    frames = _distinct(trails, since_s)
    return {trail for trail, count in Counter(chain(*frames.values())).items() if count >= len(frames) / 2}


def most_at_once(trails: Sequence[Trail], since_s: float) -> int:
    """How many were distinct in one frame, and again half a second later.

    One person's broken trail, or two boxes on one person, must not count as two people.
    """
    frames = _distinct(trails, since_s)
    for count in range(len(trails), 0, -1):
        times_s = [time_s for time_s, people in frames.items() if len(people) >= count]
        if times_s and max(times_s) - min(times_s) >= 0.45:
            return count
    return 0


def has_stopped(trail: Trail, now_s: float) -> bool:
    """In sight, and on one spot for longer than a slow walker would be."""
    if now_s - trail.seen_s >= 1 or trail.span_s < _STOPPED_S:
        return False
    drift_m = math.dist(trail.motion.at, trail.motion_at(trail.seen_s - _STOPPED_S).at)
    return drift_m < _DRIFT_M + min(trail.last.doubt_m, _DRIFT_M)
