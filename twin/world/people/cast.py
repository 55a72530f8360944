"""Everyone in a scenario, by figure id."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from actors.errors import InputError
from twin.scenario.people import Person
from twin.streams import stream
from twin.world.layout import Layout
from twin.world.people.body import Body
from twin.world.people.choreography import Act, Incident
from twin.world.people.looks import choose_looks
from twin.world.people.track import Stance, Track


class Cast:
    """Figure ids count from 0 in the order of `people`, a group taking one for each member."""

    def __init__(self, layout: Layout, people: Sequence[Person], seed: int) -> None:
        self._seed = seed
        self._tracks: list[Track] = []
        self._roles: list[tuple[int, int, float | None]] = []
        self.incidents: list[Incident] = []
        for index, person in enumerate(people):
            try:
                act = Act(person, layout, stream(seed, "person", index))
            except InputError as error:
                raise InputError(f"people[{index}] ({person.does}): {error}") from None
            figures = tuple(range(len(self._tracks), len(self._tracks) + len(act.tracks)))
            self._tracks += act.tracks
            self._roles += [(index, member, person.height_m) for member in range(len(figures))]
            for start_s, end_s, (x, y) in act.episodes:
                self.incidents.append(Incident(person.does, index, figures, start_s, end_s, (float(x), float(y))))
        self._starts_s = np.array([track.start_s for track in self._tracks])
        self._ends_s = np.array([track.end_s for track in self._tracks])
        self.end_s = float(self._ends_s.max(initial=0))

    def stances(self, time_s: float) -> dict[int, Stance]:
        """Those who are present."""
        present = np.flatnonzero((self._starts_s <= time_s) & (time_s < self._ends_s))
        return {figure: self._tracks[figure].at(time_s) for figure in present.tolist()}

    def body(self, figure: int) -> Body:
        return _body(self._seed, *self._roles[figure])


@lru_cache(maxsize=1024)
def _body(seed: int, person: int, member: int, height_m: float | None) -> Body:
    return Body(choose_looks(stream(seed, "person", person, "looks", member), height_m))
