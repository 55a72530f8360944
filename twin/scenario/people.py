"""The part of a scenario that moves."""

from typing import Literal

from actors.settings import Place, Seconds, Settings


class Person(Settings):
    does: Literal["walking", "running", "fence_jump", "loitering", "circling", "gathering", "dispersion"] = "walking"
    start: Seconds = 0
    path: tuple[Place, ...] | None = None
    at: Place | None = None
    count: int | None = None
