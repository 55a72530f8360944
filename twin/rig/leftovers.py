"""Frees what earlier runs in this process have left.

A run's parts refer to each other, so only a full collection frees them. Python starts one by the number of objects and
not by their size, which would let a loop over seeds pile up a panorama with every run.
"""

import gc
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from twin.world import Viewpoint

_RENDERED_MB, _DEPTH_ONLY_MB = 80, 4  # measured
# A collection takes about 0.1 s, which is too long to spend on each fast run, or on each short one.
_MOST_MB, _SHORT_S, _MOST_BEFORE_A_SHORT_RUN_MB = 4 * _DEPTH_ONLY_MB, 20, 2 * _RENDERED_MB

_held_mb: WeakKeyDictionary[Viewpoint, int] = WeakKeyDictionary()


def note(viewpoints: Iterable[Viewpoint], fast: bool) -> None:
    _held_mb.update(dict.fromkeys(viewpoints, _DEPTH_ONLY_MB if fast else _RENDERED_MB))


def make_room(duration_s: float) -> None:
    """For a run of this length."""
    if sum(_held_mb.values()) > (_MOST_BEFORE_A_SHORT_RUN_MB if duration_s < _SHORT_S else _MOST_MB):
        gc.collect()
