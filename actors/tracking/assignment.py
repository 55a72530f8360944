"""Which box goes to which track, and which of those choices were close."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from actors.arrays import Floats


def assign(gain: Floats) -> dict[int, int]:
    """The column for each row that makes the total gain greatest. A pair that gains nothing is left apart."""
    rows, columns = linear_sum_assignment(np.minimum(-gain, 0.0))
    return {
        row: column for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if gain.item(row, column) > 0
    }


def close_calls(
    gain: Floats, chosen: dict[int, int], columns: list[int], margin: float
) -> list[tuple[float, int, int]]:
    """The pairs in `columns` that could be made or broken for less than `margin` of the gain, as (loss, row, column).

    To make a pair, its row and column leave their partners, who may then take each other.
    """
    owners = {column: row for row, column in chosen.items()}
    rows, places = (gain.take(columns, 1) > -margin).nonzero()
    calls = []
    for row, place in zip(rows.tolist(), places.tolist(), strict=True):
        column = columns[place]
        owner, loss = owners.get(column), gain.item(row, column)
        if owner != row:
            loss = (0.0 if owner is None else gain.item(owner, column)) - loss
            if (held := chosen.get(row)) is not None:
                loss += gain.item(row, held) - (0.0 if owner is None else max(gain.item(owner, held), 0.0))
        if loss < margin:
            calls.append((loss, row, column))
    return calls
