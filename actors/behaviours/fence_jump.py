"""Someone leaves the ground and comes down again.

A camera cannot tell up from away: from a 5 m mast, feet 1.5 m up a fence 18 m off seem to stand at 25.7 m.
So a climb shows as a dash out along the line of sight and back. What tells it from a real walk there and back is
that the climber does not shrink with the distance, falls faster than anyone walks, and stays on one spot.
"""

import math
from collections.abc import Iterator

from actors.behaviours.hop import (
    RISE_S,
    WALK_M_S,
    Hop,
    Sample,
    base_range_m,
    has_landed,
    hops,
    hops_into_sight,
    hops_out_of_sight,
    samples_of,
    usual_stature_m,
)
from actors.behaviours.huddle import could_have_slipped
from actors.behaviours.scene import Every, Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.tracking.ground import apparent_stature_m, feet_range_m

# All are assumptions, checked on rendered climbers and on real crowds in which nobody climbs.
_BRIEFEST_S, _LONGEST_S = 0.6, 7.0  # off the ground; any briefer, and it is one stray box
_DASH_S = 2.0  # no way up keeps the pace of a run for longer
_EVERY_S = 0.45
_HIGHEST_M = 2.6
_PLAIN_LIFT_M = 1.0  # what doubtful evidence must show
_GONE_S = 1.0  # unseen for this long, someone is behind something
_SIDEWAYS_M, _SIDEWAYS_M_S = 1.2, 0.7  # the most that getting over a fence takes anyone across the view
_HEAD_SHARE = 0.35  # of the lift: a climber crouches, but feet that are merely hidden move no head
_FEET_SHARE = 0.6  # and someone who squats and stands up moves no feet
_CLAMBER_M_S, _FREE_FALL_M_S = 0.4, 6.0  # the slowest way up, and the end of a drop from 1.8 m
_CLIMB_DOWN_M_S, _DROP_M_S = 1.6, 4.0  # apparent speeds along the line of sight


def could_be_climbing(trail: Trail) -> bool:
    """Whether a fast move along the line of sight may yet turn out to be the way up a fence, or down it."""
    samples = samples_of(trail)
    if len(samples) < 2:
        return False
    last, (east, north) = samples[-1], trail.motion.velocity
    across_m_s = abs(east * last.sight.bearing[1] - north * last.sight.bearing[0])
    if across_m_s > WALK_M_S:
        return False
    if east * last.sight.bearing[0] + north * last.sight.bearing[1] > 0:
        earlier_s = last.time_s - _DASH_S
        was_walking = trail.times_s[0] < earlier_s and trail.motion_at(earlier_s).speed_m_s < WALK_M_S
        before = [s.seen for s in samples if s.time_s < last.time_s - 1] or [samples[0].seen]
        if was_walking or apparent_stature_m(last.sight) > 1.1 * usual_stature_m(before):
            return True
    return any(hops(samples, 0.3))


class FenceJump:
    kinds = ("fence_jump",)

    def __init__(self, lift_m: float) -> None:
        self.lift_m, self._check = lift_m, Every(_EVERY_S)
        self._samples: dict[Trail, list[Sample]] = {}

    def check(self, scene: Scene) -> Iterator[Finding]:
        if not self._check.is_due(scene.now_s):
            return
        lately = (trail for trail in scene.trails if trail.last.sight and scene.now_s - trail.seen_s < 2 * _GONE_S)
        self._samples = {trail: samples_of(trail, self._samples.get(trail)) for trail in lately}
        for trail, samples in self._samples.items():
            if hop := next((hop for hop in self._hops(trail, samples, scene) if _is_climb(hop, trail, scene)), None):
                at = hop.foot.at(feet_range_m(hop.foot))
                yield Finding("fence_jump", at, (trail,), hop.lift_m, confidence([trail], hop.lift_m, self.lift_m))

    def _hops(self, trail: Trail, samples: list[Sample], scene: Scene) -> Iterator[Hop]:
        """A wall hides whoever is behind it, so a climb over one may begin or end unseen."""
        if len(samples) < 3:
            return
        if scene.now_s - trail.seen_s >= _GONE_S:
            yield from hops_out_of_sight(samples, self.lift_m)
        elif has_landed(samples):
            yield from hops(samples, self.lift_m)
            if trail.span_s < RISE_S:
                yield from hops_into_sight(samples, self.lift_m)


def _is_climb(hop: Hop, trail: Trail, scene: Scene) -> bool:
    """Plain evidence stands by itself. Any less must come from someone who is alone, and stays on one spot."""
    if not _is_possible(hop) or not trail.is_firm(hop.aloft[0].time_s - 1):
        return False
    growth, upright = hop.growth, hop.upright
    if hop.rise and hop.fall:
        up_m_s, down_m_s = hop.rise.range_m_s, hop.fall.range_m_s
        if 0.6 <= upright <= 1.4 and growth >= 0.18 and hop.lift_m >= _PLAIN_LIFT_M and down_m_s >= WALK_M_S:
            return True
        grows = upright >= 0.45 and growth >= 0.1
        # A crouch hides most of the growth, and then it is the pace that tells.
        by_a_wall = min(hop.rise.feet_share, hop.fall.feet_share) < 0.5
        drops = down_m_s >= _DROP_M_S and len(hop.aloft) >= 2
        scrambles = growth >= 0.05 and hop.rise.lift_m_s >= _CLAMBER_M_S and (by_a_wall or drops)
        vaults = by_a_wall and up_m_s >= _DROP_M_S
        likely = down_m_s >= _CLIMB_DOWN_M_S and (grows or scrambles or vaults)
    else:
        sudden = hop.legs[0].range_m_s >= _DROP_M_S and hop.lift_m >= _PLAIN_LIFT_M
        likely = sudden and upright >= 0.3 and growth >= 0.12 and len(hop.aloft) >= 2
    likely = likely and upright <= 1.6 and _is_on_one_spot(hop)
    return likely and not could_have_slipped(trail, scene.trails, hop.aloft[0].time_s, hop.ends[1].time_s)


def _is_possible(hop: Hop) -> bool:
    """Whether its height and its length are those of a climb, and the whole body made it."""
    return (
        max(hop.lift_m, apparent_stature_m(hop.foot)) <= _HIGHEST_M
        and hop.off_ground_s >= _BRIEFEST_S
        and hop.aloft[-1].time_s - hop.aloft[0].time_s <= _LONGEST_S
        and (hop.fall is None or hop.fall.lift_m_s <= _FREE_FALL_M_S)
        and hop.legs[-1].head_share >= _HEAD_SHARE
        and any(leg.feet_share >= _FEET_SHARE for leg in hop.legs)
    )


def _is_on_one_spot(hop: Hop) -> bool:
    """Someone whose box only slipped has walked on meanwhile."""
    start, end = hop.ends
    sideways_m = base_range_m(hop.foot) * math.dist(start.sight.bearing, end.sight.bearing)
    return sideways_m < min(_SIDEWAYS_M, _SIDEWAYS_M_S * (end.time_s - start.time_s))
