"""The part of a scenario that stands still."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from actors.geometry import Point
from actors.schedule import Schedule
from actors.settings import ExistingFile, Place, Settings

_GATE_SLACK_M = 1.0  # How far a gate may be written from the fence that it opens.
MOST_FENCE_M, MOST_POINTS = 50_000, 10_000
_MODEL_SUFFIXES = (".glb", ".gltf", ".obj")


def _without_repeats(points: tuple[Point, ...]) -> tuple[Point, ...]:
    distinct = points[:1] + tuple(end for start, end in pairwise(points) if math.dist(start, end) > 1e-3)
    if len(distinct) < 2:
        raise ValueError("a line needs two different points: write one such as [[-20, 18], [20, 18]]")
    return distinct


def length_m(line: Sequence[Point]) -> float:
    return sum(map(math.dist, line, line[1:]))


def _known_format(path: Path) -> Path:
    if path.suffix.lower() not in _MODEL_SUFFIXES:
        raise ValueError(f"{path} is of no known format: export it as {', '.join(_MODEL_SUFFIXES)}")
    return path


def _readable(hours: str) -> str:
    Schedule(hours)
    return hours


Hours: TypeAlias = Annotated[str, AfterValidator(_readable)]
Line: TypeAlias = Annotated[tuple[Place, ...], Field(max_length=1000), AfterValidator(_without_repeats)]
ModelFile: TypeAlias = Annotated[ExistingFile, AfterValidator(_known_format)]
Extent: TypeAlias = Annotated[float, Field(ge=0.1, le=500)]
Surface: TypeAlias = Literal["grass", "gravel", "paving", "asphalt"]


class _Abbreviated(Settings):
    """A thing that may be written as a bare list, which then sets one key and leaves the others their defaults."""

    main_key: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        return {cls.main_key: value} if isinstance(value, list | tuple) else value


class Fence(_Abbreviated):
    """A see-through fence, or a wall."""

    main_key = "path"
    path: Line
    height_m: float = Field(1.8, ge=0.3, le=10)
    solid: bool = False

    def opened_m(self, gate: Point) -> float | None:
        """How far along the fence a gate written at this place lies, if it is on this fence."""
        (x, y), spots, passed_m = gate, [(math.inf, 0.0)], 0.0
        for (x1, y1), (x2, y2) in pairwise(self.path):
            span_m = math.hypot(x2 - x1, y2 - y1)
            if math.hypot(x - x1, y - y1) <= span_m + 2 * _GATE_SLACK_M:
                east, north = (x2 - x1) / span_m, (y2 - y1) / span_m
                along_m = min(max((x - x1) * east + (y - y1) * north, 0), span_m)
                spots.append((math.dist(gate, (x1 + east * along_m, y1 + north * along_m)), passed_m + along_m))
            passed_m += span_m
        away_m, along_m = min(spots)
        return along_m if away_m <= _GATE_SLACK_M else None


class Gate(_Abbreviated):
    """An opening in the fence or wall that passes through `at`."""

    main_key = "at"
    at: Place
    width_m: float = Field(3, ge=0.5, le=50)


class Building(Settings):
    """`at` is the centre of the floor, and `size` is east-west, north-south and up, before turning clockwise."""

    at: Place
    size: tuple[Extent, Extent, Extent] = (8, 6, 5)
    heading_deg: float = 0


class Tree(_Abbreviated):
    main_key = "at"
    at: Place
    height_m: float = Field(7, ge=0.5, le=40)


class Lamp(_Abbreviated):
    """A lamp on a post, shining down."""

    main_key = "at"
    at: Place
    height_m: float = Field(4, ge=0.5, le=40)
    lumens: float = Field(2000, gt=0, le=200_000)  # about a 20 W LED floodlight
    hours: Hours = "dusk-dawn"


class Paving(Settings):
    """A rectangle of ground with a surface of its own, placed like a building."""

    at: Place
    size: tuple[Extent, Extent]
    heading_deg: float = 0
    surface: Surface = "paving"


class Footpath(_Abbreviated):
    """A strip of ground with a surface of its own: a path, a drive or a road."""

    main_key = "path"
    path: Line
    width_m: float = Field(2, ge=0.1, le=50)
    surface: Surface = "gravel"


class Site(Settings):
    """A `model` is drawn with the rest. A `panorama` replaces all drawing; fences and buildings still steer people."""

    ground: Surface = "grass"
    fences: tuple[Fence, ...] = Field((), max_length=500)
    gates: tuple[Gate, ...] = Field((), max_length=100)
    buildings: tuple[Building, ...] = Field((), max_length=500)
    trees: tuple[Tree, ...] = Field((), max_length=500)
    paving: tuple[Paving, ...] = Field((), max_length=500)
    paths: tuple[Footpath, ...] = Field((), max_length=500)
    lamps: tuple[Lamp, ...] = Field((), max_length=50)
    model: ModelFile | None = None
    panorama: ExistingFile | None = None

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        for key in ("model", "trees", "paving", "paths", "lamps"):
            if self.panorama and getattr(self, key):
                raise ValueError(f"a `panorama` is the whole picture, so `{key}` would not show: remove one of them")
        if sum(length_m(fence.path) for fence in self.fences) > MOST_FENCE_M:
            raise ValueError(f"`fences` are over {MOST_FENCE_M // 1000} km long: keep those that a camera can see")
        for key, lines in (("fences", self.fences), ("paths", self.paths)):
            if sum(len(line.path) for line in lines) > MOST_POINTS:
                raise ValueError(f"`{key}` have over {MOST_POINTS:,} points together: keep only the corners")
        for gate in self.gates:
            if all(fence.opened_m(gate.at) is None for fence in self.fences):
                raise ValueError(f"the gate at {list(gate.at)} opens no fence: move it onto the line of one")
        return self
