"""How saved results name the user's files: so that they can move with them, and do not give the user's name away."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

_KEYS = {"board", "classifier", "file", "kind", "measurements", "mesh", "model", "panorama", "picture", "usual"}


def named_from(folder: Path, text: str) -> str:
    """From the folder, unless the way would lead through the root, or into the home folder from outside."""
    if not Path(text).is_absolute():
        return text
    file, start, home = Path(text).parent.resolve() / Path(text).name, folder.resolve(), Path.home().resolve()
    if file.is_relative_to(home) and not start.is_relative_to(home):
        return f"~/{file.relative_to(home).as_posix()}"
    if file.parts[:2] != start.parts[:2]:
        return text
    way = Path(os.path.relpath(file, start)).as_posix()
    return way if way.startswith("../") else f"./{way}"


def found_from(folder: Path, text: str) -> str:
    """Undoes `named_from`."""
    if not text.startswith(("~/", "./", "../")):
        return text
    return os.path.normpath(folder.resolve() / Path(text).expanduser())


def with_paths(tree: Any, change: Callable[[str], str], key: str = "") -> Any:
    """A copy of a scenario's tree, with each text changed that may name a file. A plug-in's `options` are its own."""
    if isinstance(tree, dict) and key != "options":
        return {name: with_paths(inner, change, name) for name, inner in tree.items()}
    if isinstance(tree, list):
        return [with_paths(inner, change, key) for inner in tree]
    return change(tree) if isinstance(tree, str) and key in _KEYS else tree
