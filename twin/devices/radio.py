"""Simulated LoRa radios, and the air that they share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from actors.actor import Transmit
from actors.geometry import Point3
from actors.link.lora import Modulation
from actors.link.modules import MODULES, Module
from actors.messages import Received, Transmitted
from actors.ports import Reply
from twin.devices.propagation import Propagation
from twin.network.interference import needed_db, share_a_channel, spare_preamble_s
from twin.runtime.clock import Clock
from twin.scenario.channel import Channel
from twin.scenario.gateway import Gateway
from twin.scenario.radio import Radio

_VOLTS = 3.3
# Output in dBm, and current in mA. The SX1272's is LoRaSim's table; the SX1262's is an estimate.
_SENDING_MA = {
    "sx127x": (
        (0, 1, 2, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20),
        (22, 23, 24, 24, 25, 25, 26, 31, 32, 34, 35, 44, 82, 85, 90, 105, 115, 125),
    ),
    "sx126x": ((0, 14, 17, 20, 22), (22, 45, 58, 84, 118)),
}


@dataclass(slots=True, eq=False)
class _Transmission:
    sender: "SimulatedRadio"
    request: Transmit
    start_s: float
    end_s: float
    spoilt: bool
    overlapping: list["_Transmission"] = field(default_factory=list)
    rssi_dbm: dict["SimulatedRadio", float] = field(default_factory=dict)


class Air:
    """A packet arrives if it is above the noise, survives each other on its channel, and the hearer is not sending."""

    def __init__(self, clock: Clock, channel: Channel, frequency_hz: float, seed: int = 0) -> None:
        self.clock, self._interference = clock, channel.interference
        self._propagation = Propagation(channel, frequency_hz, seed)
        self.rssi_dbm = self._propagation.rssi_dbm
        self._count = 0
        self._by_prefix: dict[bytes, list[SimulatedRadio]] = {b"": []}
        self._on_air: list[_Transmission] = []
        self._jammed = False

    def add_radio(
        self,
        at: Point3,
        power_dbm: float,
        modulation: Modulation | None,
        *,
        name: str = "",
        gain_db: float = 0.0,
        prefixes: Sequence[bytes] = (b"",),
    ) -> "SimulatedRadio":
        """With no modulation it hears them all, as a concentrator does. Its `name` seeds its shadowing.

        With `prefixes`, of two bytes, it is handed only packets that start with one. That only saves the host's time.
        """
        self._count += 1
        radio = SimulatedRadio(self, name or f"radio {self._count}", at, power_dbm, gain_db, modulation)
        for prefix in prefixes:
            self._by_prefix.setdefault(prefix, []).append(radio)
        return radio

    def add_node(self, name: str, at: Point3, radio: Radio, prefixes: Sequence[bytes] = (b"",)) -> "SimulatedRadio":
        gain_db = radio.antenna_gain_db
        return self.add_radio(at, radio.radiated_dbm, radio.modulation, name=name, gain_db=gain_db, prefixes=prefixes)

    def add_gateway(self, gateway: Gateway, nodes: Sequence[Radio]) -> "SimulatedRadio":
        """A concentrator answers as loudly as the loudest node."""
        if gateway.radio:
            return self.add_node("the gateway", gateway.at, gateway.radio)
        return self.add_radio(gateway.at, max(radio.radiated_dbm for radio in nodes), None, name="the gateway")

    def jam(self, on: bool) -> None:
        """No packet arrives that is on the air at any moment of a jam."""
        self._jammed = on
        for sent in self._on_air:
            sent.spoilt |= on

    def margin_db(self, node: "SimulatedRadio", gateway: "SimulatedRadio") -> float:
        """Above the sensitivity, in the weaker direction: a node sends no alert until it has heard its gateway."""
        assert node.modulation
        return min(self.rssi_dbm(node, gateway), self.rssi_dbm(gateway, node)) - node.modulation.sensitivity_dbm

    def carry(self, sender: "SimulatedRadio", request: Transmit, airtime_s: float, reply: Reply) -> None:
        now_s = self.clock.now_s
        new = _Transmission(sender, request, now_s, now_s + airtime_s, self._jammed)
        for other in self._on_air:
            if other.end_s > now_s:
                other.overlapping.append(new)
                new.overlapping.append(other)
        self._on_air.append(new)
        self.clock.after(airtime_s, self._land, new, reply)

    def cut(self, sender: "SimulatedRadio") -> None:
        for sent in self._on_air:
            if sent.sender is sender:
                sent.spoilt, sent.end_s = True, min(sent.end_s, self.clock.now_s)

    def _land(self, sent: _Transmission, reply: Reply) -> None:
        self._on_air.remove(sent)
        reply(Transmitted())
        packet = sent.request.packet
        if not sent.spoilt:
            for prefix in dict.fromkeys((b"", packet[:2])):
                for radio in self._by_prefix.get(prefix, ()):
                    if radio is not sent.sender and radio.listener and self._hears(radio, sent):
                        radio.listener(Received(packet, round(self._faded_dbm(sent, radio), 1)))
        sent.overlapping.clear()

    def _faded_dbm(self, sent: _Transmission, hearer: "SimulatedRadio") -> float:
        if hearer not in sent.rssi_dbm:
            sent.rssi_dbm[hearer] = self._propagation.faded_dbm(sent.sender, hearer)
        return sent.rssi_dbm[hearer]

    def _hears(self, radio: "SimulatedRadio", sent: _Transmission) -> bool:
        wanted = sent.request.modulation
        lock_s = sent.start_s + spare_preamble_s(wanted)
        if radio.on_since_s > lock_s or (radio.modulation and radio.modulation.tuning != wanted.tuning):
            return False
        if (rssi_dbm := self._faded_dbm(sent, radio)) < wanted.sensitivity_dbm:
            return False
        for other in sent.overlapping:
            theirs = other.request.modulation
            if other.end_s > lock_s and (
                other.sender is radio
                or (
                    share_a_channel(wanted, theirs)
                    and rssi_dbm - self._faded_dbm(other, radio) < needed_db(self._interference, wanted.sf, theirs.sf)
                )
            ):
                return False
        return True


def _sending_ma(module: Module, output_dbm: float) -> float:
    """A module follows its chip's curve, scaled to its own peak."""
    now_ma, top_ma = np.interp((output_dbm, module.levels_dbm[-1]), *_SENDING_MA[module.chip])
    return max(float(now_ma * (module.peak_ma or top_ma) / top_ma), module.listening_ma)


