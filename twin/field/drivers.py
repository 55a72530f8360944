"""Opens real devices. Their drivers come from `hardware`, or from any other package, through entry points."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from actors.errors import InputError
from actors.ports import Gauges, Reply, StoreError
from twin.field.custody import take_custody
from twin.field.fitting import hardware as hardware
from twin.field.system import log
from twin.plugins import registered
from twin.runtime.clock import WallClock
from twin.runtime.drivers import HeadDriver, RadioDriver, StoreDriver
from twin.runtime.host import HostBoard
from twin.scenario.devices import Url
from twin.scenario.head import Head
from twin.scenario.node import Node
from twin.scenario.radio import Radio
from twin.watching.cameras import PoseAt, StreamCamera, open_camera


@dataclass(frozen=True, slots=True)
class RealDevices:
    """`None` is a device that the settings leave to the twin. The gauges come with the board."""

    camera: StreamCamera | None = None
    head: HeadDriver | None = None
    radio: RadioDriver | None = None
    board: HostBoard | None = None
    gauges: Gauges | None = None


@contextmanager
def open_devices(node: Node, clock: WallClock, tell: Reply, pose_at: PoseAt | None = None) -> Iterator[RealDevices]:
    """However the block ends, the head is stopped first and then all are closed.

    `tell` hears each `DeviceState` on the clock's thread. With no real head, frames get their pose from `pose_at`, or
    else from the patrol's first. The node's radio settings must have been through `with_modules`.
    """
    given, from_any_thread = node.devices, partial(clock.soon, tell)
    with ExitStack() as first, ExitStack() as rest:
        camera = head = radio = board = gauges = None
        if given.head:
            head = _driver("head", given.head)(given.head.get_secret_value(), node.head, clock.wall_s, from_any_thread)
            pose_at = first.enter_context(closing(head)).pose_at
        if given.board:
            board, gauges = rest.enter_context(closing(HostBoard(clock))), hardware("gauges")()
        if given.radio:
            radio = rest.enter_context(closing(open_radio(given.radio, node.radio, from_any_thread)))
        if given.camera:
            source, pose_at = given.camera.get_secret_value(), pose_at or (lambda _: node.patrol.pose)
            camera = rest.enter_context(closing(open_camera(source, clock, node.camera, pose_at, tell)))
        rest.enter_context(first.pop_all())
        yield RealDevices(camera, head, radio, board, gauges)


def open_radio(url: Url, settings: Radio, tell: Reply) -> RadioDriver:
    """`tell` is called from the driver's thread."""
    radio: RadioDriver = _driver("radio", url)(url.get_secret_value(), settings, tell)
    return radio


def open_store(path: Path, tell: Reply) -> StoreDriver:
    """`tell` is called from whichever thread writes."""
    with suppress(OSError):  # the store says what is wrong
        path.parent.mkdir(0o700, exist_ok=True)
    store: StoreDriver = hardware("store")(path, tell)
    try:
        if take_custody(store, path):
            log.warning("%s has been moved or copied, so the link starts new sessions", path)
    except StoreError as error:
        store.close()
        raise InputError(str(error)) from None
    return store


def require_form(kind: str, url: Url | None, settings: Head | Radio | None) -> None:
    """Of a head's or a radio's URL. A driver or its library may be missing here, and yet be where it is needed."""
    if not url:
        return
    try:
        check = _driver(kind, url).require_form
    except (InputError, ImportError, AttributeError):
        return
    check(url.get_secret_value(), settings)


def _driver(kind: str, url: Url) -> Any:
    if url.scheme not in (drivers := registered(f"{kind}s")):
        raise InputError(f"{url} is no kind of {kind}: start its URL with one of {', '.join(sorted(drivers))}")
    return drivers[url.scheme].load()
