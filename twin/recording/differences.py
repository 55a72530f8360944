"""Where what an actor does now departs from what it did, and which alerts that gains and loses."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from actors.messages import Alert

_RELATIVE, _ABSOLUTE = 1e-6, 1e-9  # another processor rounds differently
_ABSENT = "(no such key)"
_SAME_PEOPLE_S, _SAME_PLACE_S, _SAME_PLACE_M = 120.0, 30.0, 3.0  # assumed


class Departure(NamedTuple):
    """`where` is a path such as "effects[0].message.at[1]"."""

    where: str
    recorded: Any
    replayed: Any


@dataclass(frozen=True, slots=True)
class Raised:
    """An alert as a node raised it, before the link had its say."""

    node: str
    alert: Alert


@dataclass(frozen=True, slots=True)
class Moved:
    """The same incident, raised `by_s` later than it was."""

    node: str
    alert: Alert
    by_s: float


def departures(recorded: Any, replayed: Any, where: str = "") -> Iterator[Departure]:
    """An item that one side lacks is `None` there."""
    if recorded is replayed or _is_plainly_equal(recorded, replayed):
        return
    if is_dataclass(recorded) and type(recorded) is type(replayed):
        for name in (field.name for field in fields(recorded) if field.compare):
            yield from departures(getattr(recorded, name), getattr(replayed, name), f"{where}.{name}")
    elif isinstance(recorded, np.ndarray) and isinstance(replayed, np.ndarray):
        yield from departures(recorded.tolist(), replayed.tolist(), where)
    elif isinstance(recorded, list | tuple) and isinstance(replayed, list | tuple):
        for index, pair in enumerate(zip_longest(recorded, replayed)):
            yield from departures(*pair, where=f"{where}[{index}]")
    elif isinstance(recorded, Mapping) and isinstance(replayed, Mapping):
        for key in {**recorded, **replayed}:
            yield from departures(recorded.get(key, _ABSENT), replayed.get(key, _ABSENT), f"{where}[{key!r}]")
    elif not _same(recorded, replayed):
        yield Departure(where, recorded, replayed)


def _is_plainly_equal(recorded: Any, replayed: Any) -> bool:
    """Nearly everything is, and then need not be taken apart."""
    try:
        return (recorded == replayed) is True
    except ValueError:  # it holds an array
        return False


def _same(recorded: Any, replayed: Any) -> bool:
    if isinstance(recorded, float) and isinstance(replayed, float | np.floating):
        both_nan = math.isnan(recorded) and math.isnan(replayed)
        return both_nan or math.isclose(recorded, replayed, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return not (isinstance(recorded, np.ndarray) or isinstance(replayed, np.ndarray)) and bool(recorded == replayed)


def compare_alerts(
    recorded: Sequence[Raised], replayed: Sequence[Raised]
) -> tuple[list[Raised], list[Raised], list[Moved]]:
    """Those gained, lost and moved. Two are one incident if they share a person or a place; the closest pair first."""
    nearby: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for old, each in enumerate(recorded):
        nearby[_bucket(each, 0)].append(old)
    pairs = [
        (
            abs(each.alert.time_s - recorded[old].alert.time_s),
            math.dist(each.alert.at, recorded[old].alert.at),
            old,
            new,
        )
        for new, each in enumerate(replayed)
        for step in (-1, 0, 1)
        for old in nearby[_bucket(each, step)]
        if _one_incident(recorded[old].alert, each.alert)
    ]
    lost, gained, moved = dict(enumerate(recorded)), dict(enumerate(replayed)), []
    for apart_s, _, old, new in sorted(pairs):
        if old in lost and new in gained:
            before, after = lost.pop(old), gained.pop(new)
            if apart_s:
                moved.append(Moved(after.node, after.alert, after.alert.time_s - before.alert.time_s))
    return list(gained.values()), list(lost.values()), sorted(moved, key=lambda each: each.alert.time_s)


def _bucket(raised: Raised, step: int) -> tuple[object, ...]:
    return raised.node, raised.alert.kind, raised.alert.zone, raised.alert.time_s // _SAME_PEOPLE_S + step


def _one_incident(a: Alert, b: Alert) -> bool:
    apart_s = abs(a.time_s - b.time_s)
    if set(a.identities) & set(b.identities):
        return apart_s <= _SAME_PEOPLE_S
    return apart_s <= _SAME_PLACE_S and math.dist(a.at, b.at) <= _SAME_PLACE_M
