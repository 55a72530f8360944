"""What every tracker is given, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from actors.arrays import Boxes, Descriptors, Floats
from actors.geometry import Box, View


@dataclass(frozen=True, slots=True)
class Observation:
    """One analysed frame, without its pixels."""

    time_s: float
    view: View
    boxes: Boxes
    picture_motion: Floats | None = None
    """For a camera that reports no pose: the 2 x 3 map from the last observation's pixels to this one's."""


@dataclass(frozen=True, slots=True)
class Match:
    """A person seen in this frame, and who they are."""

    identity: int
    box: Box
    score: float


class Tracker(Protocol):
    """Gives each person one identity for as long as it can. Each frame calls `doubts`, then `update`."""

    def doubts(self, seen: Observation) -> Sequence[int]:
        """The rows of `seen.boxes` that are worth the price of an appearance descriptor."""

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        """The people in this frame. `descriptors` holds the rows asked for, or none if appearance is off."""
