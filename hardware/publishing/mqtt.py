"""The outlet to an MQTT broker: events, each node's state, Home Assistant's discovery, and commands back."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from actors.link.ledger import Record, Status, statuses
from actors.link.news import Order
from actors.ports import Store, StoreError
from hardware.publishing.broker import Broker
from hardware.publishing.connection import Connection
from hardware.publishing.faults import Failing
from hardware.publishing.home_assistant import discovery, gateway_discovery
from hardware.publishing.outlet import GATEWAY, PUBLISHER, Outlet, OutletError, Tell
from hardware.publishing.topics import Topics

_RETAINED = "retained"  # the topics that we have left with the broker


class MqttOutlet(Outlet):
    """It has one cursor whatever the URL, so what waited for a wrong password or address goes to the right one."""

    def __init__(
        self, url: str, kinds: Mapping[str, Sequence[str]], store: Store, order: Callable[[Order], None], tell: Tell
    ) -> None:
        self._broker, self._order = Broker(url), order
        super().__init__(self._broker.address.name, "broker/1", store, tell)
        self._topics = Topics(self._broker.prefix, kinds)
        self._connection: Connection | None = None
        self._changed: dict[str, Status] = {}

    def wake(self, changed: Mapping[str, Status]) -> None:
        self._changed.update(changed)
        super().wake(changed)

    def _refresh(self) -> None:
        if self._connection and not self._connection.alive:
            raise OutletError("closed the connection: check that it runs")
        if not self._connection:
            self._connection = Connection(self._broker, self._topics.availability, self._heard, self._news.set)
            self._connection.open(self._topics.commands)
            self._announce(self._connection)
        states = (self._topics.state(self._changed.pop(node)) for node in list(self._changed))
        self._connection.publish(dict(states), retain=True)

    def _announce(self, connection: Connection) -> None:
        """At every connection, since a broker may have lost what it retained. Nodes that are gone are cleared."""
        topics, prefix = self._topics, self._broker.options.discovery
        retained = topics.own_state(self._failing) | (gateway_discovery(topics, prefix) if prefix != "off" else {})
        self._changed.clear()
        known = statuses(self._store.read(GATEWAY))
        for node in topics.kinds:
            if prefix != "off":
                retained |= discovery(topics, node, prefix)
            retained |= dict([topics.state(known.get(node) or Status(node=node))])
        before = json.loads(self._store.read(PUBLISHER).get(_RETAINED, "[]"))
        messages = {**dict.fromkeys(before, ""), **retained, topics.availability: "online"}
        refused = connection.publish(messages, retain=True)
        if before != list(retained):
            with suppress(StoreError):
                self._store.write(PUBLISHER, {_RETAINED: json.dumps(list(retained))})
        self._complaint = _refusal(refused[0]) if refused else ""
        if self.caught_up:
            self._say(not refused, self._complaint)

    def _deliver(self, record: Record) -> None:
        assert self._connection
        if refused := self._connection.publish(dict([self._topics.event(record, datetime.now(UTC))]), retain=False):
            raise OutletError(_refusal(refused[0]))

    def _deliver_fault(self, device: str, failing: Failing) -> None:
        """A broker that refuses it has been complained of, and may still take alerts."""
        assert self._connection
        self._connection.publish(self._topics.own_state(failing), retain=True)

    def _drop(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _heard(self, topic: str, payload: bytes) -> None:
        if order := self._topics.order(topic, payload):
            self._order(order)


def _refusal(topic: str) -> str:
    return f"refuses {topic}: let this user write there"
