"""What there is to open: the built-in scenarios, and the site files and recordings near a folder."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from twin.plugins import registered

_DEEPEST, _MOST_FOLDERS, _MOST_CHOICES = 3, 2000, 200
_HEAD_BYTES = 1 << 16
_SITE_KEY = re.compile(r"^\s*\[+\s*(site|nodes|people|zones|incidents|traffic)\b", re.MULTILINE)


class Choice(NamedTuple):
    source: str
    kind: Literal["built in", "site file", "recording"]
    about: str


def choices(folder: Path = Path()) -> list[Choice]:
    """Site files first, then recordings, the newest first. Scripts are left out, since to tell one is to run it."""
    built_in = [
        Choice(name, "built in", _about(point.module)) for name, point in sorted(registered("scenarios").items())
    ]
    nearby = sorted(_nearby(folder), key=lambda choice: (choice.kind, choice.about), reverse=True)
    return [*nearby[:_MOST_CHOICES], *built_in]


def _about(module: str) -> str:
    """The first line of its docstring. Importing it would build the scenario."""
    with suppress(ImportError, OSError, SyntaxError, ValueError):
        if (spec := find_spec(module)) and spec.origin:
            return (ast.get_docstring(ast.parse(Path(spec.origin).read_bytes())) or "").partition("\n")[0]
    return ""


def _nearby(folder: Path) -> Iterator[Choice]:
    for here, folders, files in islice(os.walk(folder), _MOST_FOLDERS):
        deep = len(Path(here).relative_to(folder).parts) >= _DEEPEST
        folders[:] = [] if deep else sorted(name for name in folders if not name.startswith((".", "__")))
        with suppress(OSError):
            if segments := sorted(Path(here).glob("state/recording/*.mcap")):
                folders[:] = []
                yield Choice(_as_path(Path(here)), "recording", _changed(segments[-1]))
        for path in (Path(here, name) for name in files):
            with suppress(OSError):
                if path.suffix == ".mcap" and not path.stem.isdigit():
                    yield Choice(
                        _as_path(path.parent if path.stem == "recording" else path), "recording", _changed(path)
                    )
                elif path.suffix == ".toml" and path.is_file() and _is_a_site(path):
                    yield Choice(str(path), "site file", _changed(path))


def _is_a_site(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_SITE_KEY.search(file.read(_HEAD_BYTES).decode(errors="ignore").replace("\0", "").lstrip("\ufeff")))


def _as_path(path: Path) -> str:
    return f"./{path}" if str(path) in registered("scenarios") else str(path)


def _changed(path: Path) -> str:
    return f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
