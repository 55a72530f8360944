"""Someone leaves the ground and comes down again.

A camera cannot tell up from away: from a 5 m mast, feet 1.5 m up a fence 18 m off seem to stand at 25.7 m.
So a climb shows as a dash out along the line of sight and back, by someone who grows on the way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from actors.behaviours.scene import Finding, Scene
from actors.behaviours.trail import Trail


def could_be_climbing(trail: Trail) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class FenceJump:
    kinds = ("fence_jump",)
    lift_m: float

    def check(self, scene: Scene) -> Iterator[Finding]:
        yield from ()
