"""Chooses which designs to try. Optuna's TPE proposes them, and each run goes to the best bet among those proposed."""

import math
import warnings
from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.extras import needing
from twin.planning.odds import Odds
from twin.planning.race import Entrant, Picks, Race

with needing("plan"):
    import optuna

_RANDOM_FIRST = 5
_PROPOSED_A_RUN, _MOST_WAITING = 2, 200
# Assumed, and tried on the fence and the yard of benchmarks/plan.py.
_THRIFT = 1.0  # All the runs that are left are worth this share of all that might be saved.
_TO_DROP = 0.25  # A design that fails takes about this share of the seeds to show it.
_LONG_ODDS = 0.3  # Designs are long shots if fewer than this many of them all may be expected to pass.


class Searcher:
    """`prices` has those of each choice's options. Given the same runs it takes the same steps, and so it resumes."""

    def __init__(self, race: Race, prices: Sequence[Sequence[float]], seed: int, at_once: int) -> None:
        self._race, self._at_once, self._rng = race, at_once, np.random.default_rng(seed)
        self.prices: Floats = reduce(np.add.outer, map(np.array, prices), np.zeros(())).round(6)
        self._odds = Odds(race, prices)
        self._waiting: list[Picks] = []
        self._struck: set[Picks] = set()
        self._space: dict[str, optuna.distributions.BaseDistribution] = {
            str(axis): optuna.distributions.CategoricalDistribution(range(len(options)))
            for axis, options in enumerate(prices)
        }
        loudness = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_FIRST, seed=seed)
        self._study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(loudness)

    @property
    def best(self) -> Picks | None:
        """The cheapest that has passed."""
        passed = (picks for picks, entrant in self._race.entrants.items() if entrant.passed)
        return min((picks for picks in passed if picks not in self._struck), key=self.prices.item, default=None)

    @property
    def open(self) -> NDArray[np.bool_]:
        """Those that could still beat it."""
        return self.might_beat(self.best)

    def might_beat(self, design: Picks | None) -> NDArray[np.bool_]:
        """Those that are cheaper, and have failed neither here nor elsewhere."""
        cheaper = self.prices < (math.inf if design is None else self.prices[design])
        for picks, entrant in self._race.entrants.items():
            cheaper[picks] &= (entrant.passed or not entrant.decided) and picks not in self._struck
        return cheaper

    def strike(self, picks: Picks) -> None:
        """One that passed here has failed elsewhere."""
        self._struck.add(picks)

    def search(self, most_runs: int, long_shots: bool = True) -> None:
        """Until none is open, or none could be finished within this many runs of the race.

        Without `long_shots`, it also stops when one has passed that is unlikely to be beaten.
        """
        if not self._race.entrants:
            # The dearest is likely to pass, and shows what each seed holds.
            dearest = tuple(map(int, np.unravel_index(self.prices.argmax(), self.prices.shape)))
            self._record(*self._race.judge([dearest], to_the_end=True))
        while orders := self._orders(most_runs - self._race.runs, long_shots):
            new = {picks for picks, _ in orders} - self._race.entrants.keys()
            for entrant in self._race.run(orders):
                if entrant.decided or entrant.picks in new:
                    self._record(entrant)

    def _orders(self, runs_left: int, long_shots: bool) -> list[tuple[Picks, int]]:
        """The next runs. A design that has lasted gets more at a time, and one that looks poor waits."""
        self._propose()
        if not (able := [picks for picks in self._waiting if len(self._race.seeds_left(picks)) <= runs_left]):
            return []
        chances = self._odds.of(able).clip(1e-9)
        if not long_shots and self.best is not None and chances.mean() * self.open.sum() < _LONG_ODDS:
            return []
        self._waiting = self._ranked(able, chances, runs_left)[:_MOST_WAITING]
        spare = runs_left - len(self._race.seeds_left(self._waiting[0]))  # The leader must still be able to finish.
        orders: list[tuple[Picks, int]] = []
        for picks in self._waiting:
            orders += [(picks, seed) for seed in self._race.next_seeds(picks)]
            if len(orders) >= min(self._at_once, spare):
                break
        return orders[:runs_left]

    def _ranked(self, designs: list[Picks], chances: Floats, runs_left: int) -> list[Picks]:
        """By Weitzman's index: the price, plus the worth of the runs that it takes for one such design to pass.

        While runs are plenty, that is the cheapest with a fair chance. As they run out, it is a safer one.
        """
        prices = np.array([self.prices[picks] for picks in designs])
        to_finish = np.array([len(self._race.seeds_left(picks)) for picks in designs])
        effort = to_finish + np.minimum(to_finish, _TO_DROP * len(self._race.seeds)) * (1 / chances - 1)
        ceiling = self.prices.max() + 1 if (best := self.best) is None else self.prices[best]
        worth = min(_THRIFT * (ceiling - prices.min()) / runs_left, ((ceiling - prices) / effort).max())
        return [designs[n] for n in np.argsort((prices + worth * effort).astype(np.float32), kind="stable")]

    def _propose(self) -> None:
        """In place of one that is not open, or waits already, the one that differs from it in fewest choices."""
        unproposed = self.open
        self._waiting = [picks for picks in self._waiting if unproposed[picks]]
        for picks in self._waiting:
            unproposed[picks] = False
        free = np.argwhere(unproposed)
        for _ in range(min(len(free), _PROPOSED_A_RUN * self._at_once)):
            trial = self._study.ask(self._space)
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # What was really run is added afterwards.
            distances = (free != [trial.params[axis] for axis in self._space]).sum(axis=1)
            nearest = int(self._rng.choice(np.flatnonzero(distances == distances.min())))
            self._waiting.append(tuple(free[nearest].tolist()))
            free = np.delete(free, nearest, axis=0)

    def _record(self, entrant: Entrant) -> None:
        trial = optuna.trial.create_trial(
            params=dict(zip(self._space, entrant.picks, strict=True)),
            distributions=self._space,
            value=self.prices.item(entrant.picks),
            constraints={str(name): lack for name, lack in self._race.shortfalls(entrant).items()},
        )
        self._study.add_trial(trial)
