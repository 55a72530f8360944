import statistics

import pytest

from actors.actor import Transmit
from actors.link.lora import Modulation
from twin.devices.radio import Air
from twin.runtime.clock import Clock
from twin.scenario.channel import Channel
from twin.scenario.gateway import Gateway
from twin.scenario.radio import Radio

SF9_S, SYMBOL_S = 0.185344, 0.004096  # 20 bytes, and one symbol


class Field:
    """Free space, with a concentrator at the origin."""

    def __init__(self, seed=0, **channel):
        self.clock, self.packets = Clock(), []
        self.air = Air(
            self.clock, Channel(**{"exponent": 2, "extra_loss_db": 0, "shadowing_db": 0} | channel), 868e6, seed
        )
        self.gateway = self.air.add_radio((0, 0, 0), 14, None)
        self.gateway.listen(self.packets.append)

    def send(self, label, distance_m, sf=9, at_s=0.0, **modulation):
        radio = self.air.add_radio((distance_m, 0, 0), 14, Modulation(sf, **modulation))
        self.clock.after(at_s, radio.transmit, Transmit(label.encode() * 20, radio.modulation), lambda _: None)
        return radio

    def heard(self):
        self.clock.run()
        return "".join(sorted(chr(received.packet[0]) for received in self.packets))


def heard(*senders, **channel):
    field = Field(**channel)
    for label, sender in zip("ab", senders, strict=False):
        field.send(label, *sender)
    return field.heard()


def test_free_space_loses_91_db_over_a_kilometre_at_868_mhz():
    field = Field()
    assert field.air.rssi_dbm(field.send("a", 1000), field.gateway) == pytest.approx(14 - 91.2, abs=0.05)


def test_a_higher_spreading_factor_reaches_farther():
    assert heard((400_000, 7), (400_000, 12)) == "b"


def test_of_two_packets_at_once_only_a_much_stronger_one_survives():
    assert (heard((100,), (150,)), heard((100,), (250,))) == ("", "a")
    assert heard((100,), (150,), interference="croce") == "a"


def test_another_spreading_factor_harms_only_from_much_closer():
    assert (heard((1000, 7), (170, 8)), heard((1000, 7), (150, 8))) == ("ab", "b")  # 15.4 and 16.5 dB


def test_a_packet_can_lose_three_symbols_of_its_preamble():
    assert heard((100,), (100, 9, SF9_S - 2.9 * SYMBOL_S)) == "b"
    assert heard((100,), (100, 9, SF9_S - 3.1 * SYMBOL_S)) == ""


@pytest.mark.parametrize(("apart_hz", "survivors"), [(200_000, "ab"), (50_000, "")])
def test_packets_collide_only_where_their_channels_overlap(apart_hz, survivors):
    field = Field()
    field.send("a", 100, frequency_hz=868e6)
    field.send("b", 100, frequency_hz=868e6 + apart_hz)
    assert field.heard() == survivors


def test_a_radio_that_is_sending_hears_nothing():
    field = Field()
    field.send("a", 100)
    field.clock.after(0.1, field.gateway.transmit, Transmit(b"x", Modulation(7, frequency_hz=869e6)), lambda _: None)
    assert field.heard() == ""


def test_a_gateway_of_one_module_hears_one_modulation():
    field = Field()
    field.gateway.switch(False)
    field.air.add_gateway(Gateway(at=(0, 0, 1), radio=Radio(sf=10)), []).listen(field.packets.append)
    field.send("a", 100, 9)
    field.send("b", 100, 10, 1)
    field.send("c", 100, 10, 2, frequency_hz=433_375_000)
    assert field.heard() == "b"


def test_a_jam_spoils_each_packet_that_it_touches():
    field = Field()
    for label, at_s in zip("abcd", (0, 0.9, 1.9, 2.5), strict=True):
        field.send(label, 100, 9, at_s)
    field.clock.after(1, field.air.jam, True)
    field.clock.after(2, field.air.jam, False)
    assert field.heard() == "ad"


def test_switching_off_loses_the_packet_in_flight_and_stops_the_drain():
    field = Field()
    radio = field.send("a", 100, 9, 10, module="sx127x")
    field.clock.after(10.1, radio.switch, False)
    field.send("b", 100, 9, 10.11)
    assert field.heard() == "b"
    assert radio.energy_j(1000) == pytest.approx(3.3 * (0.0097 * 10 + 0.044 * 0.1))


def test_a_radio_switched_on_in_the_middle_of_a_packet_misses_it():
    field = Field()
    field.gateway.switch(False)
    field.clock.after(0.1, field.gateway.switch, True)
    field.send("a", 100)
    field.send("b", 100, 9, 1)
    assert field.heard() == "b"


def test_shadowing_is_fixed_for_a_pair_and_no_other_radio_changes_it():
    def rssi_dbm(seed, others=0):
        field = Field(seed, shadowing_db=5)
        for _ in range(others):
            field.air.rssi_dbm(field.send("x", 5), field.gateway)
        radio = field.air.add_radio((1000, 0, 0), 14, None, name="gate")
        assert field.air.rssi_dbm(radio, field.gateway) == field.air.rssi_dbm(field.gateway, radio)
        return field.air.rssi_dbm(radio, field.gateway)

    assert rssi_dbm(1) == rssi_dbm(1, others=3)
    assert statistics.stdev(map(rssi_dbm, range(300))) == pytest.approx(5, abs=0.5)


def test_with_fading_half_the_packets_arrive_at_the_edge_of_range():
    field = Field(fading_db=3, extra_loss_db=14 - 91.2 + 129.5)
    radio = field.send("a", 1000)
    for second in range(1, 400):
        field.clock.after(second, radio.transmit, Transmit(b"a", Modulation()), lambda _: None)
    assert len(field.heard()) == pytest.approx(200, abs=30)
