"""The search, on made-up runs whose cheapest good design is known."""

import itertools

import numpy as np
import pytest

from twin.planning.brief import Confirm, Requirements, Search
from twin.planning.odds import Odds
from twin.planning.race import Race
from twin.planning.rounds import Rounds
from twin.planning.search import Searcher
from twin.sweeps.figures import Run, Tally
from twin.sweeps.runner import Outcome

SEEDS = range(10)
PRICES = [[0, 20, 50, 90], [0, 15, 40], [0, 10, 25, 45], [0, 3], [100, 107]]
NEEDS = Requirements(caught=0.9, days_without_sun=2)


def tally(picks, seed):
    """Odd seeds are nights, which take a better camera and twice the power. A better board takes more too."""
    camera, board, battery, *_ = picks
    caught = min(max(camera + board + 1 - 2 * (seed % 2), 0), 2)
    wh_per_day = (50 + 25 * board) * (1 + seed % 2)
    return Tally(
        0.01, (1.0,) * caught, ("too_dark",) * (2 - caught), 0, 1, wh_per_day, 100 * (battery + 1) / wh_per_day
    )


def perform(orders):
    return [Outcome(Run(seed), tally(picks, seed)) for picks, seed in orders]


def is_good(picks):
    camera, board, battery, *_ = picks
    return camera + board >= 3 and 100 * (battery + 1) / (1.5 * (50 + 25 * board)) >= 2


@pytest.mark.parametrize("seed", range(2))
def test_it_finds_the_cheapest_good_design_with_a_fifth_of_the_runs(seed):
    designs = list(itertools.product(*(range(len(options)) for options in PRICES)))
    race = Race(perform, NEEDS, SEEDS)
    searcher = Searcher(race, PRICES, seed, at_once=4)
    searcher.search(len(designs) * len(SEEDS) // 5)
    assert race.runs <= len(designs) * len(SEEDS) / 5
    cheapest = min(sum(map(list.__getitem__, PRICES, picks)) for picks in designs if is_good(picks))
    assert is_good(searcher.best) and searcher.prices[searcher.best] <= 1.05 * cheapest


def test_stopping_early_drops_no_good_design_and_passes_no_bad_one():
    designs = [(*picks, 0, 0) for picks in itertools.product(range(4), range(3), range(4))]
    race = Race(perform, NEEDS, SEEDS)
    race.judge(designs[-1:], to_the_end=True)
    entrants = race.judge(designs)
    assert [entrant.passed for entrant in entrants] == list(map(is_good, designs))
    assert np.median([len(entrant.outcomes) for entrant in entrants if not entrant.passed]) <= 2


def test_a_design_with_a_failed_run_does_not_pass():
    race = Race(lambda orders: [Outcome(Run(seed, error="crash"), None) for _, seed in orders], NEEDS, SEEDS)
    [entrant] = race.judge([(3, 2, 3, 0, 0)])
    assert (entrant.passed, entrant.error, race.runs) == (False, "crash", 1)


def test_the_runs_of_other_designs_tell_which_of_the_untried_will_pass():
    designs = list(itertools.product(*(range(len(options)) for options in PRICES)))
    race, order = Race(perform, NEEDS, SEEDS), np.random.default_rng(0).permutation(len(designs))
    race.judge([designs[n] for n in order[:60]])
    untried = [designs[n] for n in order[60:]]
    chances, good = Odds(race, PRICES).of(untried), np.array(list(map(is_good, untried)))
    assert np.mean(chances[good, None] > chances[~good]) > 0.9


def test_given_runs_enough_every_cheaper_design_is_decided_though_one_option_always_crashes():
    def crashing(orders):
        return [Outcome(Run(s, error="crash"), None) if p[0] == 3 else perform([(p, s)])[0] for p, s in orders]

    searcher = Searcher(Race(crashing, NEEDS, SEEDS), PRICES[:3], 0, at_once=4)
    searcher.search(48 * len(SEEDS))
    assert searcher.best == (1, 2, 2) and not searcher.open.any()


@pytest.mark.parametrize("rejected", [0, 1])
def test_a_fifth_of_the_runs_covers_the_confirmations_too_though_a_winner_fails_there(rejected):
    prices = [*PRICES[:3], [0, 3]]
    designs = list(itertools.product(*(range(len(options)) for options in prices)))
    good = sorted(filter(is_good, designs), key=lambda picks: sum(map(list.__getitem__, prices, picks)))
    trial, final = Race(perform, NEEDS, SEEDS), Race(perform, NEEDS, SEEDS)
    rounds = Rounds(Searcher(trial, prices, 0, at_once=4), trial, final, Search(seeds=10), Confirm(seeds=10))
    assert rounds.winner(lambda picks: final.judge([picks]) and picks not in good[:rejected]) == good[rejected]
    assert trial.runs + final.runs <= len(designs) * len(SEEDS) / 5


def test_a_cheaper_design_that_passed_and_was_never_confirmed_might_still_beat_the_winner():
    race = Race(perform, NEEDS, SEEDS)
    struck, waiting, winner = designs = [(2, 1, 2), (3, 1, 2), (3, 2, 3)]
    assert all(entrant.passed for entrant in race.judge(designs))
    (searcher := Searcher(race, PRICES[:3], 0, at_once=4)).strike(struck)
    assert [searcher.might_beat(winner)[picks] for picks in designs] == [False, True, False]
    assert searcher.best == waiting and not searcher.open[waiting]
