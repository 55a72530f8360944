"""Turns a site into a folder for each node and one for the gateway."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from actors.errors import InputError
from twin.assembly.linking import KEY_BYTES, gateway_software
from twin.assembly.node import node_software
from twin.field import folder as layout
from twin.field.drivers import require_form
from twin.field.fitting import hardware, with_modules
from twin.field.packing import FILES, pack_gateway, pack_node
from twin.field.readiness import flaws_of_node, require_location
from twin.field.units import PREFIX, USER, unit, unit_name
from twin.plugins import registered
from twin.scenario.loading import load
from twin.scenario.scenario import Scenario


@dataclass(frozen=True, slots=True)
class Provisioned:
    """What became of each folder, and what the user has still to see to."""

    folders: dict[Path, Literal["new", "changed", "unchanged"]]
    notes: list[str]


def provision(
    site: Scenario | str | Path, out: str | Path = "deploy", *, prefix: str = PREFIX, user: str = USER
) -> Provisioned:
    """A second call renews the settings, files and units. It leaves keys and stores as they are."""
    scenario, out = with_modules(site if isinstance(site, Scenario) else load(site)), Path(out)
    units = {role: unit(role, prefix, user) for role in ("node", "gateway")}
    require_location(scenario)
    _require_forms(scenario)
    unchecked = hardware("publisher").require_form(*scenario.gateway.devices.outlets)
    try:
        ours = any(out.glob("gateway/keys/*.key")) or any(out.glob("nodes/*/keys/*.key"))
        if not ours and any(path.is_file() and path.name != ".gitignore" for path in out.rglob("*")):
            raise InputError(f"{out} holds other files: choose another --out")
        for settings in out.glob(f"gateway/{layout.SETTINGS}"):
            layout.read_settings(settings.parent, "gateway")
        keys = {node.name: _key(out, node.name) for node in scenario.nodes}
        with tempfile.TemporaryDirectory(prefix="ptz-twin-") as draft:
            folders = _draft(scenario, keys, units, Path(draft))
            out.mkdir(0o700, parents=True, exist_ok=True)
            if not (ignoring := out / ".gitignore").exists():
                ignoring.write_text("*\n")
            done = {
                out / place.relative_to(draft): _install(place, out / place.relative_to(draft)) for place in folders
            }
    except OSError as error:
        raise InputError(f"{error.filename or out} cannot be used ({error.strerror}): choose another --out") from None
    left = sorted(set(out.glob("nodes/*")) - done.keys())
    notes = [f"{path} is no longer a node of the site, and the gateway will not hear it." for path in left]
    return Provisioned(done, [*_notes(scenario), *unchecked, *notes])


def _require_forms(scenario: Scenario) -> None:
    """Or the mistake would show only on the mast."""
    end = "the gateway"
    try:
        require_form("radio", scenario.gateway.devices.radio, scenario.gateway.radio)
        for node in scenario.nodes:
            end = f'node "{node.name}"'
            require_form("head", node.devices.head, node.head)
            require_form("radio", node.devices.radio, node.radio)
    except InputError as error:
        raise InputError(f"{end}: {error}") from None


def _key(out: Path, name: str) -> bytes:
    """Either end's copy will do, since the other folder may have been moved to its machine."""
    paths = [layout.key_path(folder, name) for folder in (out / "gateway", layout.node_folder(out, name))]
    keys = {layout.read_key(path) for path in paths if path.exists()}
    if len(keys) > 1:
        raise InputError(f"{paths[0]} and {paths[1]} differ: delete the one that is not in use")
    return keys.pop() if keys else secrets.token_bytes(KEY_BYTES)


def _draft(scenario: Scenario, keys: dict[str, bytes], units: dict[Any, str], root: Path) -> list[Path]:
    """Each folder's software is built from its own copies, so that what cannot start is refused here."""

    def write(folder: Path, role: layout.Role, names: list[str], stored: dict[str, Any]) -> Path:
        settings = json.dumps({"format": layout.FORMAT, "role": role, **stored}, indent=2)
        texts = {layout.key_path(folder, name): keys[name].hex() for name in names}
        for path, text in (texts | {folder / layout.SETTINGS: settings, folder / unit_name(role): units[role]}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            path.write_text(text.rstrip() + "\n", "utf-8")
        return folder

    folders = []
    for node in scenario.nodes:
        node_software(scenario, node, keys[node.name])  # so that a mistake is named by the user's own path
        folder = layout.node_folder(root, node.name)
        folders.append(
            write(folder, "node", [node.name], {"node": node.name, "site": pack_node(scenario, node, folder)})
        )
        packed = layout.load_node(folder)
        node_software(packed.scenario, packed.node, packed.key)
    folder = write(root / "gateway", "gateway", list(keys), {"site": pack_gateway(scenario, root / "gateway")})
    gateway_software((gateway := layout.load_gateway(folder)).scenario, gateway.keys)
    return [folder, *folders]


def _install(draft: Path, folder: Path) -> Literal["new", "changed", "unchanged"]:
    """A key that is there is the draft's too, and so is never written."""
    new, changed = not (folder / layout.SETTINGS).exists(), False
    for place in (folder, folder / layout.STATE):
        place.mkdir(0o700, parents=True, exist_ok=True)
    wanted = {folder / path.relative_to(draft): path for path in draft.rglob("*") if _is_source(path)}
    for path, source in wanted.items():
        if not path.exists() or (path.suffix != ".key" and path.read_bytes() != source.read_bytes()):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            (part := path.with_name(f".{path.name}.part")).touch(0o600)
            shutil.copyfile(source, part)
            part.replace(path)
            changed = True
    for path in [path for path in (folder / FILES).rglob("*") if _is_source(path) and path not in wanted]:
        path.unlink()
    return "new" if new else "changed" if changed else "unchanged"


def _is_source(path: Path) -> bool:
    return path.is_file() and path.suffix != ".pyc"


def _notes(scenario: Scenario) -> Iterator[str]:
    for node in scenario.nodes:
        yield from (f'Node "{node.name}" will not start yet: {flaw}.' for flaw in flaws_of_node(node))
        for kind, url in (("camera", node.devices.camera), ("head", node.devices.head)):
            if url and "://" in url.get_secret_value() and url.scheme not in (known := registered(f"{kind}s")):
                cure = f"start its URL with one of {', '.join(sorted(known))}"
                yield f'Node "{node.name}" has a {kind} with no driver here, {url}: {cure}.'
    if not scenario.gateway.devices.radio:
        yield "The gateway will not start yet: it has no radio: set gateway.devices.radio."
    if not scenario.location.time_zone:
        zone = scenario.start_moment.tzname()
        yield f"Times and armed hours are in {zone}, with no summer time: set location.time_zone."
