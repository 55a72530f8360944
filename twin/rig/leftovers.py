"""Frees what earlier runs in this process have left.

A run's parts refer to each other, so only a full collection frees them. Python starts one by the number of objects and
not by their size, which would let a sweep or a loop over seeds pile up 80 MB of panorama with every run.
"""

import gc
from weakref import WeakSet

from twin.world import Viewpoint

_SHORT_S, _MOST_BEFORE_A_SHORT_RUN = 20, 2  # A collection takes about 0.1 s, which is too long to spend on each.

rendered: WeakSet[Viewpoint] = WeakSet()


def make_room(duration_s: float) -> None:
    """For a run of this length."""
    if len(rendered) > (_MOST_BEFORE_A_SHORT_RUN if duration_s < _SHORT_S else 0):
        gc.collect()
