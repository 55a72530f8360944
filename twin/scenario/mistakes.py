"""Checks a file against a schema, and turns a failure into one message that names the key and the cure."""

import tomllib
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from actors.errors import InputError
from actors.settings import LONGEST_S, has_url, quoted
from twin.scenario.syntax import diagnosis
from twin.text_file import read_text

_Model = TypeVar("_Model", bound=BaseModel)

_MOST_SHOWN = 3
_TABLE = "should be a table of keys, such as { key = value }"
_KEEP_QUOTES = """give numbers no unit, and keep quotes from the shell, as in 'key={kind="fixed"}'"""
_BRACKETED = ("model_type", "dict_type", "tuple_type")
_WORDING = {
    "model_type": _TABLE,
    "dict_type": _TABLE,
    "tuple_type": "should be a list in square brackets",
    "string_type": "should be text in quotes",
    "float_parsing": "should be a number with no unit, such as 2.5",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "missing": "is missing: add it",
}


def read_toml(path: Path, model: type[_Model]) -> _Model:
    """Relative paths in it start at its own folder."""
    text = read_text(path)
    try:
        tree = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {diagnosis(text, error)}") from None
    if not tree:
        raise InputError(f"{path} sets no key: check that it was saved")
    # First, since the keys of a later format would all be reported as unknown.
    known, found = getattr(model.model_fields.get("format"), "default", None), tree.get("format")
    if known and isinstance(found, int) and found > known:
        raise InputError(f"{path}: this ptz-twin reads format {known}, not {found}: upgrade it to open the file")
    try:
        return model.model_validate(tree, context={"folder": path.parent})
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, model)}") from None


def explain(error: ValidationError, model: type[BaseModel] | None) -> str:
    """`model` is the schema that was checked, from which a misspelt key's right name is taken."""
    details = error.errors(include_url=False)
    # A list whose items all failed is also reported as too short. That is no second mistake.
    outer = {detail["loc"][:end] for detail in details for end in range(len(detail["loc"]))}
    causes = list({_place(detail): detail for detail in reversed(details) if detail["loc"] not in outer}.values())[::-1]
    causes.sort(key=lambda detail: detail["type"] != "extra_forbidden")
    more = f"; and {len(causes) - _MOST_SHOWN:,} more" if len(causes) > _MOST_SHOWN else ""
    places: dict[str, list[str]] = {}
    for detail in causes[:_MOST_SHOWN]:
        places.setdefault(_problem(detail, model), []).append(_path(detail))
    return "; ".join(f"{', '.join(paths)}: {problem}".removeprefix(": ") for problem, paths in places.items()) + more


def _place(detail: ErrorDetails) -> tuple[int | str, ...]:
    """A list that lacks items is one mistake, of the list's."""
    place = detail["loc"]
    return place[:-1] if detail["type"] == "missing" and isinstance(place[-1], int) else place


def _path(detail: ErrorDetails) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{as_key(step)}" for step in _place(detail))
    return path.removeprefix(".")


def as_key(key: str) -> str:
    """In quotes only if it has to be."""
    return key if quoted(key) == f'"{key}"' else quoted(key)


def _problem(detail: ErrorDetails, model: type[BaseModel] | None) -> str:
    place, kind, given = detail["loc"], detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return f"unknown key: {_hint(model, place[:-1], str(place[-1]))}"
    if kind in _BRACKETED and isinstance(given, str) and given.startswith(("[", "{")) and not has_url(given):
        return f"{quoted(given)} is not valid TOML: {_KEEP_QUOTES}"
    if place != _place(detail):
        items = "it" if has_url(given) else list(given)
        return f"{items} has too few numbers: add the one at position {len(given) + 1}"
    if kind == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    if kind == "less_than_equal" and detail["ctx"]["le"] == LONGEST_S:
        return f"is over {LONGEST_S // 86400} days, which is the limit: shorten it"
    if kind == "too_long" and (limit := detail["ctx"]["max_length"]) > 3:
        return f"has over {limit:,} items, which is the limit: keep fewer"
    problem = _WORDING.get(kind) or detail["msg"].removeprefix("Input ").replace("Tuple ", "")
    problem = problem.replace(" after validation", "")
    if isinstance(given, str | int | float) and not has_url(given):
        problem += f", not {quoted(given) if isinstance(given, str) else given}"
    return problem


def _hint(model: type[BaseModel] | None, table: Sequence[int | str], key: str) -> str:
    keys = _keys_at(model, table)
    if homes := [f"`{inner}`" for inner in keys if key in _keys_at(model, [*table, inner])]:
        hint = f"put it under {' or '.join(homes)}"
    elif close := get_close_matches(key.lower(), keys, 1, 0.55):
        hint = f"did you mean `{close[0]}`?"
    else:
        hint = f"use one of {', '.join(keys)}"
    is_for_all = model and table and key in model.model_fields
    return f"move it above the first [table] if it is for the whole file, or else {hint}" if is_for_all else hint


def _keys_at(model: type[BaseModel] | None, place: Sequence[int | str]) -> list[str]:
    for step in place:
        if model and isinstance(step, str) and step in model.model_fields:  # else it is a key of a table of models
            model = next(_models_in(model.model_fields[step].annotation), None)
    return list(model.model_fields) if model else []


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
