"""The designs of a sweep: read from the command line, combined, and checked before anything runs."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from actors.errors import InputError
from actors.settings import has_url
from twin.scenario.loading import read_changes
from twin.secrecy import HIDDEN, without_secrets
from twin.sweeps.results import as_text

MOST_DESIGNS, MOST_RUNS = 1000, 100_000

NESTED = ContextVar("NESTED", default=False)
"""True while a plug-in's file is run on behalf of a sweep."""

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|.""", re.DOTALL)


def read_variations(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """Each is key=a,b. A comma within brackets, braces or quotes belongs to its value."""
    variations: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        values, depth = [""], 0
        for token in _TOKEN.findall(text):
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            if token == "," and not depth:
                values.append("")
            else:
                values[-1] += token
        if not key or depth or not all(value.strip() for value in values):
            raise InputError(f"--vary {key}: write key=a,b with every bracket closed, such as nodes.gate.radio.sf=7,9")
        if key in variations:
            raise InputError(f"--vary {key} is given twice: list all its values in one")
        variations[key] = [read_changes([f"value={value}"])["value"] for value in values]
    return variations


def combinations(vary: Mapping[str, Iterable[Any]], seeds: int) -> list[dict[str, Any]]:
    """The last key changes fastest."""
    lists: dict[str, list[Any]] = {}
    for key, values in vary.items():
        if key == "seed":
            raise InputError("every design meets the same seeds, so `seed` is not varied: give --seeds")
        single = isinstance(values, str | Mapping | BaseModel) or not isinstance(values, Iterable)
        lists[key] = [] if single else [plain(value) for value in itertools.islice(values, MOST_DESIGNS + 1)]
        if not lists[key]:
            raise InputError(f"`{key}` needs a list of values to try, such as [7, 9]")
        if len(set(map(repr, lists[key]))) < len(lists[key]):
            raise InputError(f"`{key}` has one value twice: remove one")
    designs = math.prod(map(len, lists.values()))
    if designs > MOST_DESIGNS or designs * seeds > MOST_RUNS:
        raise InputError(
            f"{designs:,} designs on {seeds:,} seeds are too many: a sweep takes {MOST_DESIGNS:,} designs and "
            f"{MOST_RUNS:,} runs at most. Vary less, or let `plan` search"
        )
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]


def broad_first(changes: Mapping[str, Any]) -> dict[str, Any]:
    """In an order in which a whole table, or a key for all items, does not undo a key within it."""
    return dict(sorted(changes.items(), key=lambda item: (len(re.split(r"[.[]", item[0])), -item[0].count("*"))))


def plain(value: Any) -> Any:
    """As JSON holds it. Settings keep only what was set, and NumPy's numbers become Python's."""
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True)
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{value} is no value to try: give a finite number")
    try:
        return to_jsonable_python(value.tolist() if hasattr(value, "tolist") else value)
    except PydanticSerializationError:
        raise InputError(f"a {type(value).__name__} is no setting: use numbers, text, lists and tables") from None


def withheld(changes: Mapping[str, Any]) -> dict[str, Any]:
    """For showing and saving: a device's address may hold a password, and so may a plug-in's options."""

    def shown(key: str, value: Any) -> Any:
        *_, options, name = f".{key}".partition(".options.")
        return HIDDEN if has_url(value) else without_secrets(value, name or key.split(".")[-1], bool(options))

    return {key: shown(key, value) for key, value in changes.items()}


def described(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={as_text(value)}" for key, value in withheld(changes).items())


def require_outermost() -> None:
    if NESTED.get():
        raise InputError(
            'the file of a plug-in starts a sweep when it is loaded: put that call under if __name__ == "__main__":'
        )
