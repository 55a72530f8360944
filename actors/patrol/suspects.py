"""Keeps a case on everyone seen, and chooses whom to watch."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from actors.behaviours.huddle import is_standing
from actors.behaviours.scene import Scene
from actors.behaviours.trail import Motion, Trail
from actors.geometry import Point
from actors.messages import Alert, Track
from actors.patrol.company import Company
from actors.patrol.fences import Fences
from actors.patrol.suspicion import CROWDS, LINGERING, UNKNOWN, Case, Grounds, Reason, Rules, reasons
from actors.tracking.mount import Sightlines
from actors.zone import Zone

# All assumed.
_SETTLED_S = 1.0  # in sight for this long, someone's course is known
_LOOK_S = 2.2  # and after this long, whether it bends
_BREAK_S = 1.0  # out of sight for longer, they are no longer being watched
_LOST_S = 3.0
_SURPRISE_M, _VEER_M_S = 1.2, 0.25  # how far someone may be from where their course led
_SPOT_M = 1.5
_LOYALTY = 0.75  # the urgency that a suspect gains by being watched already
_REST = 3.0  # a reason that has run out of patience is ignored for so many times as long
_CROWD_M = 8.0
_LONGEST_WAIT = 3.5  # times the loitering limit: those in company are given three
_GONE_S = 12.0
_BRIEF = ("running", "fence_jump", "dispersion", "line_crossing")
_AGAIN_S = 30.0  # after which the alarm takes the same again for a new incident


class Suspect(NamedTuple):
    case: Case
    reason: Reason
    scene: Point | None = None

    def place(self, time_s: float) -> Point:
        return self.scene or self.case.place(time_s)


class Suspects:
    def __init__(self, rules: Rules, fences: Fences) -> None:
        self._rules, self._kinds, self._fences = rules, set(rules.kinds), fences
        self.scene = Scene()
        self._cases: dict[Trail, Case] = {}
        self._watched: Case | None = None
        self._crowds: list[Alert] = []
        self._period_s = 0.0

    def see(
        self, time_s: float, tracks: Sequence[Track], lines: Sightlines | None, zones: Sequence[Zone], period_s: float
    ) -> None:
        """`zones` are the armed ones, and `period_s` is the usual time between frames."""
        scene, self._period_s = self.scene, period_s
        scene.advance(time_s, tracks, lines)
        self._cases = {trail: self._cases.get(trail) or Case(trail, time_s, time_s) for trail in scene.trails}
        present = [self._cases[trail] for trail in scene.present]
        self._crowds = [alert for alert in self._crowds if time_s - alert.time_s < _AGAIN_S]
        for case in present:
            self._follow(case, time_s)
        if present:
            self._find_grounds(present, time_s, zones)
        for case in self._cases.values():
            if 0 < time_s - case.seen_s < _GONE_S and case.missed_s <= _BREAK_S and scene.sees(case.place(time_s)):
                case.missed_s += min(period_s, _BREAK_S / 2)

    def hear(self, alert: Alert) -> None:
        self._crowds += [alert] * (alert.kind in CROWDS)
        for trail, case in self._cases.items():
            if trail.last.identity in alert.identities:
                case.alerted_s[alert.kind, alert.zone] = alert.time_s
                if alert.kind == "fence_jump":  # The way down looked like a dash and a turn.
                    case.grounds, case.since_s = {}, alert.time_s + _SETTLED_S
                    case.note_walk()

    def ranked(self) -> list[Suspect]:
        """Everyone worth watching, for their strongest reason; the most urgent first."""
        found = filter(None, map(self._strongest, self._cases.values()))
        return sorted(found, key=lambda each: -each.reason.urgency - _LOYALTY * (each.case is self._watched))

    def watch(self, suspects: Sequence[Suspect], seconds: float) -> None:
        """These have had the camera for so long."""
        self._watched = suspects[0].case if suspects else None
        for case, reason, _ in suspects:
            case.spent_s[reason] = case.spent_s.get(reason, 0.0) + seconds
            if case.spent_s[reason] >= reason.patience_s + 2 * self._period_s:
                case.resting_s[reason] = self.scene.now_s + _REST * case.spent_s.pop(reason)

    def _follow(self, case: Case, time_s: float) -> None:
        gap_s, case.seen_s, case.missed_s, track = time_s - case.seen_s, time_s, 0.0, case.trail.last
        case.grounds = {reason: held for reason, held in case.grounds.items() if held.until_s + gap_s >= time_s}
        case.alerted_s = {k: s for k, s in case.alerted_s.items() if k[0] not in _BRIEF or time_s - s < _AGAIN_S}
        if gap_s <= _BREAK_S + self._period_s:
            case.looked_s += gap_s
        else:
            case.since_s, case.grounds = time_s, {}
            if case.course and _is_off_course(track, time_s - case.course[0], case.course[1]):
                case.looked_s, case.course = 0.0, None
        case.note_walk()
        if case.stood and math.dist(case.stood[1], track.at) > _SPOT_M + track.doubt_m:
            case.stood = None
        if time_s - case.since_s >= _SETTLED_S:
            case.course = time_s, case.trail.motion
            if not case.walks and not case.stood:
                case.stood = time_s, case.trail.motion.at

    def _find_grounds(self, present: Sequence[Case], time_s: float, zones: Sequence[Zone]) -> None:
        company = Company(
            [case.trail.last.at for case in present],
            [case.stood is not None for case in present],
            [case.trail.motion if case.walks else None for case in present],
        )
        for index, case in enumerate(present):
            for reason, place in list(reasons(case, index, company, self._rules, self._fences, zones)):
                case.grounds[reason] = Grounds(time_s + reason.lasts_s, place)

    def _strongest(self, case: Case) -> Suspect | None:
        now_s = self.scene.now_s
        if not (suspicions := list(self._suspicions(case, now_s))):
            return None
        # A crowd's alert speaks for everyone near it, since it names only those who showed.
        told = [alert.kind for alert in self._crowds if math.dist(alert.at, case.trail.last.at) < _CROWD_M]
        told += [kind for kind, _ in case.alerted_s]
        for reason, place in sorted(suspicions, key=lambda each: -each[0].urgency):
            of_use = not reason.leads_to or not self._kinds.isdisjoint(reason.leads_to)
            settled = any(kind in reason.leads_to or kind in reason.part_of for kind in told)
            if of_use and not settled and now_s >= case.resting_s.get(reason, now_s):
                return Suspect(case, reason, place)
        return None

    def _suspicions(self, case: Case, now_s: float) -> Iterator[tuple[Reason, Point | None]]:
        unseen_s = now_s - case.seen_s
        lost = case.missed_s > _BREAK_S or unseen_s > _LOST_S + self._period_s
        for reason, (until_s, place) in case.grounds.items():
            if until_s >= now_s if place else not lost:
                yield reason, place
        if not lost and (not case.course or (case.looked_s < _LOOK_S and not case.stood)):
            yield UNKNOWN, None
        # Someone who stands needs no watching until the rule's time is up, and then one more look.
        waited = (now_s - case.stood[0]) / self._rules.loitering_s if case.stood else 0
        if 1 <= waited <= _LONGEST_WAIT and case.missed_s <= _BREAK_S and unseen_s < _GONE_S:
            yield LINGERING, None


def _is_off_course(track: Track, since_s: float, motion: Motion) -> bool:
    walked_s = 0 if is_standing(motion) else since_s
    return math.dist(track.at, motion.after(walked_s)) > _SURPRISE_M + track.doubt_m + _VEER_M_S * walked_s
