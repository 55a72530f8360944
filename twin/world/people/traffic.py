"""Passers-by, who come as a Poisson process of parties."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import stations_m
from twin.scenario.people import LOOK_ALIKES, Behaviour, Person
from twin.scenario.spans import stretch
from twin.scenario.traffic import Traffic
from twin.world.calendar import Calendar
from twin.world.layout import Layout
from twin.world.people.routes import beside, room_m

Party = TypeVar("Party")

_GROUPS = (2, 2, 2, 2, 3, 3, 3, 4, 4, 5)  # Assumed: the larger a group, the rarer.
_MEETINGS = (2, 3, 3)
_MEETING_ROOM_M = 1.0
_MEETING_S, _STOP_S = 25.0, 10.0  # From a meeting's first step to its last word, and the longest stop.
_person = Person.model_construct  # The limits on what a user writes must not end a run that is under way.


class Flow(NamedTuple):
    """How far an entry of `traffic` has got."""

    time_s: float = 0.0
    standing_until_s: float = 0.0
    parties: int = 0


def passers_by(
    traffic: Traffic,
    layout: Layout,
    calendar: Calendar,
    duration_s: float,
    act: Callable[[Person, int], Party],
    rng: np.random.Generator,
    flow: Flow,
) -> Iterator[tuple[Party, Flow]]:
    """In order of arrival, as `act` makes each party from its number. A longer run begins like a shorter one."""
    meeting = traffic.look_alikes / len(LOOK_ALIKES)
    party = meeting * np.mean(_MEETINGS) + (1 - meeting) * (1 + traffic.groups * (np.mean(_GROUPS) - 1))
    time_s, standing_until_s, parties = flow
    while traffic.per_hour and (time_s := time_s + rng.exponential(3600 * party / traffic.per_hour)) < duration_s:
        if not calendar.holds(traffic.hours, time_s):
            continue
        does: Behaviour = "walking"
        if rng.random() < traffic.look_alikes:
            does = LOOK_ALIKES[rng.integers(len(LOOK_ALIKES))]
        sizes = _MEETINGS if does == "meeting" else _GROUPS if rng.random() < traffic.groups else (1,)
        count, path = sizes[rng.integers(len(sizes))], _way(traffic, layout, rng)
        length_m = float(stations_m(path)[-1])
        part = stretch(path, 0, length_m * rng.uniform(0.35, 0.65))
        # Two parties that stood in one place at one time would be a real gathering.
        if does in ("meeting", "short_stop") and time_s < standing_until_s:
            does = "walking"
        acted = None
        if does == "meeting" and room_m(layout, part[-1], _MEETING_ROOM_M) > _MEETING_ROOM_M - 1e-6:
            with suppress(InputError):  # Indoors or in a tight corner, they walk on instead.
                acted = act(_person(does=does, start=time_s, at=part[-1].tolist(), count=count), parties)
                standing_until_s = time_s + _MEETING_S
        if does == "short_stop":
            standing_until_s = time_s + 0.6 * length_m + _STOP_S
        if acted is None:
            does, points = "walking" if does == "meeting" else does, (part if does == "u_turn" else path).tolist()
            acted = act(_person(does=does, start=time_s, path=points, count=count), parties)
        parties += 1
        yield acted, Flow(time_s, standing_until_s, parties)


def _way(traffic: Traffic, layout: Layout, rng: np.random.Generator) -> Floats:
    """One of the routes, in either direction, and as far to one side as its gates and walls allow."""
    route = np.array(traffic.routes[rng.integers(len(traffic.routes))])[:: 1 if rng.random() < 0.5 else -1]
    right_m = traffic.spread_m * (0.7 * rng.uniform(-1, 1) + 0.3 * rng.uniform(-1, 1, len(route)))
    for share in (1, 0.5, 0.2):
        way = beside(route, share * right_m)
        if layout.is_clear(way) and stations_m(way)[-1] > stations_m(route)[-1] / 2:
            return way
    return route
