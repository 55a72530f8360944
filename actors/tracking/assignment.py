"""Which box goes to which track, and which of those choices were close."""

from collections.abc import Container, Mapping
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

Pair: TypeAlias = tuple[int, int]
"""The index of a track, and of a box."""


def assign(gains: Mapping[Pair, float], tracks: int, boxes: int) -> dict[int, int]:
    """The box for each track that makes the total gain greatest. A pair that gains nothing is left apart."""
    cost = np.zeros((tracks, boxes))
    for pair, gain in gains.items():
        if gain > 0.0:
            cost[pair] = -gain
    rows, columns = linear_sum_assignment(cost)
    return dict([pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if gains.get(pair, 0.0) > 0.0])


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
