"""What a session shows: its `Setting`, which never changes, and an `Overview` of one moment. `None` is unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from actors.arrays import Image
from actors.geometry import Point, Point3, Pose, View
from actors.messages import Alert, Tracks, Vitals
from actors.objects.windows import Verdict
from actors.zone import Zone
from twin.scenario.faults import FaultKind

Ability: TypeAlias = Literal["pace", "seek", "steer", "intrude", "fault"]
Status: TypeAlias = Literal["open", "caught", "missed", "false", "alert", "trouble", "mended", "command"]

PANORAMA_TILTS_DEG = (14.0, -34.0)
"""Of its top and bottom edges. It runs from a pan of -180° to 180°."""


class Wall(NamedTuple):
    """A fence or the outline of a building."""

    line: tuple[Point, ...]
    height_m: float


@dataclass(frozen=True, slots=True)
class GroundPlan:
    fences: tuple[Wall, ...]
    buildings: tuple[Wall, ...]
    paths: tuple[tuple[Point, ...], ...]
    trees: tuple[Point, ...]
    zones: tuple[Zone, ...]


class Mast(NamedTuple):
    """`devices` are the real ones, and `allowance_s` is the airtime that the band allows in an hour."""

    at: Point3
    board: str
    radio: str
    allowance_s: float | None
    devices: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Setting:
    """With no `end_s`, it goes on until it is closed.

    What can be added are `intrusions`, each with any zone, and `faults`, each with whether it strikes one node.
    """

    name: str
    seed: int
    source: Literal["simulation", "hardware", "recording"]
    fast: bool
    start_s: float
    end_s: float | None
    start_moment: datetime | None
    plan: GroundPlan
    masts: Mapping[str, Mast]
    abilities: frozenset[Ability]
    intrusions: tuple[tuple[str, str | None], ...] = ()
    faults: tuple[tuple[FaultKind, bool], ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the timeline. `delay` is by stage, and `path` is where a false alert's track went."""

    time_s: float
    status: Status
    title: str
    outcome: str = ""
    evidence: tuple[str, ...] = ()
    node: str | None = None
    at: Point | None = None
    delay: tuple[tuple[str, float], ...] = ()
    path: tuple[Point, ...] = ()


class Glimpse(NamedTuple):
    """Of any node: where it looks, and whom it tracks, by identity."""

    state: str
    view: View
    tracked: Mapping[int, Point]


class Mail(NamedTuple):
    actor: str
    unread: int | None
    per_s: float


@dataclass(frozen=True, slots=True)
class Gauges:
    """`airtime_s` is of the last hour, and `held_s` how long the duty cycle still holds a packet back."""

    vitals: Vitals
    fps: float | None
    outbox: int | None
    airtime_s: float
    held_s: float
    rssi_dbm: float | None
    load: float | None = None
    watts: float | None = None
    solar_w: float | None = None
    mail: tuple[Mail, ...] = ()


@dataclass(frozen=True, slots=True)
class Overview:
    """All but `glimpses`, `people`, `faults` and `timeline` are of the one `node`.

    `seen`, `windows` and `picture` are of its last analysed frame, and `alerts` those of the last few seconds.
    `caption` says why there is no picture, or that it was redrawn. `aim` is where a user has sent the head.
    `people` is where everyone truly is. A picture or a timeline that has not changed is the same object.
    """

    time_s: float
    finished: bool
    node: str
    glimpses: Mapping[str, Glimpse]
    gauges: Gauges
    seen: Tracks | None
    windows: tuple[Verdict, ...]
    alerts: tuple[Alert, ...]
    picture: Image | None
    caption: str
    panorama: Image | None
    aim: Pose | None
    people: tuple[Point, ...] | None
    faults: tuple[str, ...]
    timeline: tuple[Entry, ...]
