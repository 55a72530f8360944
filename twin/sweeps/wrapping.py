"""Makes a scenario into a parcel, by finding every file that it names."""

import hashlib
import json
from collections.abc import Iterator
from importlib.util import find_spec
from os.path import isfile
from pathlib import Path
from typing import Any

from actors.errors import InputError
from twin.field.fitting import simulated
from twin.field.packing import plain_tree, with_imports
from twin.mesh_files import model_files
from twin.plugins import registered
from twin.scenario.scenario import Scenario
from twin.scenario.software import Part
from twin.sweeps.parcel import Parcel, code_digest, file_digest


def wrapped(scenario: Scenario) -> Parcel:
    tree = plain_tree(simulated(scenario))
    for end in (tree.get("gateway", {}), *tree.get("nodes", ())):
        end.pop("devices", None)
    tree.pop("seed", None)
    named = {str(path.absolute()) for key, text in _texts(tree) for path in _files_named(key, text)}
    files = {path: file_digest(path) for path in sorted(named)}
    whole = json.dumps([tree, files, code_digest()], sort_keys=True)
    return Parcel(tree, files, str(Path.cwd()), hashlib.sha256(whole.encode()).hexdigest()[:20])


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text with its key. All that lies within a plug-in's `options` has that key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, key)
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _texts(inner, key if key == "options" else inner_key)


def _installed_as(kind: str) -> str:
    """The module of a plug-in that a package offers under this name."""
    offers = (registered(part.group).get(kind) for part in Part.__subclasses__())
    return next((point.module for point in offers if point), "")


def _files_named(key: str, text: str) -> Iterator[Path]:
    source = text.rpartition(":")[0] or _installed_as(text) if key == "kind" else ""
    if source == "__main__":
        raise InputError(f'workers cannot import "{text}": move the class to a file, and write "file.py:Class"')
    if source.endswith(".py"):
        yield from with_imports(Path(source), Path(source).parent, set())
    elif source and (module := find_spec(source.partition(".")[0])):
        if module.origin and isfile(module.origin):  # noqa: PTH113 - pathlib raises for a very long text
            yield from with_imports(Path(module.origin), Path(module.origin).parent, set())
        yield from (path for home in module.submodule_search_locations or () for path in Path(home).rglob("*.py"))
    elif key != "name" and (key == "options" or Path(text).is_absolute()) and isfile(text):  # noqa: PTH113
        yield from (path for path in model_files(Path(text)) if path.is_file())
