"""What a run reports."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeAlias

from actors.errors import InputError
from actors.messages import TroubleKind
from twin.scenario.scenario import Scenario
from twin.scoring.events import Event, ReceivedAlert

FORMAT = 1

State: TypeAlias = Literal["running", "waking", "asleep", "no_power", "overheated"]


@dataclass(frozen=True, slots=True)
class ReceivedTrouble:
    """A trouble, or its end, as the gateway stored it."""

    kind: TroubleKind
    over: bool
    time_s: float
    received_s: float
    node: str
    measurement: float


@dataclass(frozen=True, slots=True)
class UserCommand:
    """Something done to a run from the control room, in words."""

    time_s: float
    what: str


@dataclass(frozen=True, slots=True)
class Energy:
    """`wh_per_day` and `by_consumer` are what the node needs, scaled to a day from the time that it was not down.

    `harvest_wh` is all that the panel offered, of which a full or frozen battery refused `spilled_wh`.
    `autonomy_days` is how long a full battery would last with no sun.
    """

    wh_per_day: float
    by_consumer: dict[str, float]
    harvest_wh: float
    spilled_wh: float
    lowest_charge: float | None
    final_charge: float | None
    autonomy_days: float | None


@dataclass(frozen=True, slots=True)
class Reading:
    """One point of a node's record. From `watts` on, each is the mean or the sum since the point before."""

    time_s: float
    state: State
    charge: float | None
    temperature_c: float | None
    watts: float
    solar_w: float
    load: float
    airtime_s: float


@dataclass(frozen=True, slots=True)
class NodeResult:
    """`fps` is of the time spent running, and `seconds` gives the time in each state.

    `origins` says of each device figure used whether it was measured, published or estimated, and `ranges` where the
    doubtful ones may lie.
    """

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
    energy: Energy
    seconds: dict[str, float]
    down_s: float
    boots: int
    motion_wakes: int
    peak_c: float
    throttled_s: float
    memory_mb: float
    travel_deg: float
    origins: dict[str, str]
    ranges: dict[str, tuple[float, float]]
    series: list[Reading] = field(repr=False)


def consumers_of(nodes: Sequence[NodeResult]) -> list[str]:
    """Those that would not show as 0.0 Wh a day at every node."""
    return list(dict.fromkeys(name for node in nodes for name, wh in node.energy.by_consumer.items() if wh >= 0.05))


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
    troubles: list[ReceivedTrouble]
    airtime_s: float
    energy_wh: float
    nodes: list[NodeResult]
    fast: bool
    lag_s: float | None
    digest: str
    commands: list[UserCommand] = field(default_factory=list)

    @property
    def missed(self) -> list[Event]:
        return [event for event in self.events if not event.alerted]

    def catch_rate(self, within_s: float | None = None) -> float:
        """The share of the events that reached the gateway, or did so this soon."""
        if not self.events:
            raise InputError("the run had nothing to catch: add `people` or `incidents`, or lengthen `duration`")
        latencies_s = [event.latency_s for event in self.events if event.latency_s is not None]
        return sum(within_s is None or latency_s <= within_s for latency_s in latencies_s) / len(self.events)

    def summary(self) -> dict[str, Any]:
        """What `run --json` prints and summary.json holds."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        lists = {key: [asdict(item) for item in value] for key, value in values.items() if isinstance(value, list)}
        for node in lists["nodes"]:
            del node["series"]
        return {"format": FORMAT, **values, **lists, "scenario": self.scenario.name, "seed": self.scenario.seed}

    def series(self) -> dict[str, Any]:
        """What series.json holds: for each node, a list for each field of its readings."""
        keys = [item.name for item in fields(Reading)]
        nodes = {node.name: {key: [getattr(r, key) for r in node.series] for key in keys} for node in self.nodes}
        return {"format": FORMAT, "nodes": nodes}
