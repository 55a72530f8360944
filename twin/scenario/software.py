"""The settings of what runs on a node."""

import math
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from actors.behaviours.example import Example
from actors.settings import Seconds, Settings, beside_site_file, existing_file, has_url, keyword, listed, quoted
from twin.plugins import registered

_MODEL_WORDS = ("builtin", "default", "none")


class Part(Settings):
    """A part that the user may replace: `kind` is a built-in name, "file.py:Class" or "module:Class".

    `options` become the keyword arguments of the user's class.
    """

    group: ClassVar[str]
    built_in: ClassVar[tuple[str, ...]] = ()

    kind: str
    options: dict[str, Any] = Field(default_factory=dict)

    @field_validator("kind")
    @classmethod
    def _can_be_found(cls, kind: str, info: ValidationInfo) -> str:
        kind = keyword(kind, cls.built_in)
        source, _, name = kind.rpartition(":")
        if source.endswith(".py"):
            return f"{existing_file(Path(source), info)}:{name}"
        if (not source or has_url(kind)) and kind not in cls.built_in and kind not in registered(cls.group):
            choices = [*cls.built_in, *registered(cls.group), "your_file.py:Class"]
            raise ValueError(f"{quoted(kind)} is not known: use {' or '.join(f'{choice!r}' for choice in choices)}")
        return kind

    @field_validator("options")
    @classmethod
    def _finite(cls, options: dict[str, Any]) -> dict[str, Any]:
        for key in (key for key, value in options.items() if not _is_finite(value)):
            raise ValueError(f"{quoted(key)} should be a finite number")
        return options

    @model_validator(mode="after")
    def _options_have_a_taker(self) -> Self:
        if self.options and self.kind in self.built_in:
            raise ValueError(f'"{self.kind}" is built in and takes no `options`: remove them')
        return self


def _is_finite(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


def model_name(name: str, info: ValidationInfo) -> str:
    """A file beside the site file, if there is one; else a built-in or a hub name, for the loader to judge."""
    if (name := keyword(name, _MODEL_WORDS)) in _MODEL_WORDS:
        return name
    return str(path) if (path := beside_site_file(Path(name), info)).is_file() else name


class Detector(Part):
    group = "detectors"
    built_in = ("onnx",)

    kind: str = "onnx"
    model: str = "builtin"
    max_fps: float = Field(8, ge=0.01, le=120)
    skip_still: bool = True
    look_closer: bool = True
    nms_overlap: float = Field(0.5, gt=0, le=1)
    threads: int = Field(1, ge=1, le=64)

    _find_model = field_validator("model")(model_name)

    @model_validator(mode="after")
    def _one_detector(self) -> Self:
        if self.kind != "onnx" and self.model != "builtin":
            raise ValueError("a plug-in `kind` takes the place of `model`: remove one of the two")
        return self


class Appearance(Settings):
    model: str = "builtin"

    _find_model = field_validator("model")(model_name)


class Tracker(Part):
    group = "trackers"
    built_in = ("site", "paper")

    kind: str = "site"
    memory: Annotated[Seconds, Field(le=3600)] = 90
    motion_weight: float = Field(0.5, ge=0, le=1)
    max_cosine_distance: float = Field(0.9, gt=0, le=2)
    lifetime: Annotated[Seconds, Field(le=3600)] = 3


class CustomBehaviour(Part):
    group = "behaviours"


Rule = Literal["loitering", "running", "circling", "fence_jump", "gathering", "dispersion"]


class Behaviours(Settings):
    """With method "paper", running and fence jumps are judged in the image, against their averages."""

    method: Literal["site", "paper"] = "site"
    off: Annotated[tuple[Rule, ...], Field(max_length=100), BeforeValidator(listed)] = ()
    loitering_after: Annotated[Seconds, Field(ge=1)] = 20
    running_m_s: float = Field(2.7, gt=0, le=20)
    circling_laps: float = Field(1.25, ge=0.75, le=5)
    jump_lift_m: float = Field(0.7, gt=0, le=5)
    crowd: int = Field(4, ge=3, le=50)
    examples: Annotated[tuple[Example, ...], Field(max_length=50)] = ()
    custom: Annotated[tuple[CustomBehaviour, ...], Field(max_length=50)] = ()
