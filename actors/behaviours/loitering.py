"""Someone stands in one place for a long time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from actors.behaviours.huddle import is_standing
from actors.behaviours.scene import Finding, Scene, confidence
from actors.behaviours.trail import Trail
from actors.geometry import Point

_RADIUS_M = 1.2
_COMPANY_M = 2.5
_LEAST_SCORE = 0.35  # on average; below it, a track has stuck to a post that someone walked past
_COMPANY_PATIENCE = 3  # people who meet and talk get this many times as long
_HIDDEN_S = 5.0  # a spot in view stays taken this long without anyone seen on it
_OUT_OF_VIEW_S = 45.0


@dataclass(slots=True)
class _Spot:
    key: int
    at: Point
    since_s: float
    seen_s: float
    empty_s: float = 0.0
    samples: int = 0
    score_sum: float = 0.0
    samples_in_company: int = 0
    was_in_view: bool = False
    """One that never was lies past the picture's edge, where only heads show. Nobody has looked away from it."""


class Loitering:
    """Times the spot, not the person, so a passer-by who takes over their identity does not restart the clock."""

    kinds = ("loitering",)

    def __init__(self, after_s: float) -> None:
        self._after_s = after_s
        self._spots: list[_Spot] = []
        self._checked_s = -math.inf

    def check(self, scene: Scene) -> Iterator[Finding]:
        now_s = scene.now_s
        for spot in self._spots:
            spot.empty_s += (now_s - self._checked_s) * (scene.sees(spot.at) or not spot.was_in_view)
        self._checked_s = now_s
        still = {trail: trail.motion.at for trail in scene.present if _is_still(trail)}
        for trail, at in still.items():
            spot = self._spot_of(trail, now_s)
            spot.was_in_view = spot.was_in_view or scene.sees(spot.at)
            company = tuple([other for other, place in still.items() if math.dist(place, at) < _COMPANY_M])
            spot.samples_in_company += len(company) > 1
            limit_s = self._after_s * (_COMPANY_PATIENCE if spot.samples_in_company > spot.samples / 4 else 1)
            if (stood_s := now_s - spot.since_s) >= limit_s and spot.score_sum >= _LEAST_SCORE * spot.samples:
                sure = confidence([trail], stood_s, limit_s)
                yield Finding("loitering", spot.at, company, stood_s, sure, _COMPANY_M)
        self._spots = [s for s in self._spots if s.empty_s < _HIDDEN_S and now_s - s.seen_s < _OUT_OF_VIEW_S]

    def _spot_of(self, trail: Trail, now_s: float) -> _Spot:
        x, y = at = trail.motion.at
        reach_m = _RADIUS_M + min(trail.last.doubt_m, 2.0)
        near = [spot for spot in self._spots if math.dist(spot.at, at) < reach_m]
        own = (spot for spot in near if trail.last.box or spot.key == trail.key)  # a table's identities are trusted
        spot = min(own, key=lambda spot: spot.since_s, default=None)
        if spot is None:
            spot = _Spot(trail.key, at, now_s, now_s)
            self._spots.append(spot)
        spot.samples, spot.score_sum = spot.samples + 1, spot.score_sum + trail.last.score
        spot.at = (spot.at[0] + (x - spot.at[0]) / spot.samples, spot.at[1] + (y - spot.at[1]) / spot.samples)
        spot.seen_s, spot.empty_s = now_s, 0.0
        return spot


def _is_still(trail: Trail) -> bool:
    return trail.is_credible and trail.span_s >= 0.9 and is_standing(trail.motion)
