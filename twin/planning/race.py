"""Runs designs seed by seed, and drops each as soon as it cannot meet the requirements."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from twin.planning.brief import Requirements
from twin.planning.results import Requirement
from twin.sweeps.figures import Tally, days_without_sun
from twin.sweeps.runner import Outcome

Picks: TypeAlias = tuple[int, ...]
"""A design: the number of the option taken for each choice."""

Perform: TypeAlias = Callable[[Sequence[tuple[Picks, int]]], list[Outcome]]

_DRAIN_DOUBT = 0.9  # Assumed: a run drains at least this share of what the runs beside it foretell.
_EXACT = 1e-9


def measured(tallies: Sequence[Tally], requirement: Requirement, within_s: float | None) -> float:
    """No battery lasts for ever, as on the mains. No events is no catch."""
    if requirement == "caught":
        return sum(tally.caught(within_s) for tally in tallies) / max(sum(tally.events for tally in tallies), 1)
    if requirement == "false_alerts_per_day":
        return sum(tally.false_alerts for tally in tallies) / sum(tally.days for tally in tallies)
    return days.value if (days := days_without_sun(tallies)) else math.inf


def shortfall(requirement: Requirement, needed: float, found: float) -> float:
    """From 0, where it is met, to 1."""
    lack, scale = (found - needed, found) if requirement == "false_alerts_per_day" else (needed - found, needed)
    return lack / scale if lack > _EXACT else 0.0


@dataclass(slots=True)
class Entrant:
    picks: Picks
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    decided: bool = False
    passed: bool = False

    @property
    def tallies(self) -> dict[int, Tally]:
        return {seed: tally for seed, (_, tally) in sorted(self.outcomes.items()) if tally}

    @property
    def error(self) -> str | None:
        return next((run.error for run, _ in self.outcomes.values() if run.error), None)


class Race:
    """All designs meet the same `seeds`, those that have tripped most designs first. `history` lists what was run."""

    def __init__(self, perform: Perform, requirements: Requirements, seeds: Sequence[int], stride: int = 1) -> None:
        self._perform, self.requirements, self.seeds, self._stride = perform, requirements, seeds, stride
        self.entrants: dict[Picks, Entrant] = {}
        self.history: list[tuple[Picks, int]] = []
        self._order = list(seeds)
        self._yardstick: dict[int, Tally] = {}
        self._tries: Counter[int] = Counter()
        self._faults: Counter[int] = Counter()

    @property
    def runs(self) -> int:
        return len(self.history)

    def judge(self, designs: Sequence[Picks], to_the_end: bool = False) -> list[Entrant]:
        """Runs each until it is decided, or on every seed."""
        entrants = [self.entrants.setdefault(picks, Entrant(picks)) for picks in designs]
        seeds_of = self.seeds_left if to_the_end else self.next_seeds
        while running := [e.picks for e in entrants if not e.error and (to_the_end or not e.decided)]:
            if not self.run([(picks, seed) for picks in running for seed in seeds_of(picks)]):
                break
        return entrants

    def run(self, orders: Sequence[tuple[Picks, int]]) -> list[Entrant]:
        """Each order is a design and a seed."""
        entrants = {picks: self.entrants.setdefault(picks, Entrant(picks)) for picks, _ in orders}
        self.history += orders
        for (picks, seed), outcome in zip(orders, self._perform(orders), strict=True):
            entrants[picks].outcomes[seed] = outcome
            self._learn(seed, outcome.tally)
        for entrant in entrants.values():
            self._decide(entrant)
        hardest = sorted(self.seeds, key=lambda seed: -(self._faults[seed] + 0.5) / (self._tries[seed] + 1))
        self._order = list(dict.fromkeys([*self._extremes(), *hardest]))
        return list(entrants.values())

    def seeds_left(self, picks: Picks) -> list[int]:
        done = self.entrants[picks].outcomes if picks in self.entrants else {}
        return [seed for seed in self._order if seed not in done]

    def next_seeds(self, picks: Picks) -> list[int]:
        """The longer that a design has lasted, the more it gets at a time."""
        left = self.seeds_left(picks)
        return left[: max((len(self.seeds) - len(left)) // 3, self._stride)]

    def shortfalls(self, entrant: Entrant) -> dict[Requirement, float]:
        """By its runs so far."""
        tallies, within_s = list(entrant.tallies.values()), self.requirements.within
        return {
            name: 1.0 if entrant.error or not tallies else shortfall(name, needed, measured(tallies, name, within_s))
            for name, needed in self.requirements.needs.items()
        }

    def _learn(self, seed: int, tally: Tally | None) -> None:
        if tally:
            needs = self.requirements.needs
            self._tries[seed] += 1
            self._faults[seed] += ("caught" in needs) * (tally.events - tally.caught(self.requirements.within))
            self._faults[seed] += ("false_alerts_per_day" in needs) * tally.false_alerts

    def _decide(self, entrant: Entrant) -> None:
        if entrant.error or self.seeds_left(entrant.picks):
            entrant.decided = bool(entrant.error) or self._is_hopeless(entrant)
        else:
            entrant.decided, entrant.passed = True, not any(self.shortfalls(entrant).values())
            self._yardstick = self._yardstick or entrant.tallies

    def _extremes(self) -> list[int]:
        """The seeds on which the first design to finish used most power and least: by night and by day, say."""
        if "days_without_sun" not in self.requirements.needs or not self._yardstick:
            return []
        return [pick(self.seeds, key=lambda seed: self._yardstick[seed].wh_per_day) for pick in (max, min)]

    def _is_hopeless(self, entrant: Entrant) -> bool:
        """Even if the rest of its runs miss nothing, raise no false alert, and drain as little as may be expected."""
        if not (tallies := entrant.tallies):
            return False
        fullest = max(tallies.values(), key=lambda tally: tally.events)
        best = list(tallies.values())
        for seed in self.seeds_left(entrant.picks):
            like = self._yardstick.get(seed, fullest)
            best.append(Tally(like.days, (0.0,) * like.events, (), 0, 0, 0, self._most_days(tallies, seed)))
        needs, within_s = self.requirements.needs, self.requirements.within
        judged = [name for name in needs if name != "caught" or fullest.events]
        return any(shortfall(name, needs[name], measured(best, name, within_s)) for name in judged)

    def _most_days(self, tallies: dict[int, Tally], seed: int) -> float:
        if not (extremes := self._extremes()) or any(extreme not in tallies for extreme in extremes):
            return 1 / _EXACT
        known = sorted((self._yardstick[s].wh_per_day, 1 / (t.autonomy_days or 1 / _EXACT)) for s, t in tallies.items())
        return 1 / (_DRAIN_DOUBT * float(np.interp(self._yardstick[seed].wh_per_day, *np.transpose(known))))
