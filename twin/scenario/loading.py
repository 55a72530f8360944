"""Gets a scenario from a built-in name, a TOML file or a Python script, and changes single keys of it."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from actors.errors import InputError
from actors.settings import Settings, has_url, keyword
from twin.plugins import registered, run_script, where
from twin.scenario.mistakes import as_key, explain, read_toml
from twin.scenario.scenario import Scenario

_Settings = TypeVar("_Settings", bound=Settings)


def load(source: str | Path, changes: Mapping[str, Any] | None = None) -> Scenario:
    """`changes` maps dotted keys, such as "nodes.gate.radio.sf", to values."""
    path, built_in = Path(source), registered("scenarios")
    if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises for a very long text
        if (name := keyword(str(source), built_in)) not in built_in:
            problem = "a URL is no scenario" if has_url(source) else f"there is no scenario {source}"
            raise InputError(f"{problem}: give a .toml or .py file, or one of {', '.join(built_in)}")
        scenario: Scenario = built_in[name].load()
    else:
        scenario = _from_script(path) if path.suffix.lower() == ".py" else read_toml(path, Scenario)
        if "name" not in scenario.model_fields_set:
            name = "".join(filter(str.isprintable, path.stem)).strip()[:60]
            scenario = scenario.model_copy(update={"name": name or scenario.name})
    return changed(scenario, changes or {})


def _from_script(path: Path) -> Scenario:
    """The script's `scenario`, or else its one Scenario, whether named or only passed to `run`."""
    try:
        names = run_script(path)
    except ValidationError as error:
        model = next((model for model in _all_settings(Settings) if model.__name__ == error.title), None)
        raise InputError(f"{where(path, error)}: {error.title}: {explain(error, model)}") from None
    values = [names["scenario"]] if "scenario" in names else names.values()
    found = [value for value in (getattr(v, "scenario", v) for v in values) if isinstance(value, Scenario)]
    if not found or any(other != found[0] for other in found):
        raise InputError(f"{path} holds {'several scenarios' if found else 'no scenario'}: assign one to `scenario`")
    return found[0]


def _all_settings(base: type[Settings]) -> list[type[Settings]]:
    return [model for child in base.__subclasses__() for model in (child, *_all_settings(child))]


def read_changes(assignments: list[str]) -> dict[str, Any]:
    """Each is key=value. A value is TOML, or else plain text."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip() or has_url(key):
            raise InputError(f"--set {as_key(assignment)}: write key=value, such as --set nodes.gate.radio.sf=10")
        changes.pop(key.strip(), None)  # so that the last word counts, also against a wider key between the two
        try:
            changes[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            changes[key.strip()] = text.strip()
    return changes


def changed(settings: _Settings, changes: Mapping[str, Any], folder: Path = Path()) -> _Settings:
    """A checked copy. In a list, a step of a key is an item's name, its index from 0, or * for all.

    A relative path among the changes starts at `folder`.
    """
    if not changes:
        return settings
    tree, defaults = settings.model_dump(exclude_unset=True), settings.model_dump()
    if isinstance(settings, Scenario):
        tree["nodes"] = [node.model_dump(exclude_unset=True) | {"name": node.name} for node in settings.nodes]
    for key, value in changes.items():
        tree = _with_value(tree, defaults, re.sub(r"\[(\d+)\]", r".\1", key), value, key)
    try:
        return type(settings).model_validate(tree, context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"after setting {', '.join(changes)}: {explain(error, type(settings))}") from None


def _with_value(branch: Any, defaults: Any, key: str, value: Any, whole_key: str) -> Any:
    """`branch` holds only what was set, and `defaults` is the same place with everything filled in."""
    if not key:
        return value
    step, _, rest = key.partition(".")
    if isinstance(branch, dict):
        default = defaults.get(step) if isinstance(defaults, dict) else None
        inner = branch.get(step, default if isinstance(default, tuple) else {})
        return branch | {step: _with_value(inner, default, rest, value, whole_key)}
    if not isinstance(branch, list | tuple):
        raise InputError(f"{whole_key}: there is no `{step}` inside a single value: shorten the key")
    names = [item.get("name", str(n)) if isinstance(item, dict) else str(n) for n, item in enumerate(branch)]
    if named := [name for name in names if f"{key}.".startswith(f"{name}.")]:  # a name may have dots in it
        step = max(named, key=len)
        rest = key[len(step) + 1 :]
    chosen = [n for n, name in enumerate(names) if step in (name, "*")]
    if not (chosen := chosen or [n for n in range(len(names)) if step == str(n)]):
        raise InputError(f"{whole_key}: there is no `{step}` here: use one of {', '.join([*names[:10], '*'])}")
    filled = dict(enumerate(defaults or ()))
    return [_with_value(v, filled.get(n), rest, value, whole_key) if n in chosen else v for n, v in enumerate(branch)]
