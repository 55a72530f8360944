"""The part of a scenario that moves."""

from typing import Annotated, Literal, Self, TypeAlias, get_args

from pydantic import Field, model_validator

from actors.settings import Name, Place, Seconds, Settings
from twin.scenario.site import Line, length_m

Anomaly: TypeAlias = Literal["running", "fence_jump", "loitering", "circling", "gathering", "dispersion"]
LookAlike: TypeAlias = Literal["short_stop", "brisk_walk", "u_turn", "meeting"]
Behaviour: TypeAlias = Literal["walking", Anomaly, LookAlike]

LOOK_ALIKES: tuple[LookAlike, ...] = get_args(LookAlike)
SMALLEST_CROWD = 4  # Parate et al. count a gathering or a dispersion from four people.
LONGEST_STAY_H, LONGEST_CIRCLING_H = 24, 1
SHORTEST_PATH_M = 0.5

# The first key is required. `start`, `speed_m_s` and `height_m` apply to every behaviour.
_KEYS: dict[Behaviour, tuple[str, ...]] = {
    "walking": ("path", "count", "counts_as"),
    "running": ("path", "count", "counts_as"),
    "fence_jump": ("path",),
    "loitering": ("at", "duration"),
    "circling": ("at", "duration", "radius_m"),
    "gathering": ("at", "duration", "radius_m", "count"),
    "dispersion": ("at", "duration", "radius_m", "count"),
    "short_stop": ("path", "count", "duration", "counts_as"),
    "brisk_walk": ("path", "count", "counts_as"),
    "u_turn": ("path", "count", "counts_as"),
    "meeting": ("at", "duration", "radius_m", "count"),
}
_EXAMPLES = {"path": "path = [[3, 23], [3, 10]]", "at": "at = [2, 12]"}


class Person(Settings):
    """One person, or one group, and what they do. A key that is left out varies with the seed."""

    does: Behaviour = "walking"
    start: Seconds = 0
    path: Line | None = None
    at: Place | None = None
    count: Annotated[int, Field(ge=1, le=50)] | None = None
    speed_m_s: Annotated[float, Field(ge=0.2, le=10)] | None = None
    duration: Seconds | None = None
    radius_m: Annotated[float, Field(ge=0.5, le=50)] | None = None
    height_m: Annotated[float, Field(ge=0.8, le=2.3)] | None = None
    counts_as: Name | None = None

    @model_validator(mode="after")
    def _has_the_keys_of_its_behaviour(self) -> Self:
        keys = _KEYS[self.does]
        if getattr(self, keys[0]) is None:
            raise ValueError(f'"{self.does}" needs `{keys[0]}`: add a line such as {_EXAMPLES[keys[0]]}')
        for key in ("path", "at", "count", "duration", "radius_m", "counts_as"):
            if key not in keys and getattr(self, key) is not None:
                users = ", ".join(does for does, used in _KEYS.items() if key in used)
                raise ValueError(f'"{self.does}" does not use `{key}`: remove it, or set `does` to one of {users}')
        return self

    @model_validator(mode="after")
    def _can_be_acted(self) -> Self:
        if self.does in ("gathering", "dispersion") and self.count is not None and self.count < SMALLEST_CROWD:
            raise ValueError(f"a {self.does} takes at least {SMALLEST_CROWD} people: raise `count`, or leave it out")
        if self.does == "meeting" and self.count not in (None, *range(2, SMALLEST_CROWD)):
            raise ValueError('a meeting takes 2 or 3 people: change `count`, or set `does` to "gathering" for more')
        longest_h = LONGEST_CIRCLING_H if self.does == "circling" else LONGEST_STAY_H
        if self.duration is not None and not 1 <= self.duration <= longest_h * 3600:
            raise ValueError(f'`duration` must be from "1s" to "{longest_h}h": change it, or leave it out')
        if self.path and length_m(self.path) < SHORTEST_PATH_M:
            raise ValueError(f"`path` is shorter than {SHORTEST_PATH_M} m: move its points apart")
        return self
