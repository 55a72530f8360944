"""What moves in the picture and should raise no alert."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from actors.settings import Seconds, Settings
from twin.scenario.site import Line


class Nuisance(Settings):
    """A dog and headlights follow a `path`. Wind and rain have a `duration` and a `strength`.

    With `every`, it comes back after random pauses of that mean length.
    """

    kind: Literal["dog", "headlights", "wind", "rain"]
    start: Seconds = 0
    every: Annotated[Seconds, Field(ge=10)] | None = None
    path: Line | None = None
    duration: Annotated[Seconds, Field(ge=1)] | None = None
    strength: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _has_the_keys_of_its_kind(self) -> Self:
        weather = self.kind in ("wind", "rain")
        if not weather and self.path is None:
            raise ValueError(f'"{self.kind}" needs `path`: add a line such as path = [[-15, 12], [15, 14]]')
        for key in ("path",) if weather else ("duration", "strength"):
            if getattr(self, key) is not None:
                raise ValueError(f'"{self.kind}" does not use `{key}`: remove it')
        if weather and self.every and not self.duration:
            raise ValueError(f'{self.kind} that never stops cannot come back: add `duration`, such as "10min"')
        return self
