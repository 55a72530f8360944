from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from zoneinfo import ZoneInfo

import pytest

from actors.link.gateway import GatewayActor
from actors.link.ledger import records, statuses
from actors.link.packet import Codebook
from actors.link.uplink import Policy, UplinkActor
from actors.messages import Alert, CalendarTime
from actors.schedule import later
from twin.devices.radio import Air
from twin.runtime.clock import Clock
from twin.runtime.station import Devices, Software, Station
from twin.runtime.store import MemoryStore
from twin.scenario.channel import Channel
from twin.scenario.radio import Radio


class CountingStore(MemoryStore):
    writes = 0

    def write(self, actor, changes):
        self.writes += 1
        super().write(actor, changes)


class Link:
    """One node and its gateway, on the twin's runtime and air."""

    start = datetime(2025, 6, 1, 12, tzinfo=UTC)

    def __init__(self, dated=True, **settings):
        radio, kinds = Radio(**settings), ("running", "loitering", "zone_entry")
        self.book = Codebook(
            "gate", 1, b"k" * 16, (100, -50), kinds, ("Store", "Yard"), radio.modulation, radio.band, radio.heartbeat
        )
        self.policy = Policy(radio.urgent, radio.outbox, 1, ZoneInfo("Europe/Madrid"))
        self.clock, self.seen, self.boots = Clock(), [], count()
        self.air = Air(self.clock, Channel(), radio.channel_hz)
        self.radio = self.air.add_node("gate", (0, 0, 5), radio)
        self.mast = self.air.add_radio((100, 0, 10), 12, None)
        self.node_store, self.gateway_store = CountingStore(), CountingStore()
        observers = [lambda now_s, _, message: self.seen.append((now_s, message))]
        self.node = Station("gate", self.clock, Devices(radio=self.radio, store=self.node_store), observers)
        self.gateway = Station("gateway", self.clock, Devices(radio=self.mast, store=self.gateway_store), observers)
        self.boot_gateway(dated)
        self.boot_node()

    def boot_node(self, **changes):
        entropy = next(self.boots).to_bytes(4)
        self.node.boot(Software({"uplink": UplinkActor(replace(self.book, **changes), self.policy, entropy)}))

    def boot_gateway(self, dated=True):
        self.gateway.boot(Software({"gateway": GatewayActor([self.book], next(self.boots).to_bytes(4))}))
        if dated:
            self.date_gateway()

    def date_gateway(self):
        self.gateway.publish(CalendarTime(later(self.start, self.clock.now_s), self.clock.now_s))

    def alert(self, kind="running", zone=None):
        self.node.publish(Alert(kind, self.clock.now_s, (103.0, -40.0), 2, 0.8, 3.5, zone))

    def wait(self, seconds):
        self.clock.run(self.clock.now_s + seconds)

    def said(self, kind):
        return [message for _, message in self.seen if isinstance(message, kind)]

    def times_s(self, kind):
        return [now_s for now_s, message in self.seen if isinstance(message, kind)]

    @property
    def log(self):
        return [record for _, record in records(dict(self.gateway_store.history("gateway", limit=10_000)))]

    @property
    def status(self):
        return statuses(self.gateway_store.read("gateway"))["gate"]


@pytest.fixture
def link_with():
    """Builds a link with these radio settings, and lets it settle."""

    def build(**settings):
        link = Link(**settings)
        link.wait(10)
        return link

    return build


@pytest.fixture
def link(link_with):
    return link_with()
