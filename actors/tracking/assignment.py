"""Which box goes to which track, and which of those choices were close."""

from scipy.optimize import linear_sum_assignment

from actors.arrays import Floats


def assign(gain: Floats) -> dict[int, int]:
    """The column for each row that makes the total gain greatest. A pair that gains nothing is left apart."""
    rows, columns = linear_sum_assignment(gain.clip(0.0), maximize=True)
    return {
        row: column for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if gain.item(row, column) > 0
    }


def close_calls(gain: Floats, chosen: dict[int, int], margin: float) -> list[tuple[float, int, int]]:
    """The pairs that could be made or broken for less than `margin` of the total gain, as (loss, row, column).

    To make a pair, its row and column leave their partners, who may then take each other.
    """
    owners = {column: row for row, column in chosen.items()}
    rows, columns = (gain > -margin).nonzero()
    calls = []
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        owner, held = owners.get(column), chosen.get(row)
        loss = gain.item(row, column)
        if owner != row:
            loss = -loss
            if owner is not None:
                loss += gain.item(owner, column)
            if held is not None:
                loss += gain.item(row, held)
            if owner is not None and held is not None:
                loss -= max(gain.item(owner, held), 0.0)
        if loss < margin:
            calls.append((loss, row, column))
    return calls
