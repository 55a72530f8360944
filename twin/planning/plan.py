"""Finds the cheapest design that meets the requirements, and confirms it."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from actors.errors import InputError
from twin.output.folder import staged
from twin.planning import wording
from twin.planning.brief import Brief
from twin.planning.catalogue import Catalogue
from twin.planning.race import Entrant, Picks, Race
from twin.planning.results import FILE, SITE_FILE, Candidate, Plan, Requirement
from twin.planning.rounds import Rounds
from twin.planning.search import Searcher
from twin.planning.site_file import write_site
from twin.runtime.station import Progress
from twin.scenario.mistakes import read_toml
from twin.sweeps import spreadsheet
from twin.sweeps.designs import require_outermost
from twin.sweeps.results import as_json
from twin.sweeps.runner import Runner, running
from twin.sweeps.sweep import caveats

TABLE = "plan.csv"

_CONFIRMED_AT_ONCE = 8


def plan(
    brief: Brief | Mapping[str, Any] | str | Path,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Plan:
    """`brief` is a plan file, or its keys. The rest is as for `sweep`; `out` also gets the winner's site file."""
    require_outermost()
    inputs: list[str | Path] = []
    if isinstance(brief, str | Path):
        inputs.append(brief)
        if not Path(brief).is_file():
            raise InputError(f"there is no plan file {brief}: docs/plan.md has one to start from")
        brief = read_toml(Path(brief), Brief)
    brief = brief if isinstance(brief, Brief) else Brief.model_validate(brief)
    inputs += [brief.scenario] if isinstance(brief.scenario, str) else []
    folder, names = None if out is None else Path(out).absolute(), [FILE, TABLE, SITE_FILE]
    with running(folder, jobs, scheduler, brief.search.at_once) as runner:
        catalogue = Catalogue(brief)
        catalogue.require_usable()
        if folder:
            with staged(folder, names, overwrite=overwrite, inputs=inputs):
                pass  # A folder that cannot take the results is refused now, and not after the runs.
        planner = _Planner(brief, catalogue, runner, progress)
        picks = planner.find()
        result = planner.result(picks)
    if folder:
        with staged(folder, names, overwrite=overwrite, whole=True) as stage:
            (stage / FILE).write_text(as_json(result.summary()))
            spreadsheet.write(stage / TABLE, list(_rows(result)))
            if picks is not None:
                write_site(catalogue.scenario(picks), stage / SITE_FILE, folder, result.verdict)
    return result


