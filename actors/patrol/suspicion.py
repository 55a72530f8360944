"""Who is worth watching now, and why. Each reason is the first half of what one of the rules needs to see."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from actors.behaviours.huddle import is_standing
from actors.behaviours.trail import CLEAR_SCORE, Motion, Trail
from actors.geometry import Point, angle_between_deg
from actors.patrol.company import Company
from actors.patrol.fences import Fences
from actors.tracking.ground import apparent_stature_m
from actors.zone import Zone

# All assumed.
_MOVING_S = 0.45  # in sight for this long, someone's speed is roughly known
_FAST_SHARE = 0.85  # of a runner's speed
_AHEAD_S = 4.0  # how far ahead a course is taken seriously
_AT_FENCE_M = 1.0
_GIANT_M = 2.3  # whoever seems this tall is off the ground
_BEND_DEG, _BEND_S = 33.0, (2.0, 3.2)  # between the halves of a stretch of this length
_STROLL_M_S = 0.6
_WANDER_S, _HEADWAY = (5.0, 14.0), 0.45  # over such a time, a wanderer gets less than this share of their walk away


class Reason(NamedTuple):
    """It holds for `lasts_s` after it was last seen, is worth `patience_s` of watching, and needs `room_m` of view to
    each side. An alert of a kind that it `leads_to` settles it, and so does one that it may be `part_of`."""

    name: str
    urgency: float
    lasts_s: float
    patience_s: float
    room_m: float
    leads_to: tuple[str, ...] = ()
    part_of: tuple[str, ...] = ()


CROWDS = ("gathering", "dispersion")
RUNNING = Reason("running", 6, 0.7, 4, 5, ("running",))
CLIMBING = Reason("climbing", 6, 2.5, 10, 3, ("fence_jump",))
CROWDING = Reason("crowding", 5, 4.0, 18, 6, CROWDS)
NEARING_FENCE = Reason("nearing a fence", 4.5, 1.2, 7, 3, ("fence_jump",))
TRESPASSING = Reason("trespassing", 4.5, 0.7, 6, 3)
TURNING = Reason("turning", 4, 1.5, 22, 5, ("circling",), CROWDS)
IN_COMPANY = Reason("in company", 3.5, 0.7, 5, 6, CROWDS)
UNKNOWN = Reason("unknown", 3, 0.0, 4, 5)
LINGERING = Reason("lingering", 2, 0.0, 3, 2, ("loitering",), ("gathering",))


@dataclass(frozen=True, slots=True)
class Rules:
    """What the node's rules are set to. `kinds` are the alerts that it can raise."""

    kinds: Collection[str]
    running_m_s: float
    loitering_s: float
    crowd: int


class Grounds(NamedTuple):
    """For a reason: until when it holds, and the place to watch if that is not wherever the person goes."""

    until_s: float
    scene: Point | None


@dataclass(slots=True, eq=False)
class Case:
    """What is known of one person. They have been in sight from `since_s` to `seen_s`, and for `looked_s` since they
    last left their `course`."""

    trail: Trail
    since_s: float
    seen_s: float
    looked_s: float = 0.0
    missed_s: float = 0.0
    walks: bool = False
    course: tuple[float, Motion] | None = None
    stood: tuple[float, Point] | None = None
    grounds: dict[Reason, Grounds] = field(default_factory=dict)
    spent_s: dict[Reason, float] = field(default_factory=dict)
    resting_s: dict[Reason, float] = field(default_factory=dict)
    alerted_s: dict[tuple[str, str | None], float] = field(default_factory=dict)

    def note_walk(self) -> None:
        """Call it after a change to their times or their trail."""
        self.walks = self.seen_s - self.since_s >= _MOVING_S and not is_standing(self.trail.motion)

    def place(self, time_s: float) -> Point:
        """Where they should be."""
        return self.trail.motion.after(min(time_s - self.seen_s, _BEND_S[0])) if self.walks else self.trail.last.at


def reasons(
    case: Case, index: int, company: Company, rules: Rules, fences: Fences, zones: Sequence[Zone]
) -> Iterator[tuple[Reason, Point | None]]:
    """What the latest frame gives to suspect someone in it of, and the scene of that. `zones` are the armed ones."""
    motion = case.trail.motion
    goal = motion.after(_AHEAD_S * case.walks)
    if _is_aloft(case.trail):  # Their place on the ground leaps away, and must not be chased.
        known = case.grounds.get(CLIMBING)
        yield CLIMBING, known.scene if known else case.trail.motion_at(case.seen_s - 1).at
        return
    if NEARING_FENCE in case.grounds and fences.distance_m(motion.at) < _AT_FENCE_M:
        yield CLIMBING, motion.at
    if case.walks and motion.speed_m_s >= _FAST_SHARE * rules.running_m_s:
        yield RUNNING, None
    elif case.walks and company.is_alone(index) and (_bends(case) or _wanders(case)):
        yield TURNING, None  # Companions hide each other's feet, which bends their tracks.
    elif case.walks and fences.is_crossed(motion.at, goal):
        yield NEARING_FENCE, None
    if any(_may_set_off(zone, motion.at, goal) and (zone.kind, zone.name) not in case.alerted_s for zone in zones):
        yield TRESPASSING, None
    if company.in_party(index, least := rules.crowd - 1):  # one may well be hidden
        yield IN_COMPANY, None
        if middle := company.crowd_at(index, least):
            yield CROWDING, middle


def _is_aloft(trail: Trail) -> bool:
    sight, clear = trail.last.sight, trail.last.score >= CLEAR_SCORE
    return sight is not None and clear and sight.feet_in_view and apparent_stature_m(sight) > _GIANT_M


def _may_set_off(zone: Zone, at: Point, goal: Point) -> bool:
    if zone.depth(at) < -math.dist(at, goal) - 0.1:
        return False
    if zone.line:
        return zone.is_crossed(at, goal)
    steps = ((at[0] + (goal[0] - at[0]) * step / 4, at[1] + (goal[1] - at[1]) * step / 4) for step in range(5))
    return any(zone.depth(step) >= 0 for step in steps)


def _bends(case: Case) -> bool:
    trail, span_s = case.trail, min(case.seen_s - case.since_s, _BEND_S[1])
    start, stop = trail.index(case.seen_s - span_s), len(trail.tracks)
    middle = trail.index(case.seen_s - span_s / 2)
    if span_s < _BEND_S[0] or not start < middle < stop - 1:
        return False
    first, second = trail.fit(start, middle + 1), trail.fit(middle, stop)
    bend_deg = angle_between_deg(second.velocity, first.velocity)
    return bend_deg >= _BEND_DEG and min(first.speed_m_s, second.speed_m_s) >= _STROLL_M_S


def _wanders(case: Case) -> bool:
    """Whether they walk without getting anywhere. This needs no unbroken sight of them."""
    trail, motion = case.trail, case.trail.motion
    start = trail.index(case.seen_s - _WANDER_S[1])
    if (span_s := case.seen_s - trail.times_s[start]) < _WANDER_S[0]:
        return False
    then = trail.motion_at(trail.times_s[start] + 1)
    pace_m_s = min(motion.speed_m_s, then.speed_m_s)
    return pace_m_s >= _STROLL_M_S and math.dist(then.at, motion.at) < _HEADWAY * pace_m_s * span_s
