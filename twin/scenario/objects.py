"""The settings of the objects in the world."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from actors.objects.kinds import KINDS
from actors.settings import ExistingFile, Name, Place, Seconds, Settings
from twin.scenario.site import Line, ModelFile

# The longest side of an ordinary one, assumed.
USUAL_SIZES_M = {
    "cat": 0.5,
    "dog": 0.9,
    "laptop": 0.36,
    "hat": 0.42,
    "bird": 0.6,
    "banana": 0.2,
    "soccer_ball": 0.22,
    "sunglasses": 0.15,
    "wall_clock": 0.35,
    "backpack": 0.5,
}
USUAL_SIZE_DEG = 10.0
SIZES_M = (0.01, 100)

_PLACES = ("at", "path", "bearing_deg")
_USED_WITH = {
    "above_m": ("at", "path"),
    "speed_m_s": ("path",),
    "tilt_deg": ("bearing_deg",),
    "speed_deg_s": ("bearing_deg",),
}


class Thing(Settings):
    """One object, for one stay: `at` a place, along a `path`, or at a bearing in a photographic panorama.

    It is drawn from `picture` or `mesh`, or else as the built-in one of its kind. Bearings and sizes in degrees are
    as the first node sees them.
    """

    kind: Name
    picture: ExistingFile | None = None
    mesh: ModelFile | None = None
    start: Seconds = 0
    end: Seconds | None = None
    at: Place | None = None
    path: Line | None = None
    speed_m_s: Annotated[float, Field(gt=0, le=50)] | None = None
    above_m: Annotated[float, Field(ge=0, le=500)] | None = None
    bearing_deg: Annotated[float, Field(ge=-360, le=360)] | None = None
    tilt_deg: Annotated[float, Field(ge=-80, le=80)] | None = None
    speed_deg_s: Annotated[float, Field(ge=-90, le=90)] | None = None
    size_m: Annotated[float, Field(ge=SIZES_M[0], le=SIZES_M[1])] | None = None
    size_deg: Annotated[float, Field(ge=0.1, le=60)] | None = None
    heading_deg: float | None = None

    @property
    def start_s(self) -> float:
        return self.start

    @property
    def end_s(self) -> float:
        return math.inf if self.end is None else self.end

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        places = [key for key in _PLACES if getattr(self, key) is not None]
        if len(places) != 1:
            raise ValueError("an object needs exactly one of `at`, `path` and `bearing_deg`, such as at = [2, 6]")
        for key, users in _USED_WITH.items():
            if getattr(self, key) is not None and places[0] not in users:
                raise ValueError(f"`{key}` goes with `{'` or `'.join(users)}`, not with `{places[0]}`: remove it")
        if self.end_s <= self.start:
            raise ValueError("`end` is not after `start`: make it later, or leave it out for an object that stays")
        return self

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        for first, second in (("picture", "mesh"), ("size_m", "size_deg"), ("picture", "heading_deg")):
            if getattr(self, first) is not None and getattr(self, second) is not None:
                raise ValueError(f"`{first}` and `{second}` cannot both hold: remove one")
        if self.kind not in KINDS and not self.mesh:
            if not self.picture:
                raise ValueError(f'no "{self.kind}" is built in: give a `picture` or `mesh`, or use {", ".join(KINDS)}')
            if self.bearing_deg is None and not (self.size_m or self.size_deg):
                raise ValueError(f'a picture does not say how large a "{self.kind}" is: add `size_m`')
        return self
