"""Stops a real head whose session was killed before it could."""

from dataclasses import dataclass

from twin.scenario.devices import NodeDevices
from twin.scenario.head import Head
from twin.scenario.node import Node


@dataclass(frozen=True, slots=True)
class Brake:
    devices: NodeDevices
    head: Head

    @classmethod
    def of(cls, node: Node) -> "Brake | None":
        return cls(NodeDevices(head=node.devices.head), node.head) if node.devices.head else None

    def apply(self) -> None:
        """A driver stops its motors as it closes."""
        from twin.field.drivers import open_devices
        from twin.runtime.clock import WallClock

        node = Node().model_copy(update={"devices": self.devices, "head": self.head})
        with open_devices(node, WallClock(), lambda state: None):
            pass
