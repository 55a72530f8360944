"""Someone leaves the ground and comes down again.

A camera cannot tell up from away: from a 5 m mast, feet 1.5 m up a fence 18 m off seem to stand at 25.7 m.
So a climb shows as a dash out along the line of sight and back. What tells it from a real walk there and back is
that the climber does not shrink with the distance, and falls faster than anyone walks.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from actors.behaviours.scene import Every, Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import overlap
from actors.tracking.ground import apparent_stature_m, feet_range_m
from actors.tracking.mount import STATURE_M, Sight

# All are assumptions, checked on rendered climbers and on real crowds in which nobody climbs.
_RISE_S, _FALL_S = 8.0, 3.5  # the longest that the way up with the time on top, and the way down, may take
_BRIEFEST_S, _LONGEST_S = 0.6, 7.0  # off the ground; any briefer, and it is one stray box
_DASH_S = 2.0  # no way up keeps the pace of a run for longer
_EVERY_S = 0.45
_HIGHEST_M = 2.6
_PLAIN_LIFT_M = 1.0  # what doubtful evidence must show
_SHORTEST_M, _TALLEST_M = 1.3, 2.0
_HEAD_SHARE = 0.4  # of the feet's lift: a climber crouches, but feet that are merely hidden lift no head
_FREE_FALL_M_S = 6.0  # the end of a drop from 1.8 m
_CLIMB_DOWN_M_S, _WALK_M_S, _DROP_M_S = 1.6, 2.2, 4.0  # apparent speeds along the line of sight


class _Sample(NamedTuple):
    time_s: float
    sight: Sight


class _Hop(NamedTuple):
    lift_m: float
    foot: _Sample
    top: _Sample
    aloft: list[_Sample]


def _whole(sight: Sight) -> Sight:
    """A box far too short is of someone behind a wall. Their head still tells where their feet are."""
    head_below_m = sight.eye[2] - STATURE_M
    if head_below_m < 1 or not sight.head_in_view or apparent_stature_m(sight) > _SHORTEST_M:
        return sight
    return replace(sight, feet_slope=max(sight.head_slope * sight.eye[2] / head_below_m, sight.feet_slope))


def _samples(trail: Trail, seconds: float, known: list[_Sample] | None = None) -> list[_Sample]:
    """`known` is an earlier answer, which saves working its samples out again."""
    since_s = trail.seen_s - seconds
    kept = known[bisect_left(known, since_s - 1e-6, key=itemgetter(0)) :] if known else []
    pairs = trail.since(kept[-1].time_s + 1e-3 if kept else since_s)
    whole = ((time_s, track.sight) for time_s, track in pairs if track.sight and track.sight.feet_in_view)
    return kept + [_Sample(time_s, _whole(sight)) for time_s, sight in whole]


def _base_range_m(ground: Sight) -> float:
    """Near the horizon the feet give any range at all, but nobody is taller than this."""
    return feet_range_m(ground) * _TALLEST_M / max(apparent_stature_m(ground), _TALLEST_M)


def _lift_m(ground: Sight, sight: Sight) -> float:
    """How high the feet are, if they are above the place that `ground` shows."""
    return _base_range_m(ground) * (ground.feet_slope - sight.feet_slope)


def _highest_hop(samples: Sequence[_Sample], least_m: float) -> _Hop | None:
    """The sample that stands highest above both what came before it and what came after."""
    times_s, slopes = [s.time_s for s in samples], [s.sight.feet_slope for s in samples]
    start = max(bisect_left(times_s, times_s[-1] - _FALL_S), 1)
    # No lift exceeds the lens's height times the share of its slope that a sample has lost, which rules most out.
    most_share = 1 - least_m / max([s.sight.eye[2] for s in samples]) + 1e-9
    lift_m, best, steepest_before = least_m, None, max(slopes[:start])
    for top in range(start, len(samples) - 1):
        if (slope := slopes[top]) > steepest_before:
            steepest_before = slope
        if slope > 0 and (slope > most_share * steepest_before or slope > most_share * max(slopes[top:])):
            continue
        first = min(bisect_left(times_s, times_s[top] - _RISE_S), top)
        before, after = slopes.index(max(slopes[first : top + 1]), first), slopes.index(max(slopes[top:]), top)
        foot = before if slopes[before] < slopes[after] else after
        if foot != top and (own_m := _lift_m(samples[foot].sight, samples[top].sight)) >= lift_m:
            lift_m, best = own_m, (samples[foot], samples[top], samples[before + 1 : after])
    if best is None:
        return None
    ground, highest, between = best
    return _Hop(lift_m, ground, highest, [s for s in between if _lift_m(ground.sight, s.sight) > lift_m / 2])


def _usual_stature_m(trail: Trail, before_s: float) -> float:
    samples = _samples(trail, 20)
    return median(apparent_stature_m(s.sight) for s in [s for s in samples if s.time_s < before_s] or samples[:1])


def could_be_climbing(trail: Trail) -> bool:
    """Whether a fast move along the line of sight may yet turn out to be the way up a fence, or down it."""
    samples = _samples(trail, _RISE_S + _FALL_S)
    if len(samples) < 2:
        return False
    last, (east, north) = samples[-1], trail.motion.velocity
    across_m_s = abs(east * last.sight.bearing[1] - north * last.sight.bearing[0])
    if across_m_s > _WALK_M_S:
        return False
    if east * last.sight.bearing[0] + north * last.sight.bearing[1] > 0:
        earlier_s = last.time_s - _DASH_S
        was_walking = trail.times_s[0] < earlier_s and trail.motion_at(earlier_s).speed_m_s < _WALK_M_S
        if was_walking or apparent_stature_m(last.sight) > 1.1 * _usual_stature_m(trail, last.time_s - 1):
            return True
    return _highest_hop(samples, 0.3) is not None


class FenceJump:
    kinds = ("fence_jump",)

    def __init__(self, lift_m: float) -> None:
        self.lift_m, self._check = lift_m, Every(_EVERY_S)
        self._samples: dict[Trail, list[_Sample]] = {}

    def check(self, scene: Scene) -> Iterator[Finding]:
        if not self._check.is_due(scene.now_s):
            return
        self._samples = {t: _samples(t, _RISE_S + _FALL_S, self._samples.get(t)) for t in scene.present if t.last.sight}
        for trail, samples in self._samples.items():
            hop = _highest_hop(samples, self.lift_m) if len(samples) > 2 else None
            if (
                hop
                and _has_landed(samples)
                and trail.is_firm(hop.aloft[0].time_s - 1)
                and _is_climb(hop, samples, trail, scene)
            ):
                at = hop.foot.sight.at(feet_range_m(hop.foot.sight))
                yield Finding("fence_jump", at, (trail,), hop.lift_m, confidence([trail], hop.lift_m, self.lift_m))


def _has_landed(samples: Sequence[_Sample]) -> bool:
    """Only then is it known where the ground was."""
    last = samples[-1]
    earlier = next((s for s in reversed(samples) if last.time_s - s.time_s > 0.3), samples[0])
    return _lift_m(last.sight, earlier.sight) / (last.time_s - earlier.time_s) < 1.0


def _is_climb(hop: _Hop, samples: Sequence[_Sample], trail: Trail, scene: Scene) -> bool:
    foot = hop.foot.sight
    high = next(s for s in reversed(hop.aloft) if _lift_m(foot, s.sight) > 0.8 * hop.lift_m)
    low = next(s for s in samples if s.time_s > high.time_s and _lift_m(foot, s.sight) < 0.3 * hop.lift_m)
    drop_m_s = (_lift_m(foot, high.sight) - _lift_m(foot, low.sight)) / (low.time_s - high.time_s)
    return_m_s = (feet_range_m(high.sight) - feet_range_m(low.sight)) / (low.time_s - high.time_s)
    if return_m_s < _CLIMB_DOWN_M_S or drop_m_s > _FREE_FALL_M_S or not _is_possible(hop, samples):
        return False
    growth = median(apparent_stature_m(s.sight) for s in hop.aloft) / _usual_stature_m(trail, hop.aloft[0].time_s) - 1
    # 1 for someone who stays upright on the fence, and 0 for someone who really walked that far.
    upright = growth / max(feet_range_m(hop.top.sight) / feet_range_m(foot) - 1, 1e-3)
    plain = 0.6 <= upright <= 1.4 and growth >= 0.18 and hop.lift_m >= _PLAIN_LIFT_M and return_m_s >= _WALK_M_S
    climbs_down = 0.45 <= upright <= 1.6 and growth >= 0.1
    least_growth = -0.1 if hop.lift_m >= 1.2 * _PLAIN_LIFT_M else 0.05  # a deep crouch hides all the growth
    crouches_and_drops = growth > least_growth and upright <= 1.6 and return_m_s >= _DROP_M_S
    likely = len(hop.aloft) >= 2 and (climbs_down or crouches_and_drops)
    return plain or (likely and not _in_a_crowd(trail, scene, hop.aloft[0].time_s, low.time_s))


def _is_possible(hop: _Hop, samples: Sequence[_Sample]) -> bool:
    """Whether its height and its length are those of a climb, and the head went up with the feet."""
    foot, first, last = hop.foot.sight, samples.index(hop.aloft[0]), samples.index(hop.aloft[-1])
    head_lift_m = max(_base_range_m(foot) * (foot.head_slope - s.sight.head_slope) for s in hop.aloft)
    return (
        max(hop.lift_m, apparent_stature_m(foot)) <= _HIGHEST_M
        and samples[last + 1].time_s - samples[first - 1].time_s >= _BRIEFEST_S
        and samples[last].time_s - samples[first].time_s <= _LONGEST_S
        and (head_lift_m >= _HEAD_SHARE * hop.lift_m or not all(s.sight.head_in_view for s in hop.aloft))
    )


def _in_a_crowd(trail: Trail, scene: Scene, start_s: float, end_s: float) -> bool:
    """Whether the box touched another for a part of this time. A box that slips to the person behind also rises."""
    own = {time_s: track.box for time_s, track in trail.since(start_s) if track.box and time_s <= end_s}
    others = (pair for other in scene.trails if other is not trail for pair in other.since(start_s))
    touching = {time_s for time_s, track in others if time_s in own and track.box and overlap(own[time_s], track.box)}
    return len(touching) > 0.15 * len(own)
