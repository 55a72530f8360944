"""Writes a scenario as a site file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from actors.extras import needing
from actors.settings import has_url
from twin.field.packing import plain_tree
from twin.scenario.scenario import FORMAT, Scenario
from twin.secrecy import without_secrets
from twin.sweeps.wrapping import wrapped

with needing("plan"):
    import tomlkit


def write_site(scenario: Scenario, path: Path, home: Path, heading: str) -> None:
    """Its paths start at `home`, where it will lie. One that names devices or passwords is private."""

    def from_home(file: str) -> str:
        real, start = Path(file).parent.resolve() / Path(file).name, home.resolve()
        return Path(os.path.relpath(real, start)).as_posix() if real.parts[:2] == start.parts[:2] else file

    tree = replace(wrapped(scenario), tree=plain_tree(scenario)).moved(from_home, options_too=False).tree
    text = tomlkit.dumps(_without_none({"format": FORMAT, "name": scenario.name} | tree))
    path.touch(0o600 if has_url(text) or without_secrets(tree) != tree else 0o666)
    path.write_text(f"# {''.join(filter(str.isprintable, heading))}\n{text}", encoding="utf-8")


def _without_none(value: Any) -> Any:
    """TOML has no such value, and for every key that takes it, it is the default."""
    if isinstance(value, dict):
        return {key: _without_none(inner) for key, inner in value.items() if inner is not None}
    return [_without_none(inner) for inner in value] if isinstance(value, list) else value
