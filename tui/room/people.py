"""True against tracked people, with the same signs on the map and on the strip."""

from collections.abc import Sequence

import numpy as np

from actors.geometry import Point
from tui.room.cells import BOLD, BRIGHT_CYAN, MAGENTA, STRONG, Ink

TRUE, TRACKED, BOTH = ("○", STRONG), ("✕", MAGENTA.marked(BOLD)), ("●", BRIGHT_CYAN)

_SAME_M = 1.5  # a track this near to someone is drawn as one with them


def marks(people: Sequence[Point] | None, tracked: Sequence[Point]) -> list[tuple[Point, tuple[str, Ink]]]:
    """With no truth, every track is taken to be someone."""
    if people is None:
        return [(at, BOTH) for at in tracked]
    near = np.linalg.norm(np.reshape(people, (-1, 1, 2)) - np.reshape(tracked, (1, -1, 2)), axis=2) < _SAME_M
    strays = [(at, TRACKED) for at, found in zip(tracked, near.any(axis=0), strict=True) if not found]
    return [*strays, *((at, BOTH if found else TRUE) for at, found in zip(people, near.any(axis=1), strict=True))]
