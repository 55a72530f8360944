"""Turns a pick of options into a scenario, and its runs into a candidate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from actors.errors import InputError
from twin.fast.limits import require_rates_for
from twin.planning.brief import Brief, Option, Stage
from twin.planning.checks import require_judgeable
from twin.planning.race import Entrant, Perform, Picks, measured, shortfall
from twin.planning.results import Candidate, Check
from twin.scenario.loading import changed, load
from twin.scenario.scenario import Scenario
from twin.sweeps.checks import require_runnable
from twin.sweeps.designs import broad_first, withheld
from twin.sweeps.figures import Figures, Run
from twin.sweeps.parcel import Parcel
from twin.sweeps.runner import Outcome, Runner
from twin.sweeps.wrapping import wrapped

_LONG_IN_FULL_MODE_S = 3600


class Catalogue:
    """Every design of a brief. `all_fast` turns false once the search has had to run one in full mode."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self.menu, self.all_fast = brief, brief.menu, True
        self.base = brief.scenario if isinstance(brief.scenario, Scenario) else load(brief.scenario)

    def changes(self, picks: Picks) -> dict[str, Any]:
        return _merged(options[pick] for options, pick in zip(self.menu.values(), picks, strict=True))

    def scenario(self, picks: Picks) -> Scenario:
        """In full mode, as it is confirmed."""
        return self._built(self.changes(picks), Stage())

    def for_search(self, picks: Picks) -> Scenario:
        scenario = self._built(self.changes(picks), self._brief.search)
        with suppress(InputError):
            if self._brief.search.fast:
                require_rates_for(scenario)
                return changed(scenario, {"fast": True})
        self.all_fast = False
        return scenario

    def for_confirming(self, picks: Picks) -> Scenario:
        return self._built(self.changes(picks), self._brief.confirm)

    def require_usable(self) -> None:
        """Each option has to work alone or beside some others. The search passes over a combination that does not."""
        base, menu = self.base, self.menu.values()
        if (base.duration or 0) > _LONG_IN_FULL_MODE_S and "duration" not in self._brief.confirm.set:
            raise InputError(
                f"{base.name} lasts over an hour, which is slow with the real networks: say how long each confirming "
                'run is to be, as in confirm.set = { duration = "10min" }'
            )
        usable: list[tuple[Scenario, Scenario]] = []
        problem_of = partial(self._problem, usable)
        for axis, (name, options) in enumerate(self.menu.items()):
            for option in options:
                companies = (
                    [other[min(shift, len(other) - 1)] if n != axis else option for n, other in enumerate(menu)]
                    for shift in range(max(map(len, menu)))
                )
                if (problem := problem_of([option])) and all(map(problem_of, companies)):
                    raise InputError(f"with {name} = {option.name}: {problem}")
        require_judgeable(self._brief, *zip(*usable, strict=True))

    def performer(self, runner: Runner, build: Callable[[Picks], Scenario], done: Callable[[], None]) -> Perform:
        parcels: dict[Picks, Parcel] = {}

        def perform(orders: Sequence[tuple[Picks, int]]) -> list[Outcome]:
            refusals = {}
            for picks in {picks for picks, _ in orders} - parcels.keys():
                try:
                    parcels[picks] = wrapped(build(picks))
                except InputError as error:
                    refusals[picks] = str(error)
            ran = iter(runner.run([(parcels[picks], seed) for picks, seed in orders if picks in parcels], done))
            return [next(ran) if p in parcels else Outcome(Run(seed, error=refusals[p]), None) for p, seed in orders]

        return perform

    def candidate(self, entrant: Entrant, price: float, strict: bool = False) -> Candidate:
        """With `strict`, it passes only if every requirement is shown."""
        tallies = list(entrant.tallies.values())
        figures = Figures.of(tallies, self._brief.requirements.within) if tallies else None
        checks = list(self._checks(entrant, figures)) if figures else []
        return Candidate(
            {name: options[pick].name for (name, options), pick in zip(self.menu.items(), entrant.picks, strict=True)},
            withheld(self.changes(entrant.picks)),
            price,
            entrant.passed and (not strict or all(check.shown for check in checks)),
            checks,
            figures,
            [run for _, (run, _) in sorted(entrant.outcomes.items())],
            entrant.error,
            entrant.decided,
        )

    def _checks(self, entrant: Entrant, figures: Figures) -> Iterator[Check]:
        requirements = self._brief.requirements
        for name, needed in requirements.needs.items():
            found = figures.catch_rate if name == "caught" else getattr(figures, name)
            met = not shortfall(name, needed, measured(list(entrant.tallies.values()), name, requirements.within))
            worst = None if found is None else found.high if name == "false_alerts_per_day" else found.low
            shown = met if found is None else worst is not None and not shortfall(name, needed, worst)
            yield Check(name, needed, found, met, shown)

    def _built(self, changes: dict[str, Any], stage: Stage) -> Scenario:
        ordered = broad_first(changes | stage.set | {"fast": False})
        try:
            return changed(self.base, ordered, self._brief.folder)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"after setting {', '.join(ordered)}: ")) from None

    def _problem(self, usable: list[tuple[Scenario, Scenario]], options: Sequence[Option]) -> str | None:
        """With none, the design joins `usable`, as it is searched and as it is confirmed."""
        brief, changes = self._brief, _merged(options)
        try:
            self._built(changes, Stage())
            stages = self._built(changes, brief.search), self._built(changes, brief.confirm)
            for scenario in stages:
                require_runnable(scenario)
        except InputError as error:
            return str(error)
        usable.append(stages)
        return None


def _merged(options: Iterable[Option]) -> dict[str, Any]:
    return {key: value for option in options for key, value in option.set.items()}
