"""The folder that a deployed node or gateway runs from: its settings, its keys and its store."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import ValidationError

from actors.errors import InputError
from twin.assembly.linking import KEY_BYTES
from twin.field.fitting import node_named
from twin.scenario.mistakes import explain
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.text_file import read_text

FORMAT = 1
SETTINGS, STATE = "settings.json", "state"

Role: TypeAlias = Literal["node", "gateway"]


@dataclass(frozen=True, slots=True)
class NodeFolder:
    """Of the other nodes, `scenario` holds only the names, which give this one its number."""

    scenario: Scenario
    node: Node
    key: bytes = field(repr=False)
    store_path: Path


@dataclass(frozen=True, slots=True)
class GatewayFolder:
    scenario: Scenario
    keys: tuple[bytes, ...] = field(repr=False)
    store_path: Path


def load_node(folder: Path, name: str | None = None) -> NodeFolder:
    """With a `name`, the folder must be that node's, or else the whole of what `provision` wrote."""
    if name is not None and (folder / "nodes").is_dir():
        folder = node_folder(folder, name)
    stored = read_settings(folder, "node")
    scenario = stored_scenario(folder, stored)
    node = node_named(scenario, str(stored.get("node")))
    if name not in (None, node.name):
        raise InputError(f'{folder} belongs to node "{node.name}": give the folder of "{name}"')
    return NodeFolder(scenario, node, read_key(key_path(folder, node.name)), store_path(folder))


def load_gateway(folder: Path) -> GatewayFolder:
    scenario = stored_scenario(folder, read_settings(folder, "gateway"))
    keys = tuple(read_key(key_path(folder, node.name)) for node in scenario.nodes)
    return GatewayFolder(scenario, keys, store_path(folder))


def node_folder(root: Path, name: str) -> Path:
    return root / "nodes" / _file_name(name)


def key_path(folder: Path, name: str) -> Path:
    return folder / "keys" / f"{_file_name(name)}.key"


def store_path(folder: Path) -> Path:
    return folder / STATE / "store.db"


def read_key(path: Path) -> bytes:
    if not os.access(path, os.R_OK):
        raise InputError(f"the key {path} is missing or cannot be read: copy the whole folder, and check its owner")
    if path.stat().st_mode & 0o077:
        raise InputError(f"others can read the key {path}: run chmod 600 on it")
    if not re.fullmatch(f"[0-9a-f]{{{2 * KEY_BYTES}}}", text := read_text(path).strip()):
        raise InputError(f"the key {path} is damaged: copy it again from the other end's folder")
    return bytes.fromhex(text)


def read_settings(folder: Path, role: Role) -> dict[str, Any]:
    path, example = folder / SETTINGS, "deploy/nodes/NAME" if role == "node" else "deploy/gateway"
    cure = f"give a {role}'s folder from `ptz-twin provision`, such as {example}"
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} is missing or belongs to another user: {cure}")
    try:
        stored = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON ({error}): correct it, or provision again") from None
    if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} has another format than {FORMAT}: use the same ptz-twin as wrote it")
    if not isinstance(stored, dict) or stored.get("role") != role:
        raise InputError(f"{folder} is no {role}'s: {cure}")
    return stored


def stored_scenario(folder: Path, stored: dict[str, Any]) -> Scenario:
    try:
        return Scenario.model_validate(stored.get("site"), context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"{folder / SETTINGS}: {explain(error, Scenario)}") from None


def _file_name(name: str) -> str:
    """Two names stay apart even on a disk that ignores case."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")
    return name if plain == name else f"{plain or 'node'}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"
