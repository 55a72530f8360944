"""A look at a run while it is under way. Taking one changes nothing."""

from dataclasses import dataclass

from actors.geometry import Pose
from actors.messages import TroubleKind, Vitals
from twin.scenario.faults import Fault
from twin.scoring.result import State


@dataclass(frozen=True, slots=True)
class NodeSnapshot:
    """`watts` and `solar_w` are recent means, or unknown. `troubles` are those that stand at the gateway.

    `busy_s` is how long the board has had a job in hand.
    """

    state: State
    vitals: Vitals
    watts: float | None
    solar_w: float | None
    pose: Pose
    frames: int
    outbox: int
    airtime_s: float
    troubles: tuple[TroubleKind, ...]
    busy_s: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    time_s: float
    nodes: dict[str, NodeSnapshot]
    faults: tuple[Fault, ...]
