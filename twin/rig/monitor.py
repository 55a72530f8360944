"""Takes the snapshots of a simulated run."""

from collections.abc import Mapping, Sequence

from actors.actor import Message
from actors.messages import Outbox, Reported
from twin.rig.node import Rig
from twin.rig.snapshot import NodeSnapshot, Snapshot
from twin.scenario.faults import Fault
from twin.scoring.result import ReceivedTrouble


class Monitor:
    """An observer of the outboxes, and of the troubles that reach the gateway."""

    def __init__(self) -> None:
        self._outboxes: dict[str, int] = {}
        self.troubles: list[ReceivedTrouble] = []

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case Outbox(waiting):
                self._outboxes[node] = waiting
            case Reported(name, told):
                self.troubles.append(ReceivedTrouble(told.kind, told.over, told.time_s, now_s, name, told.measurement))

    def snapshot(
        self, now_s: float, rigs: Mapping[str, Rig], faults: Sequence[Fault], frames: Mapping[str, int]
    ) -> Snapshot:
        over = {(trouble.node, trouble.kind): trouble.over for trouble in self.troubles}
        nodes = {}
        for name, rig in rigs.items():
            (vitals, busy_s), supply = rig.glance(), rig.supply
            nodes[name] = NodeSnapshot(
                rig.state,
                vitals,
                supply.watts,
                supply.solar_w,
                rig.head.true_pose_at(now_s),
                frames[name],
                self._outboxes.get(name, 0),
                rig.radio.airtime_s,
                tuple(kind for (node, kind), is_over in over.items() if node == name and not is_over),
                busy_s,
            )
        return Snapshot(now_s, nodes, tuple(faults))
