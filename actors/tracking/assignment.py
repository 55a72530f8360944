"""Which box goes to which track, and which of those choices were close."""

from collections.abc import Container, Mapping
from typing import TypeAlias

import lap
import numpy as np

Pair: TypeAlias = tuple[int, int]
"""The index of a track, and of a box."""


def assign(gains: Mapping[Pair, float]) -> dict[int, int]:
    """The box for each track, in their order, that makes the total gain greatest. A pair must gain something."""
    favourites: dict[int, int] = {}
    most: dict[int, float] = {}
    for (track, box), gain in gains.items():
        if gain > most.get(track, 0.0):
            favourites[track], most[track] = box, gain
    if len(set(favourites.values())) == len(favourites):  # The usual case: no two want the same box.
        return dict(sorted(favourites.items()))
    worthwhile = [pair for pair, gain in gains.items() if gain > 0.0]
    cost = np.zeros((max(map(max, worthwhile)) + 1,) * 2)  # lap would take longer to make it square than to solve it
    for pair in worthwhile:
        cost[pair] = -gains[pair]
    best, _ = lap.lapjv(cost, return_cost=False)
    return {track: box for track, box in enumerate(best.tolist()) if gains.get((track, box), 0.0) > 0.0}


def close_calls(
    gains: Mapping[Pair, float], chosen: Mapping[int, int], boxes: Container[int], margin: float
) -> list[tuple[float, int, int]]:
    """The pairs with `boxes` that could be made or broken for less than `margin` of the gain, as (loss, track, box).

    To make a pair, its track and box leave their partners, who may then take each other.
    """
    owners = {box: track for track, box in chosen.items()}
    calls = []
    for (track, box), gain in gains.items():
        if box not in boxes:
            continue
        owner, loss = owners.get(box), gain
        if owner != track:
            loss = (0.0 if owner is None else gains[owner, box]) - gain
            if (held := chosen.get(track)) is not None:
                loss += gains[track, held] - (0.0 if owner is None else max(gains.get((owner, held), 0.0), 0.0))
        if loss < margin:
            calls.append((loss, track, box))
    return calls
