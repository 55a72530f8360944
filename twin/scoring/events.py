"""What should have raised an alert, and the alerts that came."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self, TypeAlias

from actors.geometry import Point
from actors.messages import Delivered
from twin.scoring.causes import MissCause

Really: TypeAlias = Literal["passer_by", "event", "dog", "car", "object", "nothing"]


@dataclass(frozen=True, slots=True)
class Delay:
    """The stages of an alert's latency, in order. They add up to it."""

    until_in_view_s: float
    until_tracked_s: float
    until_rule_s: float
    processing_s: float
    radio_wait_s: float
    on_air_s: float


@dataclass(frozen=True, slots=True)
class Event:
    """Something that should have raised an alert. `latency_s` runs from its start to the gateway.

    `node` is the one whose alert came first, or else the one that `evidence` is about.
    """

    kind: str
    start_s: float
    end_s: float
    at: Point
    zone: str | None
    node: str
    alerted: bool
    latency_s: float | None = None
    delay: Delay | None = None
    miss_cause: MissCause | None = None
    miss_group: str | None = None
    evidence: str | None = None


@dataclass(frozen=True, slots=True)
class FalseTrack:
    """What set off a false alert. `path` is where the node thought it went: a time, x and y for each second."""

    identities: list[int]
    path: list[tuple[float, float, float]]
    really: Really
    evidence: str


@dataclass(frozen=True, slots=True)
class ReceivedAlert:
    """An alert as the gateway stored it. `event` is its index in the run's events, or `None` if it is false."""

    kind: str
    time_s: float
    received_s: float
    node: str
    at: Point
    zone: str | None
    count: int
    confidence: float
    measurement: float
    rssi_dbm: float | None
    event: int | None
    track: FalseTrack | None = None

    @classmethod
    def of(cls, delivery: Delivered, received_s: float, event: int | None, track: FalseTrack | None = None) -> Self:
        carried = {key: value for key, value in asdict(delivery.alert).items() if key != "identities"}
        heard: dict[str, Any] = {"received_s": received_s, "node": delivery.node, "rssi_dbm": delivery.rssi_dbm}
        return cls(**carried, **heard, event=event, track=track)
