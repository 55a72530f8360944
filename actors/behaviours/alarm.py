"""One incident gives one alert."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from actors.behaviours.scene import Finding
from actors.geometry import Point
from actors.messages import Alert

_SAME_PEOPLE_S = 30.0  # the same people at it again within this time are the same incident
_SAME_PLACE_S = 3.0  # and so is anyone else nearby, within this time
_SAME_CLIMB_S = 5.0  # a climb is over once it has landed, and the next crosses a fence anew
# These go on in one place, so the time that the camera looks away does not count: it may not know the people again.
_STAYS = ("loitering", "circling", "gathering", "zone_entry", "zone_dwell")

# What the people of one incident do as a part of it, and for how many seconds after it was last found.
_EXPLAINS = {("fence_jump", "running"): 3.0, ("gathering", "loitering"): _SAME_PEOPLE_S}


@dataclass(slots=True, eq=False)
class _Incident:
    kind: str
    zone: str | None
    at: Point
    reach_m: float
    found_s: float
    people: dict[int, float]
    over_s: float = 0.0

    def covers(self, finding: Finding, now_s: float, same_people_s: float) -> bool:
        known = sum(now_s - self.people.get(trail.key, -math.inf) <= same_people_s for trail in finding.trails)
        if known and known >= len(finding.trails) / 2:
            return True
        return self.over_s <= _SAME_PLACE_S and math.dist(self.at, finding.at) <= self.reach_m

    def extend(self, finding: Finding, now_s: float) -> None:
        self.at, self.found_s, self.over_s = finding.at, now_s, 0.0
        self.people = {key: time_s for key, time_s in self.people.items() if now_s - time_s <= _SAME_PEOPLE_S}
        self.people.update((trail.key, now_s) for trail in finding.trails)


class Alarm:
    """Remembers the incidents that are still going on, and lets only new ones through."""

    def __init__(self) -> None:
        self._incidents: list[_Incident] = []
        self._asked_s = -math.inf

    def alerts(self, now_s: float, findings: Iterable[Finding], sees: Callable[[Point], bool]) -> list[Alert]:
        for known in self._incidents:
            known.over_s += (now_s - self._asked_s) * (known.kind not in _STAYS or sees(known.at))
        self._asked_s = now_s
        self._incidents = [incident for incident in self._incidents if now_s - incident.found_s <= _SAME_PEOPLE_S]
        new: dict[_Incident, tuple[Finding, set[int]]] = {}
        for finding in findings:
            alike = (known for known in self._incidents if (known.kind, known.zone) == (finding.kind, finding.zone))
            same_people_s = _SAME_CLIMB_S if finding.kind == "fence_jump" else _SAME_PEOPLE_S
            incident = next((known for known in alike if known.covers(finding, now_s, same_people_s)), None)
            if incident is None:
                if self._explained(finding, now_s):
                    continue
                incident = _Incident(finding.kind, finding.zone, finding.at, finding.reach_m, now_s, {})
                self._incidents.append(incident)
                new[incident] = finding, set()
            incident.extend(finding, now_s)
            if incident in new:
                new[incident][1].update(trail.last.identity for trail in finding.trails)
        return [
            Alert(f.kind, now_s, f.at, max(len(people), 1), f.confidence, f.measurement, f.zone, tuple(sorted(people)))
            for f, people in new.values()
        ]

    def _explained(self, finding: Finding, now_s: float) -> bool:
        return any(
            (lasts_s := _EXPLAINS.get((known.kind, finding.kind))) and known.covers(finding, now_s, lasts_s)
            for known in self._incidents
        )
