"""95 % intervals in which the run is the unit: its incidents share one hour, one crowd and one node's luck."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

TAIL = 0.025
_DRAWS = 20_000  # They put a bound within about half a point of the exact one.


@dataclass(frozen=True, slots=True)
class Estimate:
    """An end is `None` where there are too few runs to bound it."""

    value: float
    low: float | None
    high: float | None


def share(hits: Sequence[int], totals: Sequence[int]) -> Estimate | None:
    """Of all the runs' items together. With one item a run, it is Clopper and Pearson's interval."""
    if not sum(totals):
        return None
    misses = [total - hit for hit, total in zip(hits, totals, strict=True)]
    return Estimate(sum(hits) / sum(totals), _least_share(hits, totals), 1 - _least_share(misses, totals))


def _least_share(hits: Sequence[int], totals: Sequence[int]) -> float:
    """Gaffke's bound: the runs are weighted at random, beside one more, of average size, that has no hits at all."""
    runs = Counter(sorted((hit, total) for hit, total in zip(hits, totals, strict=True) if total))
    sizes, repeats = np.array([*runs, (0, sum(totals) / runs.total())]), [*runs.values(), 1]
    if len(set(totals) - {0}) == 1 and sum(hits) == sum(totals):
        return float(TAIL ** (1 / runs.total()))
    weighted = np.random.default_rng(0).standard_gamma(repeats, (_DRAWS, len(repeats))) @ sizes
    return float(np.quantile(weighted[:, 0] / weighted[:, 1], TAIL))


def outdone(shares: Sequence[Sequence[float]]) -> list[bool]:
    """For each row, whether another beats it by the sign test over the columns, where NaN is no result.

    Bonferroni's correction keeps the chance of any wrong verdict at all within 5 %.
    """
    table, verdicts = np.array(shares, float), []
    for row in table:
        losses, wins = (table > row).sum(axis=1), (table < row).sum(axis=1)
        verdicts.append(
            bool(special.bdtr(wins, wins + losses, 0.5).min() * len(table) * max(len(table) - 1, 1) < 2 * TAIL)
        )
    return verdicts


def runs_to_show(least: float) -> int:
    """How many runs without a miss put the low end of a share at `least`."""
    return math.ceil(math.log(TAIL) / math.log(least))


def median(runs: Sequence[Sequence[float]]) -> Estimate | None:
    """Each end is the nearest value that has, with confidence, half of all values on its inner side."""
    if not (values := sorted(value for run in runs for value in run)):
        return None
    totals = [len(run) for run in runs]

    def end(sign: int) -> float | None:
        def is_beyond(limit: float) -> bool:
            return _least_share([sum(sign * (limit - value) >= 0 for value in run) for run in runs], totals) >= 0.5

        outwards = values[::sign]
        index = bisect_left(outwards, True, len(values) // 2, key=is_beyond)
        return outwards[index] if index < len(values) else None

    return Estimate(float(np.median(values)), end(-1), end(1))


def mean(values: Sequence[float]) -> Estimate:
    """Student's interval, for a quantity that is never negative."""
    centre, half = float(np.mean(values)), margin(values)
    return Estimate(centre, max(centre - half, 0), centre + half) if half < math.inf else Estimate(centre, None, None)


def margin(values: Sequence[float]) -> float:
    """Half the width of Student's interval. For one value it is infinite."""
    if len(values) < 2:
        return math.inf
    return float(special.stdtrit(len(values) - 1, 1 - TAIL) * np.std(values, ddof=1) / math.sqrt(len(values)))


def rate(counts: Sequence[int], exposures: Sequence[float]) -> Estimate:
    """Garwood's exact Poisson interval, widened as far as the counts come in bursts. None seen still gives a bound."""
    total, exposure, burst = sum(counts), sum(exposures), 1.0
    if total and len(counts) > 1:
        expected = np.multiply(exposures, total / exposure)
        dispersion = np.sum((counts - expected) ** 2 / expected) / (len(counts) - 1)
        doubt = (special.stdtrit(len(counts) - 1, TAIL) / special.ndtri(TAIL)) ** 2  # The dispersion is an estimate.
        burst = max(float(dispersion * doubt), 1.0)
    low = float(special.gammaincinv(total / burst, TAIL)) if total else 0.0
    high = float(special.gammaincinv(total / burst + 1, 1 - TAIL))
    return Estimate(total / exposure, low * burst / exposure, high * burst / exposure)
