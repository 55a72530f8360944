"""Everyone in a scenario, by figure id."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import call
from typing import NamedTuple, TypeAlias

from actors.errors import InputError
from twin.scenario.limits import MOST_PASSERS_BY, require_bearable_traffic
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
from twin.world.people.traffic import Flow, passers_by
from twin.world.procession import Procession
from twin.world.recent import Recent
from twin.world.timeline import Timeline

Role: TypeAlias = tuple[str | int, ...]
"""The name of a party's random stream."""
Script: TypeAlias = Callable[[], Sequence[Track]]

_IDS_A_FLOW = 1000 * MOST_PASSERS_BY
_SPARE_PARTIES = 64


class Member(NamedTuple):
    """Figure `number` of a party, whose tracks `act` gives. `part` says where it comes from, and what it does."""

    start_s: float
    end_s: float
    act: Script
    number: int
    part: str
    looks: tuple[Role, int, float | None]


class Cast:
    """Figure ids count from 0 in the order of adding, a group taking one for each member and a flow a whole block.

    `scripted` are all but the passers-by. Tracks exist only around the moments that were lately asked about.
    """

    def __init__(self, layout: Layout, seed: int) -> None:
        self._layout, self._seed = layout, seed
        self.scripted: dict[int, Member] = {}
        self._figures: list[int] = []
        self._timeline, self._acted = Timeline(), Recent[Script, Sequence[Track]](_SPARE_PARTIES)
        self._flows: dict[int, Procession[Member]] = {}  # by their first id
        self.incidents: list[Incident] = []
        self._people = self._next_figure = 0

    def __getitem__(self, figure: int) -> Member:
        if member := self.scripted.get(figure):
            return member
        first = max(first for first in self._flows if first <= figure)
        return self._flows[first][figure - first]

    @property
    def end_s(self) -> float:
        """When the last of `scripted` has left."""
        return self._timeline.end_s

    def add_people(self, people: Sequence[Person]) -> list[Member]:
        """Each is acted now, so that a mistake is refused before the run, and again when their time comes."""
        members: list[Member] = []
        for index, person in enumerate(people, self._people):
            role = ("person", index)
            try:
                act = acted(person, self._layout, stream(self._seed, *role))
            except InputError as error:
                raise InputError(f"people[{index}] ({person.does}): {error}") from None
            first, script = self._next_figure + len(members), partial(_act, person, self._layout, self._seed, role)
            members += _party(act.tracks, script, f"people[{index}], {person.does}", role, person.height_m)
            figures, kind = tuple(range(first, first + len(act.tracks))), person.counts_as or person.does
            for start_s, end_s, (x, y) in act.episodes:
                self.incidents.append(Incident(kind, index, figures, start_s, end_s, (float(x), float(y))))
        self._people += len(people)
        self._add(members)
        return members

    def add_replays(self, replays: Sequence[Replay]) -> None:
        for index, replay in enumerate(replays):
            part, role, people = f"replays[{index}]", ("replay", index), enumerate(replayed(replay))
            self._add([Member(each.start_s, each.end_s, each.acted, 0, part, (role, n, None)) for n, each in people])

    def add_traffic(self, flows: Sequence[Traffic], calendar: Calendar, duration_s: float) -> None:
        require_bearable_traffic(flows, duration_s)
        for index, traffic in enumerate(flows):
            act = partial(_passing, self._layout, self._seed, index)
            source = partial(passers_by, traffic, self._layout, calendar, duration_s, act)
            self._flows[self._next_figure] = Procession(source, stream(self._seed, "traffic", index), Flow())
            self._next_figure += _IDS_A_FLOW

    def tracks(self, time_s: float, before_s: float = 0.0) -> dict[int, Track]:
        """Of those who are present, or who come within `before_s`."""
        figures = (self._figures[index] for index in self._timeline.at(time_s, before_s))
        members = {figure: self.scripted[figure] for figure in figures}
        for first, flow in self._flows.items():
            members |= {first + number: member for number, member in flow.at(time_s, before_s).items()}
        self._acted.need(len(members))
        return {figure: self.track(member) for figure, member in members.items()}

    def track(self, member: Member) -> Track:
        return self._acted.get(member.act, call)[member.number]

    def stances(self, time_s: float) -> dict[int, Stance]:
        """Those who are present."""
        return {figure: track.at(time_s) for figure, track in self.tracks(time_s).items()}

    def next_s(self, time_s: float) -> float:
        """The first moment from this one on with anyone present, or infinity."""
        return min([self._timeline.next_s(time_s), *(flow.next_s(time_s) for flow in self._flows.values())])

    def body(self, figure: int) -> Body:
        return _body(self._seed, *self[figure].looks)

    def _add(self, members: Sequence[Member]) -> None:
        figures = range(self._next_figure, self._next_figure + len(members))
        self.scripted |= zip(figures, members, strict=True)
        self._figures += figures
        self._timeline.extend(members)
        self._next_figure = figures.stop


def _party(tracks: Sequence[Track], act: Script, part: str, role: Role, height_m: float | None = None) -> list[Member]:
    return [Member(track.start_s, track.end_s, act, n, part, (role, n, height_m)) for n, track in enumerate(tracks)]


def _act(person: Person, layout: Layout, seed: int, role: Role) -> list[Track]:
    return acted(person, layout, stream(seed, *role)).tracks


def _passing(layout: Layout, seed: int, flow: int, person: Person, party: int) -> list[Member]:
    role = ("traffic", flow, party)
    tracks = _act(person, layout, seed, role)
    return _party(tracks, tracks.copy, f"traffic[{flow}], {person.does}", role)


@lru_cache(maxsize=1024)
def _body(seed: int, role: Role, member: int, height_m: float | None) -> Body:
    return Body(choose_looks(stream(seed, *role, "looks", member), height_m))
