"""Areas and tripwires that the user draws, and their geometry."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from pydantic import Field, field_validator, model_validator

from actors.geometry import Point, crossing
from actors.schedule import Schedule
from actors.settings import Name, Place, Seconds, Settings


class Zone(Settings):
    """A `polygon` alerts on entry, or after `dwell`, or with `ignore` hides everyone inside. A `line` alerts when
    it is crossed: in either direction, or only `towards` the left or right of someone who walks along it.

    `importance` is how much an adaptive patrol favours it while it is armed.
    """

    name: Name
    polygon: Annotated[tuple[Place, ...], Field(min_length=3, max_length=1000)] | None = None
    line: Annotated[tuple[Place, ...], Field(min_length=2, max_length=1000)] | None = None
    units: Literal["m", "px"] = "m"
    armed: str = "always"
    dwell: Seconds = 0
    ignore: bool = False
    towards: Literal["both", "left", "right"] = "both"
    importance: float = Field(1, ge=0, le=1000)

    @field_validator("armed")
    @classmethod
    def _readable(cls, text: str) -> str:
        Schedule(text)
        return text

    @model_validator(mode="after")
    def _one_purpose(self) -> Self:
        if (self.polygon is None) == (self.line is None):
            raise ValueError("give either a polygon, for an area, or a line, for a tripwire")
        if self.line and (self.dwell or self.ignore):
            raise ValueError("dwell and ignore apply to a polygon, not to a line: remove them")
        if self.polygon and self.towards != "both":
            raise ValueError("towards applies to a line, not to a polygon: remove it")
        if self.ignore and self.dwell:
            raise ValueError("an ignored area raises no alert, so it takes no dwell: remove one of the two")
        if self.polygon and not cv2.contourArea(np.array(self.polygon, np.float32)):
            raise ValueError("the polygon encloses nothing: list its corners in order round it")
        if self.line and len(set(self.line)) < 2:
            raise ValueError("the line has no length: give two different points")
        return self

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.armed)

    @property
    def kind(self) -> str:
        """Of the alerts that it raises."""
        return "line_crossing" if self.line else "zone_dwell" if self.dwell else "zone_entry"

    @cached_property
    def outline(self) -> tuple[Point, ...]:
        """A line as it is; a polygon closed."""
        return (*self.polygon, self.polygon[0]) if self.polygon else self.line or ()

    @cached_property
    def _depth_of(self) -> Callable[[Point], float]:
        """A function, since a cached array would make `==` on two zones ambiguous."""
        # There and back, a line is a polygon with no inside.
        corners = np.array(self.polygon or (*self.outline, *self.outline[::-1]), np.float32)
        return partial(cv2.pointPolygonTest, corners, measureDist=True)

    def depth(self, point: Point) -> float:
        """The distance to the outline: positive inside a polygon, negative outside it and beside a line."""
        return self._depth_of(point)

    def is_crossed(self, start: Point, end: Point) -> bool:
        """Whether a straight step goes over the line in a direction that counts."""
        leftwards = sum(crossing(start, end, a, b) for a, b in pairwise(self.outline))
        leftwards *= -1 if self.units == "px" else 1  # a picture's y runs down
        return {"both": leftwards != 0, "left": leftwards > 0, "right": leftwards < 0}[self.towards]
