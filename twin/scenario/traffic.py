"""People whom nobody scripts one by one: passers-by at a rate, and recorded paths."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from actors.settings import FARTHEST_M, ExistingFile, Place, Seconds, Settings, file_stamp
from twin.scenario.site import Hours, Line, length_m
from twin.trajectories import read_trajectories

SHORTEST_ROUTE_M = 4.0


class Traffic(Settings):
    """`per_hour` counts people. `groups` and `look_alikes` are shares of the parties in which they come."""

    routes: Annotated[tuple[Line, ...], Field(min_length=1, max_length=100)]
    per_hour: float = Field(60, ge=0, le=10_000)
    spread_m: float = Field(0.7, ge=0, le=20)
    groups: float = Field(0.2, ge=0, le=1)
    look_alikes: float = Field(0.2, ge=0, le=1)
    hours: Hours = "always"

    @field_validator("routes")
    @classmethod
    def _long_enough(cls, routes: tuple[Line, ...]) -> tuple[Line, ...]:
        if any(length_m(route) < SHORTEST_ROUTE_M for route in routes):
            raise ValueError(f"a route is shorter than {SHORTEST_ROUTE_M:g} m: move its points apart")
        return routes


class Replay(Settings):
    """The file's places are turned clockwise about its origin, then moved by `offset`. Its first row is at `start`."""

    file: ExistingFile
    offset: Place = (0, 0)
    heading_deg: float = 0
    start: Seconds = 0

    @model_validator(mode="after")
    def _can_be_acted(self) -> Self:
        _require_on_the_site(self.file, file_stamp(self.file))
        return self


@lru_cache(100)
def _require_on_the_site(path: Path, stamp: object) -> None:
    people = read_trajectories(path).values()
    if all(len(rows) < 2 for rows in people):
        raise ValueError(f"{path} has one row for each id, so nobody walks: give all rows of one person the same id")
    if (reach_m := max(abs(rows[:, 1:]).max() for rows in people)) > FARTHEST_M:
        raise ValueError(f"{path} has places {reach_m / 1000:,.0f} km from its origin: count metres from the site")
