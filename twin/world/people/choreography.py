"""Acts out an entry of `people`, as one track a figure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from actors.errors import InputError
from actors.geometry import Point
from twin.scenario.people import Behaviour, Person
from twin.world.layout import Layout, encloses
from twin.world.people import stays, walks
from twin.world.people.act import Act

_SCRIPTS: dict[Behaviour, Callable[[Act], None]] = {
    "walking": walks.walk,
    "running": walks.run,
    "fence_jump": walks.jump_fence,
    "loitering": stays.loiter,
    "circling": stays.circle,
    "gathering": stays.gather,
    "dispersion": stays.disperse,
    "short_stop": walks.stop_on_the_way,
    "brisk_walk": walks.walk_briskly,
    "u_turn": walks.turn_back,
    "meeting": stays.meet,
}


@dataclass(frozen=True, slots=True)
class Incident:
    """A behaviour that should raise an alert. It starts when the behaviour itself does, not when its people appear."""

    kind: str
    person: int
    figures: tuple[int, ...]
    start_s: float
    end_s: float
    at: Point


def acted(person: Person, layout: Layout, rng: np.random.Generator) -> Act:
    if person.at and any(encloses(building, person.at) for building in layout.site.buildings):
        raise InputError(f"`at` {list(person.at)} is inside a building: move it outside")
    act = Act(person, layout, rng)
    _SCRIPTS[person.does](act)
    if person.counts_as or person.does == "running":
        act.episodes.append((person.start, max(track.end_s for track in act.tracks), act.path[0]))
    return act
