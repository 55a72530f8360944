"""The experiments of LoRaSim (Bor, Roedig, Voigt and Alonso, 2016), on the twin's own air."""

from collections.abc import Sequence
from typing import Literal

from actors.actor import Message, Transmit
from actors.link.lora import Modulation
from twin.devices.radio import Air, SimulatedRadio
from twin.network.crowd import on_a_disc
from twin.runtime.clock import Clock
from twin.scenario.channel import Channel
from twin.streams import stream

# The coding rate and the channels of each experiment. All are at SF12 and 125 kHz.
_EXPERIMENTS: dict[int, tuple[int, Sequence[float]]] = {0: (8, [860e6]), 1: (8, [860e6, 864e6, 868e6]), 4: (5, [860e6])}
_RADIUS_M, _POWER_DBM, _BYTES, _MEAN_WAIT_S = 99.0, 14, 20, 1000.0
# Its path loss is 127.41 dB at 40 m, which is this much more than the slope and a metre of free space explain.
_CHANNEL = Channel(exponent=2.08, extra_loss_db=62.95, shadowing_db=0)


def delivery_rate(experiment: Literal[0, 1, 4], nodes: int, *, seed: int = 0, packets: int = 4000) -> float:
    """The share of packets received, when each node waits a random time after each, and nothing is acknowledged."""
    coding_rate, channels_hz = _EXPERIMENTS[experiment]
    clock, rng = Clock(), stream(seed, "lorasim")
    air = Air(clock, _CHANNEL, channels_hz[0])
    received: list[Message] = []
    sent: list[Message] = []
    air.add_radio((0, 0, 0), _POWER_DBM, None).listen(received.append)

    def wait(radio: SimulatedRadio, request: Transmit) -> None:
        def again(done: Message) -> None:
            sent.append(done)
            wait(radio, request)

        clock.after(rng.exponential(_MEAN_WAIT_S), radio.transmit, request, again)

    for at in on_a_disc(nodes, _RADIUS_M, rng):
        modulation = Modulation(12, coding_rate=coding_rate, frequency_hz=rng.choice(channels_hz))
        wait(air.add_radio((*at, 0), _POWER_DBM, modulation, prefixes=()), Transmit(bytes(_BYTES), modulation))
    clock.run(packets * _MEAN_WAIT_S / nodes)
    return len(received) / len(sent)