class _Planner:
    def __init__(self, brief: Brief, catalogue: Catalogue, runner: Runner, progress: Progress | None) -> None:
        self._brief, self._catalogue, count = brief, catalogue, itertools.count(1)

        def done() -> None:
            if progress:
                progress(
                    runs := next(count), max(self._rounds.budget + max(self._final.runs, brief.confirm.seeds), runs + 1)
                )

        fresh = catalogue.base.seed + brief.search.seeds
        seeds, fresh_seeds = range(catalogue.base.seed, fresh), range(fresh, fresh + brief.confirm.seeds)
        self._trial = Race(catalogue.performer(runner, catalogue.for_search, done), brief.requirements, seeds)
        confirm = catalogue.performer(runner, catalogue.for_confirming, done)
        self._final = Race(confirm, brief.requirements, fresh_seeds, _CONFIRMED_AT_ONCE)
        prices = [[option.price for option in options] for options in catalogue.menu.values()]
        self._searcher = Searcher(self._trial, prices, brief.search.seed, brief.search.at_once)
        self._rounds = Rounds(self._searcher, self._trial, self._final, brief.search, brief.confirm)

    def find(self) -> Picks | None:
        def confirms(picks: Picks) -> bool:
            return self._confirmed(*self._final.judge([picks])).passed

        winner = self._rounds.winner(confirms)
        if not self._final.entrants:
            self._finish_leaders(self._trial)
            winner = self._rounds.winner(confirms)
        if winner is not None:
            return winner
        if self._final.entrants:
            self._finish_leaders(self._final)
        return next((picks for picks, entrant in self._final.entrants.items() if self._confirmed(entrant).passed), None)

    def result(self, picks: Picks | None) -> Plan:
        brief, searcher, requirements = self._brief, self._searcher, self._brief.requirements
        untried, notes = int(searcher.might_beat(picks or searcher.best).sum()), list[str]()
        winner, nearest, binding = None, None, list[Requirement]()
        searched = [self._searched(entrant) for entrant in self._trial.entrants.values() if entrant.outcomes]
        confirmed = [self._confirmed(entrant) for entrant in self._final.entrants.values()]
        broken = [candidate for candidate in (*searched, *confirmed) if candidate.error]
        if picks is not None:
            winner = self._confirmed(self._final.entrants[picks])
            verdict = wording.success(winner, bool(untried) or any(each.price < winner.price for each in broken))
            notes += wording.doubts(winner, requirements)
        else:
            nearest, binding, verdict = self._obstacle(bool(untried or broken))
            if confirmed and requirements.proven:
                notes += wording.doubts(nearest, requirements)
            if not confirmed and brief.search.fast and self._catalogue.all_fast:
                notes.append("That was judged in fast mode alone. If the nearest is close, try `search.fast = false`.")
        if untried:
            limit = "confirm.most_designs" if winner and picks != searcher.best else "search.most_runs"
            notes.append(f"{untried:,} {'cheaper ' * bool(winner)}designs are undecided: raise `{limit}`.")
        if not winner and len(confirmed) == brief.confirm.most_designs:
            notes.append("Dearer designs may pass: raise `confirm.most_designs`, or ask the search for more `seeds`.")
        if broken:
            first = broken[0].error
            notes.append(f"{len(broken)} of the designs could not be run, and were passed over. The first: {first}")
        judged = self._final if confirmed else self._trial
        if ran := picks or next((entrant.picks for entrant in judged.entrants.values() if entrant.tallies), None):
            notes += caveats(self._catalogue.for_confirming(ran) if confirmed else self._catalogue.for_search(ran))
        return Plan(
            self._catalogue.base.name,
            requirements={str(name): needed for name, needed in requirements.needs.items()},
            within_s=requirements.within,
            designs=searcher.prices.size,
            fast=self._catalogue.all_fast,
            search_seeds=list(self._trial.seeds),
            confirm_seeds=list(self._final.seeds),
            searched=searched,
            confirmed=confirmed,
            winner=winner,
            nearest=nearest,
            binding=binding,
            cheaper_untried=untried,
            verdict=verdict,
            notes=notes,
        )

    def _lack(self, race: Race, of: list[Requirement], entrant: Entrant) -> tuple[bool, float, float, float]:
        lacks, price = race.shortfalls(entrant), self._searcher.prices.item(entrant.picks)
        return bool(entrant.error), sum(lacks[name] for name in of), sum(lacks.values()), price

    def _finish_leaders(self, race: Race) -> None:
        """The best at each requirement, and at all together, are run to the end, to say fairly what binds."""
        names = list(self._brief.requirements.needs)
        aims = (names, *([name] for name in names))
        leaders = [min(race.entrants.values(), key=partial(self._lack, race, of)).picks for of in aims]
        race.judge(list(dict.fromkeys(leaders)), to_the_end=True)

    def _obstacle(self, partly: bool) -> tuple[Candidate, list[Requirement], str]:
        race = self._final if self._final.entrants else self._trial
        names, tried = list(self._brief.requirements.needs), list(race.entrants.values())
        tried = [entrant for entrant in tried if len(entrant.tallies) == len(race.seeds)] or tried
        describe = self._confirmed if race is self._final else self._searched
        alone = [name for name in names if all(race.shortfalls(entrant)[name] for entrant in tried)]
        others = [name for name in names if name not in alone]
        nearest = describe(min(tried, key=partial(self._lack, race, others)))
        unmet = [check.requirement for check in nearest.checks if not check.met]
        binding = alone or unmet or [check.requirement for check in nearest.checks if not check.shown]
        scope = "run on fresh seeds with the real networks" if race is self._final else "tried" if partly else "at all"
        return nearest, binding, wording.failure(nearest, binding, bool(alone or not unmet), scope)

    def _searched(self, entrant: Entrant) -> Candidate:
        return self._catalogue.candidate(entrant, self._searcher.prices.item(entrant.picks))

    def _confirmed(self, entrant: Entrant) -> Candidate:
        price = self._searcher.prices.item(entrant.picks)
        return self._catalogue.candidate(entrant, price, strict=self._brief.requirements.proven)


def _rows(result: Plan) -> Iterator[dict[str, Any]]:
    for stage, candidates in (("confirm", result.confirmed), ("search", result.searched)):
        for each in sorted(candidates, key=lambda candidate: candidate.price):
            picks = {f"choice: {name}": option for name, option in each.picks.items()}
            head = {"stage": stage, **picks, "price": each.price, "passed": each.passed}
            yield head | spreadsheet.columns(each.figures) | {"error": each.error}
