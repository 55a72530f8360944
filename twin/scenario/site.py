"""The part of a scenario that stands still."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from actors.settings import ExistingFile, Length, Place, Settings


class Fence(Settings):
    """A see-through fence, or a wall. A bare list of points means a fence with the defaults."""

    path: Annotated[tuple[Place, ...], Field(min_length=2)]
    height_m: float = Field(1.8, gt=0, le=10)
    solid: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_points(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, list | tuple) else value


class Building(Settings):
    """`at` is the centre of the floor, and `size` is east-west, north-south and up, before turning."""

    at: Place
    size: tuple[Length, Length, Length] = (8, 6, 5)
    heading_deg: float = 0


class Site(Settings):
    fences: tuple[Fence, ...] = ()
    buildings: tuple[Building, ...] = ()
    model: ExistingFile | None = None
    panorama: ExistingFile | None = None
