"""People whom nobody scripts one by one: passers-by at a rate, and recorded paths."""

from typing import Annotated

from pydantic import Field, field_validator

from actors.settings import ExistingFile, Place, Seconds, Settings
from twin.scenario.site import Hours, Line, length_m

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
