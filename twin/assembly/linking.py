"""Builds both ends of the alert link."""

import secrets
from collections.abc import Callable, Sequence
from typing import TypeAlias

from actors.errors import InputError
from actors.link.gateway import GatewayActor
from actors.link.news import Order
from actors.link.packet import MOST_KINDS, Codebook
from actors.link.uplink import Policy, UplinkActor
from twin.assembly.knowledge import Knowledge
from twin.assembly.rules import behaviours
from twin.runtime.station import Software
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.streams import stream

KEY_BYTES = 16

Rebind: TypeAlias = Callable[[Codebook], Codebook]
"""Gives the codebook to use in place of one, as a recorder and a replay do."""


def twin_key(scenario: Scenario, node: Node) -> bytes:
    """A key for simulated radios only: anyone can work it out from the seed."""
    return stream(scenario.seed, node.name, "key").bytes(KEY_BYTES)


def uplink(
    scenario: Scenario, node: Node, key: bytes, entropy: bytes | None = None, rebind: Rebind = lambda book: book
) -> UplinkActor:
    """Give `entropy` only to repeat a run. It comes from the seed with a twin's key, and otherwise from the system."""
    book = codebook(scenario, node, [other.name for other in scenario.nodes].index(node.name) + 1, key)
    radio, usual = node.radio, type(node.radio).model_fields["urgent"].default
    if unknown := [kind for kind in radio.urgent if kind not in (*book.kinds, *usual)]:
        raise InputError(f'node "{node.name}", radio.urgent: it raises no "{unknown[0]}": use {", ".join(book.kinds)}')
    policy = Policy(radio.urgent, radio.outbox, len(scenario.nodes), scenario.start_moment.tzinfo)
    return UplinkActor(rebind(book), policy, entropy or _entropy(scenario, node, key, "uplink"))


def gateway_software(
    scenario: Scenario, keys: Sequence[bytes], entropy: bytes | None = None, rebind: Rebind = lambda book: book
) -> Software:
    """`keys` are in the order of the nodes."""
    pairs = enumerate(zip(scenario.nodes, keys, strict=True), 1)
    books = [rebind(codebook(scenario, node, number, key)) for number, (node, key) in pairs]
    entropy = entropy or _entropy(scenario, scenario.nodes[0], keys[0], "gateway")
    return Software({"gateway": GatewayActor(books, entropy)})


def orders(scenario: Scenario) -> list[tuple[float, Order]]:
    """What the user tells the gateway during a run, and when."""
    return [(order.at, Order(order.do, order.nodes, order.duration or 0.0)) for order in scenario.gateway.orders]


def codebook(scenario: Scenario, node: Node, number: int, key: bytes) -> Codebook:
    if len(key) != KEY_BYTES:
        raise InputError(f'the key of node "{node.name}" has {len(key)} bytes: give it {KEY_BYTES} random ones')
    rules = behaviours(node, Knowledge(scenario.zones, scenario.location))
    kinds = tuple(dict.fromkeys((*rules.kinds, *node.search.names)))
    if len(kinds) > MOST_KINDS:
        raise InputError(f'node "{node.name}" raises {len(kinds)} kinds of alert: a packet can name {MOST_KINDS}')
    zones, radio = tuple(zone.name for zone in scenario.zones), node.radio
    return Codebook(node.name, number, key, node.at[:2], kinds, zones, radio.modulation, radio.band, radio.heartbeat)


def _entropy(scenario: Scenario, node: Node, key: bytes, end: str) -> bytes:
    if key == twin_key(scenario, node):
        return stream(scenario.seed, node.name, end).bytes(16)
    return secrets.token_bytes(16)
