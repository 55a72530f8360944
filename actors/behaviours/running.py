"""Someone keeps up a speed that no walker does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from actors.behaviours.fence_jump import could_be_climbing
from actors.behaviours.hop import whole_body
from actors.behaviours.huddle import could_have_slipped, is_standing
from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Motion, Trail
from actors.tracking.ground import feet_range_m
from actors.tracking.mount import STATURE_M

_HOLD_S = 1.5
_GLIMPSE_S, _PLAINLY = 0.95, 1.25  # a shorter time will do for so many times the speed, across the view
_WANDER = 0.05  # the share that a wandering box can add to a speed for that long; thrice as much along the view
_DEVIATIONS = 1.5
_SLIP_M, _SLIP_DEVIATIONS = 0.6, 5.0  # how far a box can be drawn by one that it touches: a body's width, or in range
_FASTEST_M_S = 10.0  # beyond a sprinter, it is the track that leaps
_UNSEEN_SHARE = 0.7
_CROWD, _BOLT_S, _BOLT_TIMES = 3, 2.5, 3.5  # to bolt is to go so many times as fast as so long before
_GROUP_M = 12.0  # runners this close are one incident


@dataclass(frozen=True, slots=True)
class Running:
    kinds = ("running",)
    speed_m_s: float

    def check(self, scene: Scene) -> Iterator[Finding]:
        for trail in scene.present:
            if trail.motion.speed_m_s < self.speed_m_s / 2 or not trail.is_credible:
                continue
            speed_m_s = self._held_speed(trail, scene)
            if self.speed_m_s <= speed_m_s < max(_FASTEST_M_S, 2 * self.speed_m_s) and not could_be_climbing(trail):
                sure = confidence([trail], speed_m_s, self.speed_m_s)
                yield Finding("running", trail.motion.at, (trail,), speed_m_s, sure, _GROUP_M)
        yield from self._flight(scene)

    def _flight(self, scene: Scene) -> Iterator[Finding]:
        """Several make off at once. Their errors differ, so none needs to be beyond doubt."""
        fleeing = [trail for trail in scene.present if self.speed_m_s <= trail.motion.speed_m_s < _FASTEST_M_S]
        if len(fleeing) >= _CROWD and sum(map(_has_bolted, fleeing)) >= _CROWD - 1:
            speed_m_s = median(trail.motion.speed_m_s for trail in fleeing)
            sure = confidence(fleeing, speed_m_s, self.speed_m_s)
            yield Finding("running", fleeing[0].motion.at, tuple(fleeing), speed_m_s, sure, _GROUP_M)

    def _held_speed(self, trail: Trail, scene: Scene) -> float:
        """The speed over the last moments, less its doubt. Longer stretches serve where the range is unsure."""
        glimpsed_m_s = self._speed_since(trail, scene, trail.seen_s - _GLIMPSE_S) * trail.share_across
        margin = 1 + _WANDER + 2 * _WANDER * trail.share_along if trail.last.sight else 1.0
        readings = (
            (self._speed_since(trail, scene, trail.seen_s - 2 * _HOLD_S), 1.0),
            (self._speed_since(trail, scene, trail.seen_s - _HOLD_S), margin),
            (glimpsed_m_s, _PLAINLY),
        )
        return max((speed_m_s for speed_m_s, times in readings if speed_m_s >= times * self.speed_m_s), default=0.0)

    def _speed_since(self, trail: Trail, scene: Scene, since_s: float) -> float:
        stop = len(trail.times_s)
        start = min(trail.index(since_s + 2e-6) - 1, stop - 3)
        if start < 0 or trail.seen_s - trail.times_s[start] > 3 * _HOLD_S:
            return 0.0
        middle = min(max(trail.index((trail.times_s[start] + trail.seen_s) / 2), start + 1), stop - 2)
        # A track that leaps to another person is fast in one half only. Halves also let a runner turn.
        if (second := trail.fit(middle, stop)).speed_m_s < 0.8 * self.speed_m_s:
            return 0.0
        if (first := trail.fit(start, middle + 1)).speed_m_s < 0.8 * self.speed_m_s or _leaps(trail, start):
            return 0.0
        if not trail.is_firm(since_s) or _changes_size(trail, start) or trail.could_be_a_dog(middle):
            return 0.0
        whole = trail.fit(start, stop)
        if trail.last.sight is None:
            return (first.speed_m_s + second.speed_m_s) / 2
        if _was_mostly_unseen(trail, start):
            return 0.0
        return whole.speed_m_s * _true_scale(trail, start) - _allowance_m_s(trail, scene, start, whole)


def _true_scale(trail: Trail, start: int) -> float:
    """With their legs behind a wall, someone is placed too far off and seems as much too fast. The head is right."""
    sights = [track.sight for track in trail.tracks[start:] if track.sight]
    return median(feet_range_m(whole_body(sight, STATURE_M)) / feet_range_m(sight) for sight in sights)


def _allowance_m_s(trail: Trail, scene: Scene, start: int, whole: Motion) -> float:
    """How much of the speed from this sample on may be the box's doing."""
    since_s = trail.times_s[start]
    doubt_m, seconds = median(track.doubt_m for track in trail.tracks[start:]), trail.seen_s - since_s
    # A box's error lasts for a second or so, and does not average out as the fit assumes.
    allowance_m_s = _DEVIATIONS * trail.share_along * max(whole.doubt_m_s, doubt_m / seconds)
    if could_have_slipped(trail, scene.trails, since_s, trail.seen_s):
        return max(allowance_m_s, _SLIP_M / seconds, _SLIP_DEVIATIONS * trail.share_along * doubt_m / seconds)
    return allowance_m_s


def _was_mostly_unseen(trail: Trail, start: int) -> bool:
    """Across one long gap, the trail may have been handed to someone else."""
    times_s = trail.times_s[start:]
    return max(later - earlier for earlier, later in pairwise(times_s)) > _UNSEEN_SHARE * (times_s[-1] - times_s[0])


def _has_bolted(trail: Trail) -> bool:
    before = trail.motion_at(trail.seen_s - _BOLT_S)
    sudden = trail.span_s > _BOLT_S and (is_standing(before) or trail.motion.speed_m_s > _BOLT_TIMES * before.speed_m_s)
    since_s = trail.seen_s - _HOLD_S
    return sudden and trail.is_credible and trail.is_firm(since_s) and not _leaps(trail, trail.index(since_s))


def _changes_size(trail: Trail, start: int) -> bool:
    """Legs that come out from behind a wall bring the box's foot nearer at a stroke, and its person seems to grow."""
    statures_m = trail.statures_m(start)
    third = len(statures_m) // 3
    ends_m = (median(statures_m[:third]), median(statures_m[-third:])) if third else (0, 0)
    return max(ends_m) > (1.2 - 0.11 * trail.share_along) * min(ends_m)


def _leaps(trail: Trail, start: int) -> bool:
    """Whether one step between frames makes up far more of the way than of the time."""
    times_s, places = trail.times_s[start:], [track.at for track in trail.tracks[start:]]
    steps_m = [math.dist(*ends) for ends in pairwise(places)]
    way_m, whole_s = sum(steps_m), times_s[-1] - times_s[0]
    shares = (min((b - a) / whole_s, 1.5 / len(steps_m)) for a, b in pairwise(times_s))  # a gap is no excuse
    return any(step_m / way_m > 0.35 + share for step_m, share in zip(steps_m, shares, strict=True))
