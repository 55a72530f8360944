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

_SHARE_OF_ALL_RUNS = 0.2
_FEWEST_DESIGNS, _MOST_DESIGNS = 12, 150  # The usual budget, in designs run on every seed, lies between these.
_RANDOM_FIRST = 5
_PROPOSED_A_RUN, _MOST_WAITING = 2, 200
# Both chosen on the fence and the yard of benchmarks/plan.py.
_THRIFT = 1.0  # All the runs that are left are worth this share of all that might be saved.
_TO_DROP = 0.25  # A design that fails takes about this share of the seeds to show it.


def usual_budget(designs: int, seeds: int, confirming: int) -> int:
    """It leaves room in the share for the runs that confirm a winner."""
    share = designs * seeds * _SHARE_OF_ALL_RUNS - confirming
    return int(min(max(share, seeds * _FEWEST_DESIGNS), seeds * _MOST_DESIGNS))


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
        cheaper = self.prices < (math.inf if (best := self.best) is None else self.prices[best])
        for picks, entrant in self._race.entrants.items():
            cheaper[picks] &= not entrant.decided
        return cheaper

    def strike(self, picks: Picks) -> None:
        """One that passed here has failed elsewhere."""
        self._struck.add(picks)

    def search(self, most_runs: int) -> None:
        """Until none is open, or none could be finished within this many runs of the race."""
        if not self._race.entrants:
            # The dearest is likely to pass, and shows what each seed holds.
            dearest = tuple(map(int, np.unravel_index(self.prices.argmax(), self.prices.shape)))
            self._record(*self._race.judge([dearest], to_the_end=True))
        while orders := self._orders(most_runs - self._race.runs):
            new = {picks for picks, _ in orders} - self._race.entrants.keys()
            for entrant in self._race.run(orders):
                if entrant.decided or entrant.picks in new:
                    self._record(entrant)

    def _orders(self, runs_left: int) -> list[tuple[Picks, int]]:
        """The next runs. A design that has lasted gets more at a time, and one that looks poor waits."""
        self._propose()
        able = [picks for picks in self._waiting if len(self._race.seeds_left(picks)) <= runs_left]
        orders: list[tuple[Picks, int]] = []
        if able:
            self._waiting = self._ranked(able, runs_left)[:_MOST_WAITING]
            for picks in self._waiting:
                seeds = self._race.next_seeds(picks)
                orders += [(picks, seed) for seed in seeds]
                # The leader must still be able to finish.
                if len(orders) >= min(self._at_once, runs_left - len(self._race.seeds_left(self._waiting[0]))):
                    break
        return orders[:runs_left]

    def _ranked(self, designs: list[Picks], runs_left: int) -> list[Picks]:
        """By Weitzman's index: the price, plus the worth of the runs that it takes for one such design to pass.

        While runs are plenty, that is the cheapest with a fair chance. As they run out, it is a safer one.
        """
        prices, chance = np.array([self.prices[picks] for picks in designs]), self._odds.of(designs).clip(1e-9)
        to_finish = np.array([len(self._race.seeds_left(picks)) for picks in designs])
        effort = to_finish + np.minimum(to_finish, _TO_DROP * len(self._race.seeds)) * (1 / chance - 1)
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
