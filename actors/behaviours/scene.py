"""Everyone's trails, which is all that a behaviour is shown, and what a behaviour answers."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Protocol

from actors.behaviours.trail import CLEAR_SCORE, Trail
from actors.geometry import Point, overlap
from actors.messages import CalendarTime, Track, moment_at
from actors.tracking.boxes import CONFIDENT_SCORE
from actors.tracking.mount import Sightlines

_KEEP_S = 30.0  # an unseen trail outlasts one turn of the slowest usual sweep
_RESUME_S = 3.0  # how long a walker may be lost and still be recognised by their course
_RESUME_M = 1.0  # assumed: two people are seldom closer than this
_MOST_IDENTITIES = 32  # of one trail: a flickering box on someone who stays gets a new one every few seconds


@dataclass(frozen=True, slots=True)
class Finding:
    """A behaviour seen now. A rule repeats it for as long as it holds; only the first becomes an alert.

    Findings of one kind and zone within `reach_m` of each other are one incident.
    """

    kind: str
    at: Point
    trails: tuple[Trail, ...]
    measurement: float
    confidence: float = 1.0
    reach_m: float = 0.0
    zone: str | None = None


class Scene:
    """`present` are the people in the latest frame; `trails` also has those lost in the last half minute."""

    def __init__(self) -> None:
        self.now_s = -math.inf
        self.calendar: CalendarTime | None = None
        self.present: list[Trail] = []
        self.trails: list[Trail] = []
        self._by_identity: dict[int, Trail] = {}
        self._sightlines: Sightlines | None = None

    @property
    def moment(self) -> datetime | None:
        """The local date and time, if the node knows it."""
        return moment_at(self.calendar, max(self.now_s, 0))

    def sees(self, place: Point) -> bool:
        """Whether the latest frame covers this place."""
        return self._sightlines is None or self._sightlines.sees(place)

    def advance(self, time_s: float, tracks: Sequence[Track], sightlines: Sightlines | None = None) -> None:
        self.now_s, self._sightlines = time_s, sightlines
        if any(time_s - trail.seen_s >= _KEEP_S for trail in self.trails):
            self.trails = [trail for trail in self.trails if time_s - trail.seen_s < _KEEP_S]
            self._by_identity = {key: each for key, each in self._by_identity.items() if time_s - each.seen_s < _KEEP_S}
        # When two identities that shared a trail turn out to be two people, the clearer keeps it.
        owners: dict[Trail, Track] = {}
        newcomers = []
        for track in sorted(tracks, key=attrgetter("score"), reverse=True):
            trail = self._by_identity.get(track.identity)
            if trail is None or trail in owners or _has_moved_on(trail, track):
                newcomers.append(track)
            else:
                owners[trail] = track
        for track in newcomers:
            if trail := _outshone(track, owners):
                del owners[trail]
        for trail, track in owners.items():
            trail.add(time_s, track)
        for track in newcomers:
            if trail := self._resumed(track, owners):
                self._shed_identities(trail)
                trail.add(time_s, track)
            owners[trail := trail or Trail(time_s, track)] = track
            self._by_identity[track.identity] = trail
            self.trails = list(dict.fromkeys(self._by_identity.values()))
        self.present = list(owners)

    def _shed_identities(self, trail: Trail) -> None:
        former = [key for key, each in self._by_identity.items() if each is trail]
        for key in former[: 1 - _MOST_IDENTITIES]:
            del self._by_identity[key]

    def _resumed(self, track: Track, taken: Container[Trail]) -> Trail | None:
        """A new identity just where a lost person was heading is that person. A table's identities are trusted."""
        best_m, best = _RESUME_M + track.doubt_m, None
        for trail in self.trails if track.box else ():
            if trail not in taken and (gap_s := self.now_s - trail.seen_s) <= _RESUME_S:
                off_m = math.dist(track.at, trail.motion.after(gap_s))
                if gap_s <= _RESUME_S / 2 and _same_sight(track, trail.last):
                    off_m = min(off_m, 0.9 * _RESUME_M)
                if off_m < best_m:
                    best_m, best = off_m, trail
        return best


def _outshone(new: Track, owners: Mapping[Trail, Track]) -> Trail | None:
    """The trail whose faint box has failed to follow someone, if this clear one shows them and nobody else is by."""
    if new.box is None or new.score < CLEAR_SCORE:
        return None
    match [(trail, old) for trail, old in owners.items() if old.box and overlap(old.box, new.box)]:
        case [(trail, old)] if old.score < CONFIDENT_SCORE and _same_sight(new, old):
            return trail
    return None


def _has_moved_on(trail: Trail, track: Track) -> bool:
    """Whether another identity has since carried this one's trail somewhere else."""
    return trail.last.identity != track.identity and math.dist(trail.last.at, track.at) > 2 * _RESUME_M


def _same_sight(new: Track, old: Track) -> bool:
    """Whether two boxes overlap as seen from the lens. A climber's place on the ground leaps, but not their box."""
    if new.sight is None or old.sight is None:
        return False
    a, b = new.sight, old.sight
    span = max(a.feet_slope - a.head_slope, b.feet_slope - b.head_slope)
    shared = min(a.feet_slope, b.feet_slope) - max(a.head_slope, b.head_slope)
    return math.dist(a.bearing, b.bearing) < 0.25 * span and shared > 0.3 * span


@dataclass(slots=True)
class Every:
    """For work that need not be done on each frame."""

    period_s: float
    _done_s: float = -math.inf

    def is_due(self, now_s: float) -> bool:
        """True at most once in a period."""
        if due := now_s - self._done_s >= self.period_s - 1e-6:
            self._done_s = now_s
        return due


class Behaviour(Protocol):
    @property
    def kinds(self) -> Sequence[str]:
        """Every kind that it may find. A gateway must know them beforehand."""

    def check(self, scene: Scene) -> Iterable[Finding]:
        """Called after an analysed frame, at most five times a second."""


def confidence(trails: Sequence[Trail], measurement: float, threshold: float) -> float:
    """A half at the threshold, one at half as much again; then scaled by how sure the detector was."""
    scores = [track.score for trail in trails for track in trail.tracks[-20:]]
    return min(1.0, max(0.0, measurement / threshold - 0.5)) * math.sqrt(sum(scores) / len(scores))
