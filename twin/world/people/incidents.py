"""Turns `incidents` into ordinary people. Nothing here looks at a node, so every design meets the same ones."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from actors.errors import InputError
from actors.schedule import Schedule, later
from twin.scenario.incidents import Incidents
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.streams import stream
from twin.world.people.incident_places import Ground

_BEFORE_S = 5.0  # The nodes have this long to look round first,
_AFTER_S = 30.0  # and the last alert has this long to arrive.
_DAY_S, _WEEK_S = 86400, 7 * 86400
_TRIES = 20_000  # Finds one minute in a day, but for a chance in a million.


def with_incidents(scenario: Scenario) -> Scenario:
    """The scenario as this seed acts it: with more `people`, a `duration` and a `start_time`, and no `incidents`."""
    if not scenario.incidents:
        return scenario
    tables = [_Table(scenario, index) for index in range(len(scenario.incidents))]
    apart = [table for table in tables if not table.keys.overlap]
    slot_s = max((table.longest_s + table.keys.gap for table in apart), default=1.0)
    duration_s = _duration_s(scenario, tables, slot_s)
    start = _start(scenario, tables, duration_s)
    usable_s = duration_s - _BEFORE_S - _AFTER_S
    slots = _Slots(usable_s, slot_s)
    people = list(scenario.people)
    # Those with a count and with hours have the least freedom, so they choose first.
    for table in sorted(tables, key=lambda table: (table.count is None, not table.schedules)):
        for time_s in table.times_s(start, usable_s, slots):
            people.append(table.person(time_s, len(people)))
    drawn: dict[str, Any] = {"people": tuple(people), "incidents": (), "duration": duration_s}
    if any(table.keys.hours for table in tables):
        drawn["start_time"] = start
    return scenario.model_copy(update=drawn)


class _Slots:
    """The run cut into equal stretches, each with room for any one incident."""

    def __init__(self, usable_s: float, least_s: float) -> None:
        self.count = max(int(usable_s / least_s + 1e-9), 1)
        self.length_s = usable_s / self.count
        self.taken: set[int] = set()


class _Table:
    """One entry of `incidents`."""

    def __init__(self, scenario: Scenario, index: int) -> None:
        self._scenario, self.name = scenario, f"incidents[{index}]"
        self.keys: Incidents = scenario.incidents[index]
        self._when, self._where = (stream(scenario.seed, "incidents", index, part) for part in ("when", "where"))
        self._ground = Ground(scenario, self.keys, self.name)
        self._kinds = self.keys.kinds(scenario.site)
        self.longest_s = max(map(self._ground.longest_s, self._kinds))
        self.count = None if self.keys.per_hour is not None else 1 if self.keys.count is None else self.keys.count
        hours = [self.keys.hours, self._ground.zone and self._ground.zone.armed]
        self.schedules = [Schedule(text) for text in hours if text and text != "always"]

    def expected(self, usable_s: float) -> float:
        return (self.keys.per_hour or 0) * usable_s / 3600 if self.count is None else self.count

    def holds(self, start: datetime, *times_s: float) -> bool:
        place = self._scenario.location
        return all(hours.is_armed(later(start, time_s), place) for hours in self.schedules for time_s in times_s)

    def times_s(self, start: datetime, usable_s: float, slots: _Slots) -> list[float]:
        """A rate is a Poisson process, of which what falls outside the hours is dropped."""
        offers = self._offers(usable_s, slots)
        drawn = self._when.poisson(self.expected(usable_s)) if self.count is None else 20 * self.count + _TRIES
        fitting = (offer for offer in islice(offers, drawn) if self.holds(start, offer[0], offer[0] + self.longest_s))
        chosen = list(islice(fitting, self.count))
        # A drawn start may suit another table's hours, and not these.
        is_drawn = any(table.hours for table in self._scenario.incidents)
        shares_a_short_run = usable_s < _DAY_S / 2 and is_drawn and self.schedules and len(self._scenario.incidents) > 1
        if len(chosen) < (self.count or 0) and not shares_a_short_run:
            raise InputError(
                f"{self.name}: only {len(chosen)} of {self.count} fit in the run while its `hours` hold and its zone "
                "is armed: set or widen `hours`, lengthen `duration`, or lower `count`"
            )
        slots.taken.update(slot for _, slot in chosen)
        return sorted(time_s for time_s, _ in chosen)

    def person(self, time_s: float, index: int) -> Person:
        kind = self._kinds[self._where.integers(len(self._kinds))]
        return self._ground.place(kind, round(time_s, 2), index, self._where)

    def _offers(self, usable_s: float, slots: _Slots) -> Iterator[tuple[float, int]]:
        """Times in a random order, each with the slot that it would take."""
        while self.keys.overlap:
            yield _BEFORE_S + self._when.random() * (usable_s - self.longest_s), -1
        slack_s = max(slots.length_s - self.longest_s - self.keys.gap, 0)
        for slot in map(int, self._when.permutation(slots.count)):
            if slot not in slots.taken:
                yield _BEFORE_S + slot * slots.length_s + self._when.random() * slack_s, slot


def _duration_s(scenario: Scenario, tables: list[_Table], slot_s: float) -> float:
    """Whether they fit never turns on the seed."""
    if scenario.duration is None and (rated := [table.name for table in tables if table.count is None]):
        raise InputError(f'{rated[0]}: `per_hour` needs a length of run: add a line such as duration = "1h"')
    usable_s = (scenario.duration or 0) - _BEFORE_S - _AFTER_S
    in_a_row_s = slot_s * sum(table.expected(usable_s) for table in tables if not table.keys.overlap)
    least_s = _BEFORE_S + max(in_a_row_s, *(t.longest_s + t.keys.gap for t in tables)) + _AFTER_S
    if scenario.duration is None:
        return max(least_s, *(person.start + 2 * _AFTER_S + (person.duration or 40) for person in scenario.people), 0)
    if scenario.duration < least_s:
        raise InputError(
            f"`incidents` need {least_s:.0f} s, and the run has {scenario.duration:.0f} s: "
            "lengthen `duration`, lower `count` or `per_hour`, or set overlap = true"
        )
    return scenario.duration


def _start(scenario: Scenario, tables: list[_Table], duration_s: float) -> datetime:
    """Within the week from `start_time`. The whole run lies in the hours if it can, and else its middle does."""
    if not any(table.keys.hours for table in tables) or duration_s >= _DAY_S:
        return scenario.start_moment
    timed = [table for table in tables if table.keys.hours or table.schedules]
    rng = stream(scenario.seed, "incidents", "start")
    for shares in ((0, 0.25, 0.5, 0.75, 1), (0.5,)):
        for _ in range(_TRIES):
            start = later(scenario.start_moment, int(rng.integers(_WEEK_S)))
            if any(table.holds(start, *(share * duration_s for share in shares)) for table in timed):
                return start
    raise InputError(f"{timed[0].name}.hours never hold in the week from `start_time`, with its zone armed: widen them")
