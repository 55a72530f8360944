"""Runs the real link actors of many nodes, with no cameras, to see how much one gateway can carry."""

import math
import time
from array import array
from collections import Counter
from dataclasses import dataclass

import numpy as np

from actors.actor import Message
from actors.errors import InputError
from actors.link.news import Heartbeat
from actors.link.packet import Form, header
from actors.messages import Alert, CalendarTime, Delivered, Queued, Reported
from actors.settings import FARTHEST_M
from twin.assembly.linking import gateway_software, orders, twin_key, uplink
from twin.devices.radio import Air
from twin.runtime.clock import Clock
from twin.runtime.station import Devices, Software, Station
from twin.scenario.node import Node
from twin.scenario.radio import Radio
from twin.scenario.scenario import Scenario
from twin.streams import stream

_DAY_S = 86400
_MOST_ALERTS_PER_DAY, _MOST_NODES = 100_000, 1000


@dataclass(frozen=True, slots=True)
class Capacity:
    """Latencies are of the alerts that were delivered, and `None` if none was. `silent` are nodes reported so."""

    simulated_s: float
    cpu_s: float
    alerts: int
    delivered: int
    median_latency_s: float | None
    p99_latency_s: float | None
    heartbeats: int
    silent: tuple[str, ...]
    out_of_range: tuple[str, ...]
    packets: int
    airtime_s: float
    gateway_airtime_s: float


def on_a_disc(count: int, radius_m: float, rng: np.random.Generator) -> list[tuple[float, float]]:
    places = ((radius_m * math.sqrt(area), math.tau * turn) for area, turn in rng.random((count, 2)))
    return [(range_m * math.sin(angle), range_m * math.cos(angle)) for range_m, angle in places]


def scatter(count: int, radius_m: float, radio: Radio | None = None, *, seed: int = 0) -> tuple[Node, ...]:
    """Nodes spread evenly over a disc about the origin."""
    if not (1 <= count <= _MOST_NODES and 0 < radius_m <= FARTHEST_M):
        raise InputError(f"scatter takes 1 to {_MOST_NODES:,} nodes, and a radius above 0 and up to {FARTHEST_M:,} m")
    places = on_a_disc(count, radius_m, stream(seed, "scatter"))
    return tuple(Node(name=f"node{n}", at=(*at, 5), radio=radio or Radio()) for n, at in enumerate(places, 1))


def run_radios(scenario: Scenario, *, alerts_per_day: float = 10) -> Capacity:
    """Each node raises alerts at random, at this rate, for the scenario's `duration` or else a day."""
    if not 0 <= alerts_per_day <= _MOST_ALERTS_PER_DAY:
        raise InputError(f"alerts_per_day is {alerts_per_day:g}: give 0 to {_MOST_ALERTS_PER_DAY}")
    if scenario.faults:
        raise InputError("a run of radios alone has no `faults`: remove them, or use `run`")
    started_s, duration_s = time.process_time(), scenario.duration or _DAY_S
    clock, tally, nodes = Clock(), _Tally(), scenario.nodes
    air = Air(clock, scenario.channel, nodes[0].radio.channel_hz, scenario.seed)
    keys = [twin_key(scenario, node) for node in nodes]
    mast = air.add_gateway(scenario.gateway, [node.radio for node in nodes])
    gateway = Station("gateway", clock, Devices(radio=mast), [tally])
    gateway.boot(gateway_software(scenario, keys))
    gateway.publish(CalendarTime(scenario.start_moment))
    for at_s, order in orders(scenario):
        clock.after(at_s, gateway.publish, order)

    def raise_alerts(station: Station, node: Node, rng: np.random.Generator, now: bool) -> None:
        if now:
            station.publish(Alert("unusual", clock.now_s, node.at[:2], 1, 1.0, 1.0))
        clock.after(rng.exponential(_DAY_S / alerts_per_day), raise_alerts, station, node, rng, True)

    radios = []
    for number, (node, key) in enumerate(zip(nodes, keys, strict=True), 1):
        prefixes = [header(form, number) for form in (Form.WELCOME, Form.ACK)]
        radios.append(air.add_node(node.name, node.at, node.radio, prefixes))
        station = Station(node.name, clock, Devices(radio=radios[-1]), [tally])
        station.boot(Software({"uplink": uplink(scenario, node, key)}))
        if alerts_per_day:
            raise_alerts(station, node, stream(scenario.seed, node.name, "alerts"), False)
    clock.run(duration_s)
    median_s, p99_s = np.percentile(tally.latencies_s, (50, 99)).tolist() if tally.latencies_s else (None, None)
    return Capacity(
        simulated_s=duration_s,
        cpu_s=time.process_time() - started_s,
        alerts=len(tally.waiting_s) + len(tally.latencies_s),
        delivered=len(tally.latencies_s),
        median_latency_s=median_s,
        p99_latency_s=p99_s,
        heartbeats=tally.heartbeats,
        silent=tuple(tally.silences),
        out_of_range=tuple(radio.name for radio in radios if air.margin_db(radio, mast) < 0),
        packets=sum(radio.packets for radio in radios),
        airtime_s=sum(radio.airtime_s for radio in radios),
        gateway_airtime_s=mast.airtime_s,
    )


class _Tally:
    def __init__(self) -> None:
        self.waiting_s: dict[tuple[str, int], float] = {}
        self.latencies_s = array("d")
        self.silences: Counter[str] = Counter()
        self.heartbeats = 0

    def __call__(self, now_s: float, station: str, message: Message) -> None:
        match message:
            case Queued(serial):
                self.waiting_s[station, serial] = now_s
            case Delivered(node, serial):
                self.latencies_s.append(now_s - self.waiting_s.pop((node, serial)))
            case Heartbeat():
                self.heartbeats += 1
            case Reported(node, trouble) if trouble.kind == "silent":
                self.silences[node] += 1
