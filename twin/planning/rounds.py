"""Searches and confirms in turn, on one budget."""

from collections.abc import Callable

from twin.planning.brief import Confirm, Search
from twin.planning.race import Picks, Race
from twin.planning.search import Searcher

_SHARE_OF_ALL_RUNS = 0.2
# In designs run on every seed:
_FEWEST, _MOST = 12, 150
_AFTER_A_FAILURE = 3


class Rounds:
    """`trial` is the searcher's race, and `final` the one in which `confirms` runs a design."""

    def __init__(self, searcher: Searcher, trial: Race, final: Race, search: Search, confirm: Confirm) -> None:
        self._searcher, self._trial, self._final, self._search, self._confirm = searcher, trial, final, search, confirm
        self._least = search.seeds * _FEWEST

    @property
    def budget(self) -> int:
        """Of the search. The usual one leaves room in the share for the confirmations so far, and for one more."""
        seeds, confirming = self._search.seeds, self._final.runs + self._confirm.seeds
        share = min(self._searcher.prices.size * seeds * _SHARE_OF_ALL_RUNS - confirming, seeds * _MOST)
        return self._search.most_runs or int(max(share, self._least))

    def winner(self, confirms: Callable[[Picks], bool]) -> Picks | None:
        """A likely one is confirmed early, since runs are needed if it fails. What is left goes on long shots."""
        winner, failures = None, 0
        while failures < self._confirm.most_designs:
            self._searcher.search(self.budget, long_shots=winner is not None)
            if (best := self._searcher.best) is None or best == winner:
                break
            if confirms(best):
                winner = best
                continue
            self._searcher.strike(best)
            failures += 1
            if winner is None:
                self._least = max(self._least, self._trial.runs + self._search.seeds * _AFTER_A_FAILURE)
        return winner
