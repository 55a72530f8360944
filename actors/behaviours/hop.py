"""Finds and measures where feet seem to have left the ground. Whether that was a climb is judged elsewhere."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from actors.behaviours.trail import Trail
from actors.tracking.ground import apparent_stature_m, feet_range_m
from actors.tracking.mount import STATURE_M, Sight

# All are assumptions, checked on rendered climbers and on real crowds in which nobody climbs.
RISE_S, FALL_S = 8.0, 3.5  # the longest that the way up with the time on top, and the way down, may take
WALK_M_S = 2.2  # the briskest
_BRIEFEST_FALL_S = 0.45  # a free fall of 1 m
_UNSEEN_S = 0.5  # for a way up or down that a wall hid
_SHORTEST_M, _TALLEST_M = 1.45, 2.0  # of adults who are wholly in sight


class Sample(NamedTuple):
    """`seen` is the box as it was. In `sight`, feet that were hidden are put where the head says they are."""

    time_s: float
    sight: Sight
    seen: Sight


class Leg(NamedTuple):
    """The way up or the way down, between `low` and the top.

    `range_m_s` is the pace of a walk that would look the same. The shares are of its height: how far the top of the
    box and its foot were really seen to move.
    """

    low: Sample
    lift_m_s: float
    range_m_s: float
    head_share: float
    feet_share: float


class Hop(NamedTuple):
    """`rise` or `fall` is `None` if it was not seen. `around` are the samples on the ground, before and after."""

    lift_m: float
    foot: Sight
    top: Sight
    aloft: list[Sample]
    around: list[Sample]
    off_ground_s: float
    rise: Leg | None
    fall: Leg | None

    @property
    def legs(self) -> list[Leg]:
        return [leg for leg in (self.rise, self.fall) if leg]

    @property
    def ends(self) -> tuple[Sample, Sample]:
        return self.rise.low if self.rise else self.aloft[0], self.fall.low if self.fall else self.aloft[-1]

    @property
    def growth(self) -> float:
        """By what share they seemed taller while aloft. Someone who has really gone that far seems no taller."""
        usual_m = usual_stature_m([sample.seen for sample in self.around])
        return median(apparent_stature_m(sample.seen) for sample in self.aloft) / usual_m - 1

    @property
    def upright(self) -> float:
        """1 for someone who stays upright on a fence, and 0 for someone who really walked that far."""
        return self.growth / max(feet_range_m(self.top) / feet_range_m(self.foot) - 1, 1e-3)


def samples_of(trail: Trail, known: list[Sample] | None = None) -> list[Sample]:
    """As far back as a hop can reach. `known` is an earlier answer, which saves working its samples out again."""
    since_s = trail.seen_s - RISE_S - FALL_S
    kept = known[bisect_left(known, since_s - 1e-6, key=itemgetter(0)) :] if known else []
    pairs = trail.since(kept[-1].time_s + 1e-3 if kept else since_s)
    new = [(time_s, track.sight) for time_s, track in pairs if track.sight and track.sight.feet_in_view]
    if not any(_lacks_legs(sight) for _, sight in new):
        return kept + [Sample(time_s, sight, sight) for time_s, sight in new]
    stature_m = usual_stature_m([sample.seen for sample in kept] + [sight for _, sight in new])
    return kept + [Sample(time_s, whole_body(sight, stature_m), sight) for time_s, sight in new]


def usual_stature_m(sights: Sequence[Sight]) -> float:
    """From the boxes that show an adult from head to foot, if any does."""
    statures_m = (apparent_stature_m(sight) for sight in sights)
    return median([stature_m for stature_m in statures_m if _SHORTEST_M < stature_m < _TALLEST_M] or [STATURE_M])


def _lacks_legs(sight: Sight) -> bool:
    """A box far too short is of someone behind a wall. Their head tells where they are, to a lens well above it."""
    return apparent_stature_m(sight) < _SHORTEST_M and sight.head_in_view and sight.eye[2] > STATURE_M + 1


def whole_body(sight: Sight, stature_m: float) -> Sight:
    """With hidden feet put where the head says they are."""
    if not (sight.feet_in_view and _lacks_legs(sight)):
        return sight
    return replace(sight, feet_slope=max(sight.head_slope / (1 - stature_m / sight.eye[2]), sight.feet_slope))


def base_range_m(ground: Sight) -> float:
    """Near the horizon the feet give any range at all, but nobody is taller than this."""
    return feet_range_m(ground) * _TALLEST_M / max(apparent_stature_m(ground), _TALLEST_M)


def lift_m(ground: Sight, sight: Sight) -> float:
    """How high the feet are, if they are above the place that `ground` shows."""
    return base_range_m(ground) * (ground.feet_slope - sight.feet_slope)


def has_landed(samples: Sequence[Sample]) -> bool:
    """Only then is it known where the ground was."""
    last = samples[-1]
    earlier = next((s for s in reversed(samples) if last.time_s - s.time_s > 0.3), samples[0])
    return lift_m(last.sight, earlier.sight) / (last.time_s - earlier.time_s) < 1.0


def hops(samples: Sequence[Sample], least_m: float) -> Iterator[Hop]:
    """At most one: about the sample that stands highest above both what came before it and what came after."""
    times_s, slopes = [s.time_s for s in samples], [s.sight.feet_slope for s in samples]
    start = max(bisect_left(times_s, times_s[-1] - FALL_S), 1)
    # No lift exceeds the lens's height times the share of its slope that a sample has lost, which rules most out.
    most_share = 1 - least_m / max([s.sight.eye[2] for s in samples]) + 1e-9
    best_m, best, steepest_before = least_m, None, max(slopes[:start])
    for top in range(start, len(samples) - 1):
        if (slope := slopes[top]) > steepest_before:
            steepest_before = slope
        if slope > 0 and (slope > most_share * steepest_before or slope > most_share * max(slopes[top:])):
            continue
        first = min(bisect_left(times_s, times_s[top] - RISE_S), top)
        before, after = slopes.index(max(slopes[first : top + 1]), first), slopes.index(max(slopes[top:]), top)
        foot = before if slopes[before] < slopes[after] else after
        if foot != top and (own_m := lift_m(samples[foot].sight, samples[top].sight)) >= best_m:
            best_m, best = own_m, (samples[foot].sight, samples[top].sight, range(before + 1, after))
    if best:
        yield _measured(samples, *best)


def hops_into_sight(samples: Sequence[Sample], least_m: float) -> Iterator[Hop]:
    """Of someone first seen aloft, who is taken to have started from the level at which they land."""
    if ground := _ground_below(samples, least_m):
        climb = [ground._replace(time_s=samples[0].time_s - _UNSEEN_S), *samples]
        yield from (hop._replace(rise=None) for hop in hops(climb, least_m))


def hops_out_of_sight(samples: Sequence[Sample], least_m: float) -> Iterator[Hop]:
    """Of someone last seen aloft, who is taken to be back at the level from which they rose."""
    if ground := _ground_below(samples[::-1], least_m):
        climb = [*samples, ground._replace(time_s=samples[-1].time_s + _UNSEEN_S)]
        yield from (hop._replace(fall=None) for hop in hops(climb, least_m))


def _ground_below(samples: Sequence[Sample], least_m: float) -> Sample | None:
    """The samples lead away from a moment aloft, in either order. The ground is where a walking pace takes over."""
    start_s, _, aloft = samples[0]
    below = [s for s in samples if s.seen.feet_slope * (1 - least_m / aloft.eye[2]) >= aloft.feet_slope]
    ground = min(below, key=lambda s: feet_range_m(s.sight) + WALK_M_S * abs(s.time_s - start_s), default=None)
    if ground is None:
        return None
    # Most people simply walk towards the camera or away, and keep their stature. That spares the search.
    tallest_m = max(apparent_stature_m(s.seen) for s in samples[: samples.index(ground) + 1])
    return ground if tallest_m > 1.08 * apparent_stature_m(ground.sight) else None


def _measured(samples: Sequence[Sample], foot: Sight, top: Sight, between: range) -> Hop:
    whole_m = lift_m(foot, top)
    shares = [lift_m(foot, sample.sight) / whole_m for sample in samples]
    aloft, highs = ([index for index in between if shares[index] > least] for least in (0.5, 0.8))
    lows = [index for index, share in enumerate(shares) if share < 0.3]
    take_off, landing = lows[bisect_left(lows, highs[0]) - 1], lows[bisect_left(lows, highs[-1])]
    # A box's foot can snap down in one frame, ahead of its top. The fall is judged over as long as a real one takes.
    while landing + 1 in lows and samples[landing].time_s - samples[highs[-1]].time_s < _BRIEFEST_FALL_S:
        landing += 1
    return Hop(
        whole_m,
        foot,
        top,
        [samples[index] for index in aloft],
        [*samples[: aloft[0]], *samples[aloft[-1] + 1 :]],
        samples[aloft[-1] + 1].time_s - samples[aloft[0] - 1].time_s,
        _leg(foot, samples[take_off], samples[highs[0]]),
        _leg(foot, samples[landing], samples[highs[-1]]),
    )


def _leg(foot: Sight, low: Sample, high: Sample) -> Leg:
    slope, seconds = low.sight.feet_slope - high.sight.feet_slope, abs(high.time_s - low.time_s)
    return Leg(
        low,
        base_range_m(foot) * slope / seconds,
        (feet_range_m(high.sight) - feet_range_m(low.sight)) / seconds,
        (low.seen.head_slope - high.seen.head_slope) / slope if high.seen.head_in_view else 1.0,
        (low.seen.feet_slope - high.seen.feet_slope) / slope,
    )
