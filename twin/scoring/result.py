"""What a run reports."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self, TypeAlias

from actors.geometry import Point
from actors.messages import Delivered
from twin.scenario.scenario import Scenario

FORMAT = 1

MissCause: TypeAlias = Literal[
    "not_sampled",
    "never_in_view",
    "hidden",
    "too_small",
    "too_dark",
    "not_detected",
    "rule_not_met",
    "run_ended",
    "out_of_radio_range",
    "not_delivered",
]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that should have raised an alert. `latency_s` runs from its start to the gateway."""

    kind: str
    start_s: float
    at: Point
    zone: str | None
    alerted: bool
    latency_s: float | None
    miss_cause: MissCause | None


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
    rssi_dbm: float
    event: int | None

    @classmethod
    def of(cls, delivery: Delivered, received_s: float, event: int | None) -> Self:
        carried = {key: value for key, value in asdict(delivery.alert).items() if key != "identities"}
        return cls(**carried, received_s=received_s, node=delivery.node, rssi_dbm=delivery.rssi_dbm, event=event)


@dataclass(frozen=True, slots=True)
class NodeResult:
    """`origins` says of each device figure used whether it was measured, published or estimated."""

    name: str
    board: str
    frames: int
    fps: float
    cpu_load: float
    alerts_raised: int
    packets: int
    airtime_s: float
    link_margin_db: float
    energy_wh: float
    origins: dict[str, str]


@dataclass(frozen=True, slots=True)
class Result:
    """`frames`, `airtime_s` and `energy_wh` are sums over the nodes. `lag_s` is set only on the wall clock."""

    scenario: Scenario = field(repr=False)
    simulated_s: float
    wall_s: float
    frames: int
    events: list[Event]
    alerts: list[ReceivedAlert]
    false_alerts: int
    airtime_s: float
    energy_wh: float
    nodes: list[NodeResult]
    lag_s: float | None
    digest: str

    def summary(self) -> dict[str, Any]:
        """What `run --json` prints and summary.json holds."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        lists = {key: [asdict(item) for item in value] for key, value in values.items() if isinstance(value, list)}
        return {"format": FORMAT, **values, **lists, "scenario": self.scenario.name, "seed": self.scenario.seed}
