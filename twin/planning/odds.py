"""Each design's chance of passing, judged from the runs of all designs, those that failed included.

For each requirement, a Gaussian process gives what a design would do on the seeds that it has not met. Two runs are
alike as far as they share their seed and their options, and the runs themselves say how much each choice matters.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

from actors.arrays import Floats
from twin.planning.race import Picks, Race
from twin.sweeps.figures import Tally

_MOST_RUNS, _MOST_FITTED = 600, 160  # The latest. The work grows with the cube of these.
_REFIT_AFTER = 1.5  # times as many runs
# All assumed. The weights are of each choice, of the seed, and of a run's own luck.
_USUAL_WEIGHTS, _WEIGHT_DOUBT = (0.3, 0.7, 0.1), 1.5
_LEAST_SQUARES = 0.05  # Runs that all came out alike leave some doubt.
_FREEDOM = 4  # of Student's t, whose long tails allow for a process that is too sure
_MOST_LOG_DRAIN = 1.5


class _Measure(NamedTuple):
    """A value for each run. A design passes if its mean over all seeds is under `limit`."""

    name: str
    values: Floats
    limit: float


class Odds:
    """`prices` has those of each choice's options. Options that are near in price are taken to be more alike."""

    def __init__(self, race: Race, prices: Sequence[Sequence[float]]) -> None:
        self._race = race
        self._places = [np.argsort(np.argsort(each, kind="stable")) / max(len(each) - 1, 1) for each in prices]
        self._usual = np.log(np.repeat(_USUAL_WEIGHTS, (len(prices), 1, 1)))
        self._weights = defaultdict[str, Floats](lambda: np.exp(self._usual))
        self._fitted_at = 0

    def of(self, designs: Sequence[Picks]) -> Floats:
        runs, count = self._race.history[-_MOST_RUNS:], len(self._race.seeds)
        numbers = {picks: number for number, picks in enumerate(dict.fromkeys(picks for picks, _ in runs))}
        whose, seeds = np.array([(numbers[picks], seed) for picks, seed in runs]).T
        among, towards = self._apart(list(numbers), list(numbers)), self._apart(list(numbers), designs)
        other_seed, own = seeds[:, None] != seeds, whose[:, None] == [numbers.get(picks, -1) for picks in designs]
        if refit := self._race.runs >= self._fitted_at * _REFIT_AFTER:
            self._fitted_at = self._race.runs
        chance = np.ones(len(designs))
        for name, values, limit in self._measures(runs):
            centred = values - values.mean()
            if refit and centred.any():
                last = slice(-_MOST_FITTED, None)
                apart = np.vstack([among[:, whose[last]][:, :, whose[last]], other_seed[None, last, last]])
                self._weights[name] = _fitted(apart, centred[last], self._usual)
            *of_choices, of_seed, luck = self._weights[name]
            alike = np.exp(-np.tensordot(of_choices, among, 1))[whose][:, whose]
            alike *= np.where(other_seed, math.exp(-of_seed), 1)
            root = linalg.cholesky(alike + luck * np.eye(len(runs)), lower=True, check_finite=False)
            over_seeds = (1 + (count - 1) * math.exp(-of_seed)) / count
            with_mean = np.exp(-np.tensordot(of_choices, towards, 1))[whose] * over_seeds + own * luck / count
            solved = linalg.solve_triangular(root, np.column_stack([centred, with_mean]), lower=True)
            seen, links = solved[:, 0], solved[:, 1:]
            unknown = np.maximum(over_seeds + luck / count - (links**2).sum(axis=0), 1e-9)
            doubt = np.sqrt(unknown * (seen @ seen + _LEAST_SQUARES) / len(runs))
            chance *= special.stdtr(_FREEDOM, (limit - values.mean() - seen @ links) / doubt)
        return chance

    def _apart(self, these: Sequence[Picks], those: Sequence[Picks]) -> Floats:
        """For each choice and each pair: 0 with the same option, and else from a half to 1."""
        pairs = zip(self._places, np.transpose(these), np.transpose(those), strict=True)
        gaps: NDArray[np.float64] = np.abs([places[rows, None] - places[columns] for places, rows, columns in pairs])
        return (gaps + (gaps > 0)) / 2

    def _measures(self, runs: Sequence[tuple[Picks, int]]) -> Iterator[_Measure]:
        asked, count = self._race.requirements, len(self._race.seeds)
        tallies = [self._race.entrants[picks].outcomes[seed].tally for picks, seed in runs]

        def measure(name: str, of: Callable[[Tally], float], limit: float) -> _Measure:
            """A run that failed takes the mean of the others."""
            values = np.array([of(tally) if tally else np.nan for tally in tallies], float)
            return _Measure(name, np.where(np.isnan(values), np.nanmean(values), values), limit)

        def whole(allowed: float) -> float:
            """For a count, half way to the first that is too many."""
            return (math.floor(allowed * count + 1e-9) + 0.5) / count

        if not all(tallies):
            yield _Measure("errors", np.array([tally is None for tally in tallies], float), whole(0))
        if not (by_seed := {seed: tally for (_, seed), tally in zip(runs, tallies, strict=True) if tally}):
            return
        events, days = np.mean([(tally.events, tally.days) for tally in by_seed.values()], axis=0)
        if asked.caught:
            yield measure("misses", lambda t: t.events - t.caught(asked.within), whole((1 - asked.caught) * events))
        if asked.false_alerts_per_day is not None:
            yield measure("false", lambda tally: tally.false_alerts, whole(asked.false_alerts_per_day * days))
        if needed := asked.days_without_sun:
            # Choices multiply a drain, so its logarithm is the simpler. On the mains it is as low as is counted.
            yield measure("drain", lambda t: max(math.log(needed / (t.autonomy_days or 1e9)), -_MOST_LOG_DRAIN), 0)


def _fitted(apart: Floats, values: Floats, usual: Floats) -> Floats:
    """The likeliest weights. They are rounded, so that the last digit of a sum cannot change the search."""

    def surprise(logs: Floats) -> tuple[float, Floats]:
        weights, strayed = np.exp(logs), (logs - usual) / _WEIGHT_DOUBT
        alike = np.exp(-np.tensordot(weights[:-1], apart, 1))
        root = linalg.cho_factor(alike + weights[-1] * np.eye(len(values)))
        inverse = linalg.cho_solve(root, np.eye(len(values)))
        squares = values @ (pulls := inverse @ values) + _LEAST_SQUARES
        misfit = inverse - np.outer(pulls, pulls) * len(values) / squares
        slopes = weights * np.append(-np.tensordot(apart, misfit * alike, 2), np.trace(misfit)) / 2
        total = len(values) * math.log(squares) / 2 + np.log(np.diag(root[0])).sum() + strayed @ strayed / 2
        return total, slopes + strayed / _WEIGHT_DOUBT

    found = optimize.minimize(surprise, usual, jac=True, method="L-BFGS-B", bounds=[(-9, 3)] * len(usual), tol=1e-3)
    weights: Floats = np.exp(found.x.round(1))
    return weights
