"""The messages that pass between devices and actors, and from one actor to the next."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Literal, TypeAlias

from actors.actor import Message
from actors.arrays import Boxes
from actors.geometry import Box, Point, Pose, View
from actors.schedule import later
from actors.tracking.mount import Sight, Sightlines


@dataclass(frozen=True, slots=True)
class CalendarTime(Message):
    """The date and time, with its zone. An offline node may never be told."""

    moment: datetime
    at_s: float = 0.0
    """When it was that moment, on the clock that frames are stamped by."""


def moment_at(calendar: CalendarTime | None, time_s: float) -> datetime | None:
    """The date and time then, if any has been told."""
    return later(calendar.moment, time_s - calendar.at_s) if calendar else None


@dataclass(frozen=True, slots=True)
class Frame(Message):
    """When a picture was taken and where the camera pointed. The pixels stay with the camera, for jobs."""

    newest_wins: ClassVar[bool] = True

    number: int
    taken_s: float
    view: View


@dataclass(frozen=True, slots=True)
class Arrived(Message):
    pose: Pose


@dataclass(frozen=True, slots=True)
class Detections(Message):
    """The people in a frame. `still` says that nothing had changed, so these are the boxes found before."""

    frame: Frame
    boxes: Boxes
    still: bool = False


@dataclass(frozen=True, slots=True)
class Track:
    """One person now. `doubt_m` is the standard deviation of `at` along the line of sight.

    A track from a table of trajectories has neither `box` nor `sight`.
    """

    identity: int
    at: Point
    doubt_m: float = 0.0
    score: float = 1.0
    box: Box | None = None
    sight: Sight | None = None
    map_moved: Point | None = None
    """With no known mount: what to add to this person's earlier places, to have them on the present map."""


@dataclass(frozen=True, slots=True)
class Tracks(Message):
    """Everyone seen in a frame, and the part of the site that the frame covers."""

    frame: Frame
    tracks: tuple[Track, ...]
    sightlines: Sightlines | None = None


@dataclass(frozen=True, slots=True)
class Scored(Message):
    """How strange a frame is. Above 1 it warrants an alert, and `where` places it."""

    frame: Frame
    score: float
    where: Track | None = None


@dataclass(frozen=True, slots=True)
class Alert(Message):
    """One incident. `measurement` is the figure that set it off, in the unit of its kind."""

    kind: str
    time_s: float
    at: Point
    count: int
    confidence: float
    measurement: float
    zone: str | None = None
    identities: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Vitals(Message):
    """What the board's gauges read. `None` is unknown, which is not the same as healthy. `battery` is from 0 to 1."""

    newest_wins: ClassVar[bool] = True

    temperature_c: float | None = None
    clock_mhz: float | None = None
    throttled: bool | None = None
    under_voltage: bool | None = None
    battery: float | None = None


@dataclass(frozen=True, slots=True)
class DeviceState(Message):
    """A driver's news that its device has failed, or works again. `detail` is for people, and holds no secret."""

    device: Literal["camera", "head", "radio", "store"]
    working: bool
    detail: str = ""


TroubleKind: TypeAlias = Literal[
    "camera_blind",
    "head_stuck",
    "low_battery",
    "overheating",
    "under_voltage",
    "store_failed",
    "outbox_full",
    "silent",
    "settings_differ",
]


@dataclass(frozen=True, slots=True)
class Trouble(Message):
    """Something is wrong with the node itself, or is so no longer. Only a gateway says the last two kinds."""

    kind: TroubleKind
    time_s: float
    over: bool = False
    measurement: float = 0.0


@dataclass(frozen=True, slots=True)
class GivenUp(Message):
    """So many alerts and troubles were dropped unread, while the actor waited for a store that had failed."""

    count: int


@dataclass(frozen=True, slots=True)
class Queued(Message):
    """An alert is in the node's store, under this number."""

    serial: int
    alert: Alert


@dataclass(frozen=True, slots=True)
class Outbox(Message):
    """How many things the uplink still has to get across, a heartbeat included. It is sent at each change."""

    newest_wins: ClassVar[bool] = True

    waiting: int


@dataclass(frozen=True, slots=True)
class Transmitted(Message):
    pass


@dataclass(frozen=True, slots=True)
class Received(Message):
    packet: bytes
    rssi_dbm: float | None


@dataclass(frozen=True, slots=True)
class Delivered(Message):
    """An alert that the gateway has stored, as much of it as a packet carries. Each serial is delivered once."""

    node: str
    serial: int
    alert: Alert
    rssi_dbm: float | None
    merged: int = 1
    """How many alerts shared its packet. Above 1, only its kind and zone are exact."""


@dataclass(frozen=True, slots=True)
class Reported(Message):
    """A trouble that the gateway has stored."""

    node: str
    trouble: Trouble
