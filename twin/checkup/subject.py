"""What is to be checked or measured: a site's node or gateway, or a folder from `provision`."""

import os
import pwd
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from actors.errors import InputError
from twin.field import folder as layout
from twin.field.fitting import node_named, with_devices, with_gateway
from twin.field.units import unit_name
from twin.scenario.loading import changed, load
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.text_file import read_text

SECRETS = "secrets.env"


@dataclass(frozen=True, slots=True)
class Subject:
    """With no `name` it is the gateway. `folder` is its own, and `root` all that `provision` wrote, where known.

    `deployed` says that the settings are the folder's, and `flagged` that a flag has changed a device.
    """

    scenario: Scenario
    name: str | None
    folder: Path | None = None
    root: Path | None = None
    deployed: bool = False
    flagged: bool = False

    @property
    def node(self) -> Node:
        return node_named(self.scenario, self.name)

    def fitted(self, devices: Mapping[str, str | None]) -> Self:
        """With the flags of `run`. A gateway takes only a radio."""
        if self.name is not None:
            scenario = with_devices(self.scenario, self.name, devices)
        elif extra := [kind for kind, url in devices.items() if url and kind != "radio"]:
            raise InputError(f"a gateway has no {extra[0]} to try: leave out --{extra[0]}")
        else:
            scenario = with_gateway(self.scenario, devices.get("radio"), None, None)
        return replace(self, scenario=scenario, flagged=any(devices.values()))

    def with_outlets(self, mqtt: str | None, notify: Sequence[str] | None) -> Self:
        return replace(self, scenario=with_gateway(self.scenario, None, mqtt, notify)) if mqtt or notify else self


def find_subject(
    source: str | Path | None = None,
    node: str | None = None,
    *,
    gateway: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> Subject:
    """With no `source`, every setting is the default. A folder's secrets enter the environment, as for its service."""
    if gateway and node:
        raise InputError("--gateway and --node name different machines: leave one out")
    if source is None or not Path(source).is_dir():
        scenario = changed(Scenario(), changes or {}) if source is None else load(source, changes)
        return Subject(scenario, None if gateway else node_named(scenario, node).name)
    folder, root = Path(source), None
    if not (folder / layout.SETTINGS).exists() and (folder / "nodes").is_dir():
        root, folder = folder, folder / "gateway" if gateway else _node_folder(folder, node)
    role: layout.Role = "gateway" if gateway or (not node and (folder / unit_name("gateway")).exists()) else "node"
    stored = layout.read_settings(folder, role)
    if node not in (None, stored.get("node")):
        raise InputError(f'{folder} belongs to node "{stored.get("node")}": give the folder of "{node}"')
    _take_secrets(folder / SECRETS)
    scenario = changed(layout.stored_scenario(folder, stored), changes or {})
    return Subject(scenario, stored.get("node"), folder, root, deployed=True)


def require_owner(folder: Path) -> None:
    """Root would leave a store that the service cannot write, and would learn nothing of what the service may open."""
    if (owner := folder.stat().st_uid) != os.geteuid():
        user = f"'#{owner}'"
        with suppress(KeyError):
            user = pwd.getpwuid(owner).pw_name
        raise InputError(f"{folder} belongs to another user: start this command with sudo -u {user}")


def _node_folder(root: Path, name: str | None) -> Path:
    if name is not None:
        return layout.node_folder(root, name)
    if len(folders := sorted(path.parent for path in root.glob(f"nodes/*/{layout.SETTINGS}"))) != 1:
        raise InputError(f"{root} holds {len(folders)} nodes: give --node with the name of one, or --gateway")
    return folders[0]


def _take_secrets(path: Path) -> None:
    """One NAME=value a line, perhaps in quotes. What the environment has already stays."""
    if path.exists():
        for name, _, value in re.findall(
            r"""^[ \t]*(\w+)[ \t]*=[ \t]*(["']?)(.*?)\2[ \t\r]*$""", read_text(path), re.M
        ):
            os.environ.setdefault(name, value)
