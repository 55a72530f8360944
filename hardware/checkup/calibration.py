"""Measures a node's devices into a folder, which the node's `calibration` key then takes in."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from actors.errors import InputError
from hardware.address import options, parse
from hardware.checkup import head_timing
from hardware.checkup.board_timing import Render, measure_board
from hardware.checkup.chart import chart
from hardware.checkup.handling import open_eye, open_neck
from hardware.checkup.north import Landmark, Mounting, find_north
from hardware.checkup.panorama import GRID, SWEEP, Panorama, sweep, write_picture
from hardware.heads.driver import Driver
from hardware.heads.unit import Unit
from hardware.store import StoreInUseError
from twin.checkup.findings import Finding, guarded
from twin.checkup.subject import Subject, require_owner
from twin.field.drivers import open_store
from twin.field.folder import store_path
from twin.output.folder import staged
from twin.plugins import registered
from twin.scenario.calibration import BOARD, OPTICS
from twin.scenario.node import Node

PANORAMA, ALIGNED, MOUNT = "panorama.jpg", "aligned.jpg", "mount.txt"
FILES = {"board": [BOARD], "head": [OPTICS], "panorama": [PANORAMA, SWEEP, GRID]}

_OFF_DEG = 1.0  # half a metre at 30 m


def calibrate(
    subject: Subject,
    out: Path,
    render: Render,
    *,
    only: Collection[str] = (),
    landmarks: Sequence[Landmark] = (),
    seconds: float = 30,
    overwrite: bool = False,
) -> Iterator[Finding]:
    """By default all that the real devices allow or, with landmarks, only north. A part that fails costs no other."""
    if subject.name is None:
        raise InputError("a gateway has nothing to measure: give a node's folder, or the site")
    node, parts = subject.node, _parts(subject.node, only, bool(landmarks))
    names = [name for part in parts for name in FILES[part]] + [ALIGNED, MOUNT] * bool(landmarks)
    with ExitStack() as stack:
        if subject.folder and parts:
            _keep_the_service_out(subject.folder, stack)
        stage = stack.enter_context(staged(out, names, overwrite=overwrite))
        if "board" in parts:
            yield from guarded("board", measure_board(subject.scenario, node, stage / BOARD, render, seconds))
        found: dict[str, dict[str, float]] = {"head": {}, "camera": {}}
        if "head" in parts:
            yield from guarded("head", _head(node, found))
            if any(found.values()):
                (stage / OPTICS).write_text(_as_toml(found), "utf-8")
        if "panorama" in parts:
            yield from guarded("panorama", _panorama(subject, _with(node, found), stage, out))
        if landmarks:
            north = _north(subject, landmarks, stage, out)
            yield from guarded("north", north) if parts else north
        written = {path.name for path in stage.iterdir()}
    if written & {BOARD, OPTICS}:
        cure = f'set calibration = "{out}" on the node, as a path from the site file'
        yield Finding("saved", "ok", f"{', '.join(sorted(written))} in {out}", cure)


def _parts(node: Node, only: Collection[str], north: bool) -> list[str]:
    turns = bool(node.devices.head) and not node.devices.fixed
    needs = {
        "head": "" if turns else "--head",
        "panorama": "" if turns and node.devices.camera else "--head and --camera",
    }
    for part in only:
        if part not in FILES:
            raise InputError(f'--only "{part}" is no part: use {", ".join(FILES)}')
        if needs.get(part):
            raise InputError(f"--only {part} needs real devices, with a head that turns: give {needs[part]}")
    return [part for part in FILES if part in only or not (only or north or needs.get(part))]


def _keep_the_service_out(folder: Path, stack: ExitStack) -> None:
    require_owner(folder)
    try:
        stack.enter_context(closing(open_store(store_path(folder), lambda _: None)))
    except StoreInUseError:
        raise InputError("the node is running: stop it first, with sudo systemctl stop ptz-twin-node") from None


def _head(node: Node, found: dict[str, dict[str, float]]) -> Iterator[Finding]:
    """It is opened again with what was found, so that the driver steers by the true figures."""
    node = head_timing.polled_quickly(node) if _unit_type(node) else node
    with open_neck(node) as neck:
        if not neck.reports_position:
            cure = "set head.speed_deg_s from the time of a whole turn"
            yield Finding("head", "unknown", f"{neck.name} reports no position, so it cannot be timed", cure)
            return
        yield from head_timing.measure_motion(neck, found["head"])
    with open_neck(_with(node, found)) as neck:
        if found["head"] and not neck.unit.pan_speeds_deg_s:
            yield from head_timing.measure_speeds(neck)
        if node.devices.camera:
            with open_eye(node) as eye:
                yield from head_timing.measure_camera(neck, eye, node.camera, found["camera"])


def _panorama(subject: Subject, node: Node, stage: Path, out: Path) -> Iterator[Finding]:
    with open_eye(node) as eye, open_neck(node) as neck:
        panorama, count = sweep(neck, eye, subject.scenario, node)
    panorama.save(stage)
    write_picture(stage / PANORAMA, chart(panorama, Mounting.of(neck.unit), subject.scenario, node))
    cure = "if they are out of place, pick two landmarks on it and give each as --landmark EAST,NORTH,UP@X,Ypx"
    yield Finding("panorama", "ok", f"{out / PANORAMA} joins {count} pictures, and shows the zones", cure)


def _north(subject: Subject, landmarks: Sequence[Landmark], stage: Path, out: Path) -> Iterator[Finding]:
    node, unit, bare, panorama = subject.node, Unit(), [], Panorama.load(stage) or Panorama.load(out)
    if node.devices.head and node.devices.fixed:
        raise InputError("a camera on a fixed bracket has no zero to find: give the node `landmarks` in the site file")
    if node.devices.head and (model := _unit_type(node)):
        address = parse(node.devices.head.get_secret_value())
        unit = options(model, address.query, address.name)
    for _, (across, down), in_pixels in landmarks:
        if not in_pixels:
            bare.append((-across if unit.invert_pan else across, -down if unit.invert_tilt else down))
        elif panorama:
            bare.append(panorama.bare((across, down)))
        else:
            raise InputError(f"{out} holds no panorama to pick pixels on: run calibrate with --only panorama first")
    places = [landmark.at for landmark in landmarks]
    mounting, offs_deg = find_north(node.at, places, bare, unit.tilt_zero_deg)
    lean = f"the mast leans {mounting.lean_deg:.1f}° toward {mounting.lean_toward_deg:.0f}°"
    found = f"the head's zero points at a bearing of {mounting.zero_deg % 360:.1f}°, and {lean}"
    if max(offs_deg) > _OFF_DEG:
        offs = " and ".join(f"{off_deg:.1f}°" for off_deg in offs_deg)
        cure = "check each one's place and sighting, the node's `at`, and the units in the head's URL"
        yield Finding("north", "fix", f"no mounting fits the landmarks, which stay {offs} off", cure)
        return
    (stage / MOUNT).write_text(mounting.query + "\n")
    cure = f"put these keys in the head's URL, in place of any that it has: {mounting.query}"
    yield Finding("north", "ok", f"{found}; the landmarks agree within {max(offs_deg):.2f}°", cure)
    if panorama:
        write_picture(stage / ALIGNED, chart(panorama, mounting, subject.scenario, node, places))
        yield Finding("panorama", "ok", f"{out / ALIGNED} shows where the zones then lie")


def _unit_type(node: Node) -> type[Unit] | None:
    """`None` for another package's driver."""
    entry = registered("heads").get(node.devices.head.scheme) if node.devices.head else None
    return driver.UNIT if entry and issubclass(driver := entry.load(), Driver) else None


def _with(node: Node, found: dict[str, dict[str, float]]) -> Node:
    return node.model_copy(update={part: getattr(node, part).model_copy(update=keys) for part, keys in found.items()})


def _as_toml(found: dict[str, dict[str, float]]) -> str:
    tables = (
        f"\n[{part}]\n" + "".join(f"{key} = {float(f'{value:.3g}')!r}\n" for key, value in keys.items())
        for part, keys in found.items()
        if keys
    )
    return "# Measured by `ptz-twin calibrate`.\nformat = 1\n" + "".join(tables)
