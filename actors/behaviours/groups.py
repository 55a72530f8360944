"""Several people come together from different sides, or part to different sides."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from actors.behaviours.scene import Finding, Scene, centre, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point

_HUDDLE_M = 2.2  # the radius of a group that stands together
_APART_M = 3.2  # from the group's middle: this far is no longer with it
_SLOW_M_S = 0.7
_ARRIVING_S = 15.0  # arrivals within this time count as simultaneous
_SETTLED_S = 2.5
_HIDDEN_S = 6.0  # in a huddle people hide each other, and stay counted for this long
_ONE_WAY = 0.75  # mean of unit directions: above this, people came or went as one party


def huddles(places: Mapping[Trail, Point], least: int) -> Iterator[tuple[Point, list[Trail]]]:
    """The middle and the members of each close group of at least this many, largest first."""
    left = dict(places)
    while len(left) >= least:
        middles = (
            centre([at for at in left.values() if math.dist(at, seed) < 1.5 * _HUDDLE_M]) for seed in left.values()
        )
        groups = ([trail for trail, at in left.items() if math.dist(at, middle) < _HUDDLE_M] for middle in middles)
        members = max(groups, key=len)
        if len(members) < least:
            return
        yield centre([left.pop(trail) for trail in members]), members


def all_sides(middle: Point, places: Sequence[Point]) -> bool:
    """Whether these places lie round the middle rather than to one side."""
    directions = [((x - middle[0]) / d, (y - middle[1]) / d) for x, y in places if (d := math.dist((x, y), middle))]
    return bool(directions) and math.hypot(*centre(directions)) < _ONE_WAY


def most_at_once(trails: Sequence[Trail], since_s: float) -> int:
    """How many were seen in one frame, more than once. One person's broken trail must not count as two people."""
    counts: dict[float, int] = {}
    for trail in trails:
        for time_s in trail.times_s[trail.index(since_s) :]:
            counts[time_s] = counts.get(time_s, 0) + 1
    return sorted([0, 0, *counts.values()])[-2]


@dataclass(slots=True)
class Gathering:
    kinds = ("gathering",)
    people: int
    _forming: list[tuple[Point, float, bool]] = field(default_factory=list)

    def check(self, scene: Scene) -> Iterator[Finding]:
        now_s, before, self._forming = scene.now_s, self._forming, []
        recent = (trail for trail in scene.trails if now_s - trail.seen_s < _HIDDEN_S and trail.span_s > 1)
        standing = {trail: trail.motion.at for trail in recent if self._stopped(trail, now_s)}
        for middle, members in huddles(standing, self.people):
            known = (state for state in before if math.dist(state[0], middle) < _HUDDLE_M)
            _, since_s, converged = next(known, (middle, now_s, False))
            converged = converged or self._converged(scene, middle, members)
            self._forming.append((middle, since_s, converged))
            if converged and now_s - since_s >= _SETTLED_S:
                sure = confidence(members, len(members), self.people)
                yield Finding("gathering", middle, tuple(members), len(members), sure, 2 * _HUDDLE_M)

    @staticmethod
    def _stopped(trail: Trail, now_s: float) -> bool:
        return trail.motion.speed_m_s < _SLOW_M_S or now_s - trail.seen_s > 1.0

    def _converged(self, scene: Scene, middle: Point, members: Sequence[Trail]) -> bool:
        since_s = scene.now_s - _ARRIVING_S
        arrivals = {
            trail: origin
            for trail in scene.trails
            if math.dist(trail.motion.at, middle) < _APART_M and (origin := _came_from(trail, middle, since_s))
        }
        if len(arrivals) < self.people - 1 or not all_sides(middle, list(arrivals.values())):
            return False
        return most_at_once(list({*members, *arrivals}), since_s) >= self.people


def _came_from(trail: Trail, middle: Point, since_s: float) -> Point | None:
    for index in range(len(trail.tracks) - 1, trail.index(since_s) - 1, -1):
        if math.dist(trail.tracks[index].at, middle) >= _APART_M:
            at = trail.motion_at(trail.times_s[index]).at
            if math.dist(at, middle) >= _APART_M:
                return at
    return None


@dataclass(frozen=True, slots=True)
class Dispersion:
    kinds = ("dispersion",)
    people: int

    def check(self, scene: Scene) -> Iterator[Finding]:
        now_s = scene.now_s
        recent = [trail for trail in scene.trails if now_s - trail.seen_s < 8.0]
        moving = [t for t in recent if now_s - t.seen_s < 2.5 and t.span_s > 0.4 and t.motion.speed_m_s > _SLOW_M_S]
        if len(moving) < self.people:
            return
        for ago_s in (2.5, 4.0, 6.0):
            then_s = now_s - ago_s
            # Whoever was hidden in the group is first seen as they step out of it.
            origins = {trail: trail.motion_at(then_s).at for trail in moving if trail.times_s[0] < now_s - 0.9}
            for middle, members in huddles(origins, self.people):
                gone = [trail for trail in members if _is_leaving(trail, middle)]
                if (
                    len(gone) >= self.people
                    and all_sides(middle, [trail.motion.at for trail in gone])
                    and most_at_once(gone, then_s) >= self.people
                    and self._were_together(scene, middle, then_s)
                ):
                    sure = confidence(gone, len(gone), self.people)
                    yield Finding("dispersion", middle, tuple(gone), len(gone), sure, 2 * _APART_M)
                    return

    def _were_together(self, scene: Scene, middle: Point, then_s: float) -> bool:
        """Walkers whose paths merely cross also part to all sides, but a moment earlier they were not in step."""
        earlier_s = then_s - _SETTLED_S
        velocities = [
            trail.motion_at(earlier_s).velocity
            for trail in scene.trails
            if trail.times_s[0] <= earlier_s <= trail.seen_s + 1
            and all(math.dist(trail.motion_at(time_s).at, middle) < _HUDDLE_M for time_s in (earlier_s, then_s))
        ]
        in_step = (sum(math.dist(own, other) < _SLOW_M_S for other in velocities) for own in velocities)
        return max(in_step, default=0) >= max(self.people - 2, 2)


def _is_leaving(trail: Trail, middle: Point) -> bool:
    (x, y), (east, north), _ = trail.motion
    away_m = math.dist((x, y), middle)
    return away_m >= _APART_M and ((x - middle[0]) * east + (y - middle[1]) * north) / away_m > _SLOW_M_S
