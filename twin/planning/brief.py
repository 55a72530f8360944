"""What a plan is asked: the requirements, the choices with their prices, and how hard to look."""

import math
from collections import Counter
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from actors.settings import Name, Seconds, Settings, beside_site_file
from twin.planning.results import Requirement
from twin.scenario.scenario import Scenario
from twin.sweeps.designs import MOST_RUNS, plain, withheld
from twin.sweeps.intervals import runs_to_show
from twin.sweeps.results import as_text, short_names

FORMAT = 1
MOST_DESIGNS = 1_000_000


def _settable(changes: dict[str, Any]) -> dict[str, Any]:
    if isinstance(changes.get("nodes"), dict):
        raise ValueError('put each whole key in quotes, as in set = { "nodes.gate.board" = "pi5" }')
    if own := changes.keys() & {"seed", "fast"}:
        raise ValueError(f"the plan sets `{own.pop()}` itself: remove it")
    return {key: plain(value) for key, value in changes.items()}


Changes = Annotated[dict[str, Any], AfterValidator(_settable)]
Price = Annotated[float, Field(ge=0, le=1e12)]


class Requirements(Settings):
    """`caught` is a share of the incidents, whose alerts must reach the gateway `within` a time.

    With `proven`, the winner's whole 95 % interval must meet each, and not only its measured value.
    """

    caught: Annotated[float, Field(gt=0, le=1)] | None = None
    within: Annotated[Seconds, Field(gt=0)] | None = None
    false_alerts_per_day: Annotated[float, Field(ge=0)] | None = None
    days_without_sun: Annotated[float, Field(gt=0)] | None = None
    proven: bool = False

    @property
    def needs(self) -> dict[Requirement, float]:
        names: tuple[Requirement, ...] = ("caught", "false_alerts_per_day", "days_without_sun")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    @field_validator("caught", mode="before")
    @classmethod
    def _a_share(cls, value: Any) -> Any:
        if isinstance(value, str) or (isinstance(value, int | float) and value > 1):
            raise ValueError("write a share up to 1, such as 0.95")
        return value

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not self.needs or (self.within and not self.caught):
            raise ValueError("say what is needed: add a line such as caught = 0.95")
        if self.proven and (self.caught == 1 or self.false_alerts_per_day == 0):
            raise ValueError("no number of runs proves that nothing ever goes wrong: allow a little, or drop `proven`")
        return self


class Option(Settings):
    name: Name
    price: Price = 0
    set: Changes = Field(default_factory=dict)


class Choice(Settings):
    """Either one `key` with its `values` and their `prices`, or a `name` with `options` that may set many keys."""

    name: Name | None = None
    key: str | None = None
    values: Annotated[tuple[Any, ...], Field(min_length=1, max_length=1000)] | None = None
    prices: tuple[Price, ...] | None = None
    options: Annotated[tuple[Option, ...], Field(min_length=1, max_length=1000)] | None = None

    @property
    def offered(self) -> tuple[Option, ...]:
        def option(index: int, value: Any) -> Option:
            changes = _settable({self.key or "": value})
            [shown] = withheld(changes).values()
            name = as_text(shown) + f" {index + 1}" * (withheld(changes) != changes)
            return Option.model_construct(name=name, price=self.prices[index] if self.prices else 0.0, set=changes)

        return self.options or tuple(starmap(option, enumerate(self.values or ())))

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        short, long = self.key and self.values, self.name and self.options
        if not (short or long) or (self.options and (self.key or self.values or self.prices)):
            raise ValueError("give either `key`, `values` and `prices`, or `name` and `options`")
        if self.prices is not None and len(self.prices) != len(self.values or ()):
            raise ValueError(f"there are {len(self.values or ())} `values`: give as many `prices`")
        if twice := _repeated([option.name for option in self.offered]):
            raise ValueError(f"{twice} is offered twice: remove or rename one")
        return self


class Stage(Settings):
    """`set` changes the scenario for this stage alone, such as its duration."""

    seeds: int = Field(20, ge=1, le=1000)
    set: Changes = Field(default_factory=dict)


class Search(Stage):
    """`seed` is the optimiser's. `at_once` designs are tried side by side, whatever the number of cores."""

    fast: bool = True
    most_runs: Annotated[int, Field(ge=1, le=MOST_RUNS)] | None = None
    at_once: int = Field(4, ge=1, le=1000)
    seed: int = Field(0, ge=0, lt=2**32)


class Confirm(Stage):
    most_designs: int = Field(5, ge=1, le=100)


class Brief(Settings):
    """A plan file. `scenario` is a built-in name, a file, or a `Scenario`."""

    format: int = Field(FORMAT, ge=FORMAT, le=FORMAT)
    scenario: Scenario | str
    requirements: Requirements
    choices: Annotated[tuple[Choice, ...], Field(min_length=1, max_length=30)]
    search: Search = Search()
    confirm: Confirm = Confirm()
    _folder: Path = PrivateAttr()

    @property
    def folder(self) -> Path:
        """Where the relative paths in its choices start."""
        return self._folder

    @property
    def menu(self) -> dict[str, tuple[Option, ...]]:
        names = short_names([choice.key for choice in self.choices if choice.key])
        return {choice.name or names[choice.key or ""]: choice.offered for choice in self.choices}

    @field_validator("scenario", mode="plain")
    @classmethod
    def _found(cls, source: Any, info: ValidationInfo) -> Scenario | str:
        if isinstance(source, Scenario):
            return source
        if not isinstance(source, str | Path):
            raise ValueError('name the site file, as in scenario = "site.toml"')
        path = beside_site_file(Path(source), info)
        return str(path if path.is_file() or path.suffix else source)

    @model_validator(mode="after")
    def _can_be_searched(self, info: ValidationInfo) -> Self:
        self._folder = beside_site_file(Path(), info)
        keys = [key for choice in self.choices for key in {key for option in choice.offered for key in option.set}]
        if twice := _repeated([*keys, *(self.search.set | self.confirm.set)]):
            raise ValueError(f"`{twice}` is set by two choices, or by a choice and a stage: leave it to one")
        if len(self.menu) < len(self.choices):
            raise ValueError("two `choices` have one name: give each a `name` of its own")
        if (designs := math.prod(map(len, self.menu.values()))) > MOST_DESIGNS:
            raise ValueError(f"the choices make {designs:,} designs, and the limit is {MOST_DESIGNS:,}: offer fewer")
        if self.search.most_runs and self.search.most_runs < self.search.seeds:
            raise ValueError(f"one design takes {self.search.seeds} runs: raise `search.most_runs`")
        share = self.requirements.caught
        if self.requirements.proven and share and self.confirm.seeds < (least := runs_to_show(share)):
            raise ValueError(f"to prove caught = {share:g} takes {least} seeds without a miss: raise `confirm.seeds`")
        return self


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
