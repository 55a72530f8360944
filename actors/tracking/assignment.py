"""Which box goes to which track, and which of those choices were close."""

from collections.abc import Container, Mapping
from typing import TypeAlias

import lap
import numpy as np

Pair: TypeAlias = tuple[int, int]
"""The index of a track, and of a box."""


def assign(gains: Mapping[Pair, float]) -> dict[int, int]:
    """The box for each track, in their order, that makes the total gain greatest. A pair must gain something."""
    favourites: dict[int, tuple[float, int]] = {}
    for (track, box), gain in gains.items():
        if gain > 0.0 and (track not in favourites or gain > favourites[track][0]):
            favourites[track] = gain, box
    chosen = {track: favourites[track][1] for track in sorted(favourites)}
    if len(set(chosen.values())) == len(chosen):  # The usual case: no two want the same box.
        return chosen
    tracks, boxes = np.array(list(gains)).T
    table = np.zeros((tracks.max() + 1, boxes.max() + 1))
    table[tracks, boxes] = list(gains.values())
    best, _ = lap.lapjv(-np.fmax(table, 0), extend_cost=True, return_cost=False)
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
