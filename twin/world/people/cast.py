"""Everyone in a scenario, by figure id."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from actors.errors import InputError
from twin.scenario.limits import require_bearable_traffic
from twin.scenario.people import Person
from twin.scenario.traffic import Replay, Traffic
from twin.streams import stream
from twin.world.calendar import Calendar
from twin.world.layout import Layout
from twin.world.people.body import Body
from twin.world.people.choreography import Incident, acted
from twin.world.people.looks import choose_looks
from twin.world.people.replay import replayed
from twin.world.people.track import Stance, Track
from twin.world.people.traffic import passers_by
from twin.world.timeline import Timeline

Role: TypeAlias = tuple[str | int, ...]
"""The name of a party's random stream."""


class Cast:
    """Figure ids count from 0 in the order of adding, a group taking one for each member."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self._layout, self._seed = layout, seed
        self.tracks: list[Track] = []
        self._roles: list[tuple[Role, int, float | None]] = []
        self.parts: list[str] = []
        self.incidents: list[Incident] = []
        self._people = 0
        self._index()

    def add_people(self, people: Sequence[Person]) -> None:
        for index, person in enumerate(people, self._people):
            try:
                act = acted(person, self._layout, stream(self._seed, "person", index))
            except InputError as error:
                raise InputError(f"people[{index}] ({person.does}): {error}") from None
            figures = self._add(act.tracks, ("person", index), f"people[{index}], {person.does}", person.height_m)
            kind = person.counts_as or person.does
            for start_s, end_s, (x, y) in act.episodes:
                self.incidents.append(Incident(kind, index, figures, start_s, end_s, (float(x), float(y))))
            self._people += 1
        self._index()

    def add_replays(self, replays: Sequence[Replay]) -> None:
        for index, replay in enumerate(replays):
            self._add(replayed(replay), ("replay", index), f"replays[{index}]")
        self._index()

    def add_traffic(self, flows: Sequence[Traffic], calendar: Calendar, duration_s: float) -> None:
        require_bearable_traffic(flows, duration_s)
        for index, traffic in enumerate(flows):
            rng = stream(self._seed, "traffic", index)
            for party, person in enumerate(passers_by(traffic, self._layout, calendar, duration_s, rng)):
                role = ("traffic", index, party)
                try:
                    act = acted(person, self._layout, stream(self._seed, *role))
                except InputError:
                    raise InputError(
                        f"traffic[{index}]: a route leads into a building or a tight corner: move it"
                    ) from None
                self._add(act.tracks, role, f"traffic[{index}], {person.does}")
        self._index()

    def stances(self, time_s: float) -> dict[int, Stance]:
        """Those who are present."""
        return {figure: self.tracks[figure].at(time_s) for figure in self.timeline.at(time_s)}

    def body(self, figure: int) -> Body:
        return _body(self._seed, *self._roles[figure])

    def _add(self, tracks: Sequence[Track], role: Role, part: str, height_m: float | None = None) -> tuple[int, ...]:
        self.tracks += tracks
        self.parts += [part] * len(tracks)
        self._roles += [(role, member, height_m) for member in range(len(tracks))]
        return tuple(range(len(self.tracks) - len(tracks), len(self.tracks)))

    def _index(self) -> None:
        self.timeline = Timeline(self.tracks)
        self.end_s = self.timeline.end_s


@lru_cache(maxsize=1024)
def _body(seed: int, role: Role, member: int, height_m: float | None) -> Body:
    return Body(choose_looks(stream(seed, *role, "looks", member), height_m))
