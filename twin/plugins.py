"""Finds code by name: a class in the user's own file or module, or a package's entry point."""

import importlib
import re
import runpy
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import signature
from pathlib import Path
from traceback import extract_tb
from typing import Any

from actors.errors import InputError


@cache
def registered(group: str) -> dict[str, EntryPoint]:
    """What installed packages offer under `ptz_twin.<group>`."""
    return {point.name: point for point in entry_points(group=f"ptz_twin.{group}")}


def run_script(path: Path) -> dict[str, Any]:
    """The names that a user's Python file defines."""
    from pydantic import ValidationError  # not above: the capture process imports this module, and does without it

    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it, as any script can
    try:
        return runpy.run_path(str(path))
    except (InputError, ValidationError):
        raise
    except SyntaxError as error:
        cure = "save it as UTF-8" if re.search("null bytes|unicode error.*utf-8|Non-UTF-8", error.msg) else "correct it"
        raise InputError(f"{path} cannot be loaded: {error}: {cure}") from None
    except (Exception, SystemExit) as error:
        said = " ".join(str(error).split())
        raise InputError(f"{where(path, error)}: it cannot be loaded: {type(error).__name__}: {said}") from error


def where(script: Path, error: BaseException) -> str:
    """The script, with the line that it had got to."""
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(script)]
    return f"{script}, line {lines[-1]}" if lines else str(script)


def build(kind: str, group: str, protocol: type, options: Mapping[str, Any]) -> Any:
    """An instance of the class that `kind` names, checked to have the members of its protocol."""
    source, _, name = kind.rpartition(":")
    if not source:
        factory = registered(group)[kind].load()
    elif (factory := _names_in(source).get(name)) is None:
        raise InputError(f"{source} defines no {name}: check the class's name in `kind`")
    try:
        signature(factory).bind(**options)
    except TypeError as error:
        raise InputError(f"{kind} does not take these `options`: {error}") from None
    instance = factory(**options)
    if lacking := [member for member in vars(protocol) if member[0] != "_" and not hasattr(instance, member)]:
        raise InputError(f"{kind} is no {protocol.__name__}: give it {' and '.join(lacking)}")
    return instance


def _names_in(source: str) -> dict[str, Any]:
    if source.endswith(".py"):
        return run_script(Path(source))
    try:
        return vars(importlib.import_module(source))
    except ImportError as error:
        raise InputError(f'{source} cannot be imported ({error}): for a file, write "{source}.py:Class"') from None
