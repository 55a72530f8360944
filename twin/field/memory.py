"""Keeps the memory of a process that runs for months level.

Python looks for garbage by the number of objects that it has made, and at old ones hardly ever. A lost connection or a
finished boot is a few old objects that hold megabytes.
"""

import ctypes
import gc
from contextlib import suppress

from twin.runtime.clock import Clock

_TIDY_S = 60.0


def keep_tidy(clock: Clock) -> None:
    """What is there after the first minute is mostly libraries. Searching those would stall the clock, so it stays."""

    def tidy() -> None:
        gc.collect()
        give_back()
        clock.after(_TIDY_S, tidy)

    clock.after(_TIDY_S, gc.freeze)
    clock.after(_TIDY_S, tidy)


def free_all() -> None:
    """Also what `keep_tidy` has let stay. It is too slow for a running clock."""
    gc.unfreeze()
    gc.collect()
    give_back()


def give_back() -> None:
    """glibc keeps the holes in its heap until it is asked for them."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
