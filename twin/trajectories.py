"""Reads recorded paths from a table of time_s, id, x_m and y_m."""

from pathlib import Path

from actors.errors import InputError
from actors.geometry import Point
from twin.tables import named_columns, number


def read_trajectories(path: Path) -> dict[str, list[tuple[float, float, float]]]:
    """Each person's time, x and y, in order of time. People come in order of appearance."""
    people: dict[str, dict[float, Point]] = {}
    for line, (time_cell, name, x_cell, y_cell) in named_columns(path, ("time_s", "id", "x_m", "y_m")):
        time_s, x, y = (number(cell, path, line) for cell in (time_cell, x_cell, y_cell))
        if not name:
            raise InputError(f"{path}, line {line}: the id is empty: fill it in, or delete the row")
        if people.setdefault(name.removesuffix(".0"), {}).setdefault(time_s, (x, y)) != (x, y):
            raise InputError(f"{path}, line {line}: {name} is in two places at {time_s:g} s: delete one of the rows")
    if not people:
        raise InputError(f"{path} has a header but no rows: add the trajectories")
    ordered = sorted(people.items(), key=lambda person: (min(person[1]), person[0]))
    return {name: [(time_s, *at) for time_s, at in sorted(rows.items())] for name, rows in ordered}
