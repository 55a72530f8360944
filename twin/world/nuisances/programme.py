"""Which nuisances are about at each moment of a run."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from twin.scenario.limits import require_bearable_nuisances
from twin.scenario.nuisances import Nuisance
from twin.streams import stream
from twin.world.layout import Layout
from twin.world.nuisances.car import Car, car_track
from twin.world.nuisances.dog import Dog, dog_track
from twin.world.people.track import Stance, Track
from twin.world.procession import Procession
from twin.world.timeline import Timeline

_STRENGTH = (0.3, 1.0)
_ONSET_S = 3.0  # Wind and rain build up and die away over this time.


class _Spell(NamedTuple):
    kind: str
    start_s: float
    end_s: float
    strength: float = 0.0
    visitor: tuple[Dog | Car, Track] | None = None


class Moment(NamedTuple):
    """`wind` and `rain` are strengths, from 0 to 1."""

    wind: float
    rain: float
    visitors: list[tuple[Dog | Car, Stance]]


class Programme:
    def __init__(self, layout: Layout, nuisances: Sequence[Nuisance], seed: int, duration_s: float) -> None:
        require_bearable_nuisances(nuisances, duration_s)
        self._seed = seed
        self._single: list[_Spell] = []
        self._returning: list[Procession[_Spell]] = []
        self._visits: list[Timeline | Procession[_Spell]] = []
        for index, nuisance in enumerate(nuisances):
            rng = stream(seed, "nuisance", index)
            if nuisance.every:
                source = partial(_returns, layout, nuisance, nuisance.every, duration_s)
                self._returning.append(Procession(source, rng, nuisance.start))
                self._visits += self._returning[-1:] if nuisance.path else []
            elif nuisance.start < duration_s:
                self._single.append(_spell(layout, nuisance, nuisance.start, rng))
        self._timeline = Timeline(self._single)
        self._visits.append(Timeline([spell for spell in self._single if spell.visitor]))

    def next_visit_s(self, time_s: float) -> float:
        """The first moment from this one on with a dog or a car about, or infinity."""
        return min(visits.next_s(time_s) for visits in self._visits)

    def at(self, time_s: float) -> Moment:
        weather, visitors = {"wind": 0.0, "rain": 0.0}, []
        spells = [self._single[index] for index in self._timeline.at(time_s)]
        spells += [spell for returns in self._returning for spell in returns.at(time_s).values()]
        for spell in spells:
            if spell.visitor:
                visitors.append((spell.visitor[0], spell.visitor[1].at(time_s)))
            else:
                onset = min(time_s - spell.start_s, spell.end_s - time_s, _ONSET_S) / _ONSET_S
                weather[spell.kind] = max(weather[spell.kind], spell.strength * onset)
        return Moment(weather["wind"], weather["rain"], visitors)

    def drops(self, time_s: float) -> np.random.Generator:
        """The random stream of the rain in the frame taken at this time."""
        return stream(self._seed, "rain", round(time_s * 1000))


def _returns(
    layout: Layout, nuisance: Nuisance, every_s: float, duration_s: float, rng: np.random.Generator, start_s: float
) -> Iterator[tuple[list[_Spell], float]]:
    while start_s < duration_s:
        spell = _spell(layout, nuisance, start_s, rng)
        start_s = spell.end_s + rng.exponential(every_s)
        yield [spell], start_s


def _spell(layout: Layout, nuisance: Nuisance, start_s: float, rng: np.random.Generator) -> _Spell:
    if nuisance.path is None:
        end_s = start_s + (nuisance.duration or np.inf)
        return _Spell(nuisance.kind, start_s, end_s, nuisance.strength or rng.uniform(*_STRENGTH))
    path = np.array(nuisance.path, float)[:: -1 if start_s > nuisance.start and rng.random() < 0.5 else 1]
    if nuisance.kind == "dog":
        track = dog_track(layout, path, start_s, rng)
        return _Spell(nuisance.kind, start_s, track.end_s, visitor=(Dog(rng), track))
    track = car_track(path, start_s, rng)
    return _Spell(nuisance.kind, start_s, track.end_s, visitor=(Car(rng), track))