class SimulatedRadio:
    """It listens whenever it is on and not sending."""

    def __init__(
        self, air: Air, name: str, at: Point3, power_dbm: float, gain_db: float, modulation: Modulation | None
    ) -> None:
        self.name, self.at, self.power_dbm, self.gain_db, self.modulation = name, at, power_dbm, gain_db, modulation
        self._air = air
        self.listener: Reply | None = None
        self.airtime_s, self.packets = 0.0, 0
        self.on_since_s = air.clock.now_s  # infinite while it is off
        self._earlier_on_s = self._sending_until_s = 0.0

    def transmit(self, request: Transmit, reply: Reply) -> None:
        if self.on_since_s == math.inf:
            reply(Transmitted())
            return
        airtime_s = request.modulation.packet_s(len(request.packet))
        self.airtime_s, self.packets = self.airtime_s + airtime_s, self.packets + 1
        self._sending_until_s = self._air.clock.now_s + airtime_s
        self._air.carry(self, request, airtime_s, reply)

    def listen(self, reply: Reply) -> None:
        self.listener = reply

    def switch(self, on: bool) -> None:
        """Off, it is deaf and draws nothing, and a packet that it was sending is lost."""
        now_s = self._air.clock.now_s
        if on:
            self.on_since_s = min(self.on_since_s, now_s)
        elif self.on_since_s < math.inf:
            self._earlier_on_s += now_s - self.on_since_s
            self.airtime_s -= max(self._sending_until_s - now_s, 0)
            self.on_since_s, self._sending_until_s = math.inf, now_s
            self._air.cut(self)

    def energy_j(self, until_s: float) -> float:
        """From the start until a time that is not in the past."""
        module = MODULES[self.modulation.module if self.modulation else "sx126x"]
        on_s = self._earlier_on_s + max(until_s - self.on_since_s, 0)
        sending_s = self.airtime_s - max(self._sending_until_s - until_s, 0)
        sending_ma = _sending_ma(module, self.power_dbm - self.gain_db)
        return _VOLTS * (module.listening_ma * (on_s - sending_s) + sending_ma * sending_s) / 1000
