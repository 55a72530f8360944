"""Writes a scenario as a site file."""

from functools import partial
from pathlib import Path
from typing import Any

from actors.extras import needing
from actors.settings import has_url
from twin.field.packing import plain_tree
from twin.output.paths import named_from, with_paths
from twin.scenario.scenario import FORMAT, Scenario
from twin.secrecy import without_secrets

with needing("plan"):
    import tomlkit


def write_site(scenario: Scenario, path: Path, home: Path, heading: str) -> None:
    """Its paths start at `home`, where it will lie. One that names devices or passwords is private."""
    tree = with_paths(plain_tree(scenario), partial(named_from, home))
    text = tomlkit.dumps(_without_none({"format": FORMAT, "name": scenario.name} | tree))
    path.touch(0o600 if has_url(text) or without_secrets(tree) != tree else 0o666)
    path.write_text(f"# {''.join(filter(str.isprintable, heading))}\n{text}", encoding="utf-8")


def _without_none(value: Any) -> Any:
    """TOML has no such value, and for every key that takes it, it is the default."""
    if isinstance(value, dict):
        return {key: _without_none(inner) for key, inner in value.items() if inner is not None}
    return [_without_none(inner) for inner in value] if isinstance(value, list) else value
