"""The objects that a node believes in: when hits confirm one, and when it has gone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from actors.geometry import Box, View, overlap
from actors.objects.patch import Patch
from actors.objects.windows import DARK, FAINT, Verdict, evidence

# All assumed.
SAME_PLACE = 0.75
"""The sides between two windows that are taken to hold one object."""
_TOUCHING = 1.1  # a hit this near a confirmed sighting may be a corner of it, which is enough for the classifier
_ONE_PLACE = 0.4  # and this near, there is no room for two kinds
_MISSES = 2  # looks in a row, framed like its best hit, after which an object has gone
_MISS_GAP_S = 5.0  # closer looks count as one, since whatever hid it may not have passed
_DOUBT_S = 600.0  # an unconfirmed hit is forgotten after this
_FOLLOW_S, _FOLLOW_SIDES = 1.5, 4.0  # a hit this soon after another and this near may be the same thing, running
_MOST = 200
_MOST_FRAMINGS = 100  # of one sighting: in an ignored zone it is hit for months, and never confirmed


@dataclass(slots=True, eq=False)
class Sighting:
    """`patch` and `probability` are of a recent window that showed it well. `evidence` sums over `counted`.

    One that `follows` a confirmed sighting may be that one on the move, and waits until that is settled.
    `light` is the best that it was hit in.
    """

    kind: str
    patch: Patch
    probability: float = 0.0
    confirmed: bool = False
    light: int = DARK
    seen_s: float = -math.inf
    born_s: float = -math.inf
    follows: "Sighting | None" = None
    evidence: float = 0.0
    counted: list[Patch] = field(default_factory=list)
    missed_s: list[float] = field(default_factory=list)

    def weigh(self, patch: Patch, weight: float) -> None:
        """The same pixels would give the same mistake again, so only another framing is more evidence."""
        if not self.confirmed and not any(patch.frames_like(other, 0.15) for other in self.counted):
            self.evidence += weight
            self.counted = [*self.counted[1 - _MOST_FRAMINGS :], patch]


class Sightings:
    """A sighting can be confirmed by one hit whose `peak` reaches `confirm`, or by several that are as good."""

    def __init__(self, confirm: float, known: Sequence[Sighting] = ()) -> None:
        self._needed, self.all = evidence(confirm), list(known)

    def update(self, time_s: float, view: View, verdicts: Sequence[Verdict], people: Sequence[Box]) -> list[Sighting]:
        """Returns those that are now beyond doubt, for the caller to mark as confirmed."""
        for verdict in verdicts:
            patch = Patch.of(verdict.window, view)
            if not any(overlap(verdict.window, person) for person in people):
                self._count_against(time_s, patch, verdict)
            if verdict.hit and verdict.peak >= FAINT:
                self._count_for(time_s, patch, verdict)
        self._settle_followers()
        alive = [
            each
            for each in self.all
            if len(each.missed_s) < _MISSES and (each.confirmed or time_s - each.seen_s < _DOUBT_S)
        ]
        self.all = sorted(alive, key=lambda each: each.confirmed)[-_MOST:] if len(alive) > _MOST else alive
        return [each for each in self.all if not each.confirmed and each.seen_s == time_s and self._is_certain(each)]

    def _count_against(self, time_s: float, patch: Patch, verdict: Verdict) -> None:
        for each in self.all:
            absent = verdict.peak < FAINT or (verdict.hit and verdict.kind != each.kind)
            if absent and verdict.light >= each.light and patch.frames_like(each.patch):
                each.weigh(patch, evidence(0))
                if time_s - max([each.seen_s, *each.missed_s]) >= _MISS_GAP_S:
                    each.missed_s.append(time_s)

    def _count_for(self, time_s: float, patch: Patch, verdict: Verdict) -> None:
        alike = [each for each in self.all if each.kind == verdict.kind]
        sighting = min(alike, key=lambda each: patch.apart(each.patch), default=None)
        if sighting is None or patch.apart(sighting.patch) >= SAME_PLACE:
            if any(each.confirmed and patch.apart(each.patch) < _TOUCHING for each in alike):
                return
            self.all.append(
                sighting := Sighting(verdict.kind, patch, born_s=time_s, follows=_leader(time_s, patch, alike))
            )
        # A smaller window places it better. One that is a little worse will do, so that the patch follows it about.
        worth = verdict.probability * math.sqrt(sighting.patch.side_rad / patch.side_rad)
        if worth >= 0.8 * sighting.probability or patch.frames_like(sighting.patch):
            sighting.patch, sighting.probability = patch, verdict.probability
        sighting.seen_s, sighting.missed_s, sighting.light = time_s, [], max(sighting.light, verdict.light)
        sighting.weigh(patch, evidence(verdict.peak))

    def _settle_followers(self) -> None:
        """If the one followed is still in its place, there are two. If it has gone, it is where it was last hit."""
        for leader in [each for each in self.all if each.confirmed]:
            followers = [each for each in self.all if each.follows is leader]
            if followers and len(leader.missed_s) >= _MISSES:
                last = max(followers, key=lambda each: each.seen_s)
                leader.patch, leader.seen_s, leader.missed_s = last.patch, last.seen_s, last.missed_s
                self.all = [each for each in self.all if each.follows is not leader]
            for each in followers:
                each.follows = None if each.born_s <= leader.seen_s else leader

    def _is_certain(self, sighting: Sighting) -> bool:
        """One place holds one object: the strongest claim to it, less the claims of other kinds."""
        margin = sighting.evidence - self._needed
        for other in self.all:
            alike = other.kind == sighting.kind
            if other is not sighting and other.patch.apart(sighting.patch) < (SAME_PLACE if alike else _ONE_PLACE):
                if other.confirmed or other.evidence >= sighting.evidence:
                    return False
                margin -= 0 if alike else max(other.evidence, 0)
        return margin >= 0 and sighting.follows is None


def _leader(time_s: float, patch: Patch, alike: Sequence[Sighting]) -> Sighting | None:
    """The confirmed sighting that a hit in a new place may have come from."""
    fresh = (
        each for each in alike if 0 < time_s - each.seen_s <= _FOLLOW_S and patch.apart(each.patch) < _FOLLOW_SIDES
    )
    return next((each.follows or each for each in fresh if each.confirmed or each.follows), None)
