"""The settings of the search for objects."""

from typing import Annotated, Any, Self, get_args

from pydantic import Field, field_validator, model_validator

from actors.errors import InputError
from actors.objects.classifier import DEFAULT, USUAL_SIDE_PX, Scaling
from actors.objects.kinds import KINDS, Kinds
from actors.objects.windows import LIKELY
from actors.settings import Name, Settings
from twin.scenario.software import Part, Rule, model_name

_Share = Annotated[float, Field(ge=0.02, le=1)]
_Classes = Annotated[tuple[int, ...], Field(max_length=1000)]
_OTHER_ALERTS = (*get_args(Rule), "unusual")


class Sampler(Part):
    """`alpha`, `q` and `sigma` are the mixture's, with the paper's values. `sigma` is in sides of a window."""

    group = "samplers"
    built_in = ("memory", "mixture", "uniform")

    kind: str = "memory"
    alpha: float = Field(0.1, gt=0, lt=1)
    q: float = Field(0.5, ge=0, le=1)
    sigma: float = Field(0.5, ge=0.001, le=100)


class Search(Settings):
    """With no `kinds` there is no search. "all" stands for the paper's ten and those in `classes`.

    `sizes` are the least and the greatest side of a window, as shares of the picture's shorter side.
    `share` is the most of the node's time that the search takes from people.
    """

    kinds: Annotated[tuple[Name, ...], Field(max_length=100)] = ()
    classes: Annotated[dict[Name, _Classes], Field(max_length=100)] = Field(default_factory=dict)
    people: bool = True
    share: float = Field(0.5, ge=0.01, le=1)
    sampler: Sampler = Sampler()
    windows: int = Field(3, ge=1, le=100)
    sizes: tuple[_Share, _Share] = (0.15, 0.6)
    threshold: float = Field(LIKELY, gt=0, lt=1)
    confirm: float = Field(0.45, ge=0.1, lt=1)
    classifier: str = DEFAULT
    input_px: int = Field(USUAL_SIDE_PX, ge=64, le=1024)
    scaling: Scaling = "usual"

    _find_classifier = field_validator("classifier")(model_name)

    @property
    def names(self) -> tuple[str, ...]:
        spelt_out = ((*KINDS, *self.classes) if kind == "all" else (kind,) for kind in self.kinds)
        return tuple(dict.fromkeys(name for names in spelt_out for name in names))

    @field_validator("kinds", mode="before")
    @classmethod
    def _one_text_may_list_them(cls, kinds: Any) -> Any:
        return [kind.strip() for kind in kinds.split(",") if kind.strip()] if isinstance(kinds, str) else kinds

    @field_validator("sampler", mode="before")
    @classmethod
    def _a_name_will_do(cls, sampler: Any) -> Any:
        return {"kind": sampler} if isinstance(sampler, str) else sampler

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        if self.sizes[0] > self.sizes[1]:
            raise ValueError("`sizes` starts above its end: put the smaller share first")
        if not self.people and not self.kinds:
            raise ValueError('with `people` off the node would look for nothing: give `kinds`, such as ["dog"]')
        if taken := [name for name in self.classes if name in (*_OTHER_ALERTS, "all")]:
            raise ValueError(f'"{taken[0]}" in `classes` already means something else: choose another name')
        try:
            Kinds((*self.names, *self.classes), self.classes)
        except InputError as error:
            raise ValueError(f"{error} Those go in `classes`, as in classes.fox = [277, 278]") from None
        return self
