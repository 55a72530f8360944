import math
from dataclasses import replace
from datetime import UTC, datetime
from typing import get_args

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.actor import Boot, Write
from actors.link import bodies
from actors.link.bodies import Beat, Item
from actors.link.fields import pack
from actors.link.gateway import GatewayActor
from actors.link.ledger import records
from actors.link.lora import Band, Modulation
from actors.link.packet import ACK_BYTES, Codebook, Form, envelope, header, new_id
from actors.link.peer import Peer
from actors.messages import Alert, CalendarTime, Received, Trouble, TroubleKind, Vitals

KEY, LIFE, SESSION = bytes(range(16)), b"a life", b"a talk"
KINDS, ZONES = tuple(f"kind{n}" for n in range(254)), tuple(f"zone{n}" for n in range(250))
BOOK = Codebook("gate", 1000, KEY, (500, -20), KINDS, ZONES, Modulation(), Band(0, 1), 1800)
ALERT = Alert("kind0", 0, (500, -20), 1, 1, 1)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)


def test_a_report_is_laid_out_as_the_manual_says():
    start = bytes([0b001_10_011, 0b11101000])  # version 1, report, node 1000
    sealed = AESCCM(KEY, 8).encrypt(start + SESSION + b"\x00\x01\x02\x03", b"twelve bytes", LIFE + b"\x02\x03")
    assert BOOK.seal(Form.REPORT, LIFE, SESSION, 0x010203, b"twelve bytes") == start + b"\x02\x03" + sealed
    assert len(start + b"\x02\x03" + sealed) == 24


@pytest.mark.parametrize("form", Form)
def test_no_packet_opens_with_any_bit_changed_or_under_another_counter(form):
    def opened(packet, counter=7):
        return (heard := envelope(packet)) and BOOK.open(heard, LIFE, SESSION, counter)

    packet = BOOK.seal(form, LIFE, SESSION, 7, b"body")
    assert (opened(packet), opened(packet, 8)) == (b"body", None)
    for bit in range(8 * len(packet)):
        assert opened((int.from_bytes(packet) ^ 1 << bit).to_bytes(len(packet))) is None


@seeded
@given(st.sampled_from(Form), st.binary(max_size=40), st.booleans())
def test_noise_never_opens_even_under_a_true_header(form, noise, headed):
    heard = envelope(header(form, BOOK.number) * headed + noise)
    assert not heard or BOOK.open(heard, LIFE, SESSION, 1) is None


@seeded
@given(
    st.sampled_from(Form),
    st.sampled_from([1, 2047]) | st.integers(1, 2047),
    st.sampled_from([0, 2**16, 2**32 - 1]) | st.integers(0, 2**32 - 1),
    st.binary(max_size=4),
)
def test_a_packet_opens_whole_and_under_no_other_length_key_life_or_session(form, number, counter, body):
    book = replace(BOOK, number=number)
    packet = book.seal(form, LIFE, SESSION, counter, body)

    def opened(packet, book=book, life=LIFE, session=SESSION):
        return (heard := envelope(packet)) and book.open(heard, life, session, counter)

    assert (envelope(packet).form, envelope(packet).number, opened(packet)) == (form, number, body)
    cut = [packet[:size] for size in range(len(packet))] + [packet[1:], packet + b"\0"]
    assert {opened(each) for each in cut} == {None}
    assert opened(packet, replace(book, key=bytes(16))) is None
    assert opened(packet, life=SESSION) is opened(packet, session=LIFE) is None


@seeded
@given(st.binary(max_size=12) | st.binary(min_size=12, max_size=12))
@example(pack((2, 18, 30, 32), (2, 1, 0, 0x7FC00000)))  # a trouble whose figure is not a number
def test_no_body_under_the_right_key_stops_a_gateway_or_spoils_its_log(body):
    gateway, name = GatewayActor([BOOK], b""), new_id(b"", LIFE)
    gateway.handle(0, Boot({}))
    gateway.handle(0, CalendarTime(datetime(2025, 1, 1, tzinfo=UTC)))
    packets = [
        BOOK.seal(Form.HELLO, LIFE, LIFE, 1, body[:3]),
        BOOK.seal(Form.HELLO, LIFE, LIFE, 2, bodies.pack_hello(BOOK.fingerprint, True)),
        BOOK.seal(Form.REPORT, LIFE, name, 3, body),
        BOOK.seal(Form.REPORT, LIFE, name, 4, bodies.pack_items(BOOK, [Item(123456, ALERT)], 0)),
    ]
    effects = [effect for packet in packets for effect in gateway.handle(1, Received(packet, -90))]
    stored = {key: text for effect in effects if isinstance(effect, Write) for key, text in effect.changes.items()}
    assert records(stored)[-1][1].alert.kind == ALERT.kind


@seeded
@given(st.integers(0, 2**18 - 1), st.booleans(), st.integers(0, 5000), st.floats(-1, 2), st.floats(-100, 300))
def test_a_heartbeat_comes_back_to_the_percent_and_the_degree_or_saturates(floor, armed, waiting, battery, heat_c):
    got = bodies.unpack_report(BOOK, bodies.pack_beat(Beat(floor, armed, waiting, Vitals(heat_c, battery=battery))), 0)
    assert (got.floor, got.armed, got.waiting) == (floor, armed, min(waiting, 2047))
    assert abs(got.vitals.battery - min(max(battery, 0), 1)) <= 0.00501
    assert abs(got.vitals.temperature_c - min(max(heat_c, -60), 194)) <= 0.501


@seeded
@given(st.floats(1, 1.7e10), st.floats(0, 1e7))
def test_an_acknowledgement_keeps_the_time_to_a_tick_and_a_long_snooze_is_not_for_good(unix_s, quiet_s):
    got_s, got_quiet_s = bodies.unpack_ack(bodies.pack_ack(unix_s, quiet_s))
    assert abs(got_s - unix_s) <= 1 / 32
    assert abs(got_quiet_s - min(quiet_s, 2**18 - 2)) <= 0.5


@seeded
@given(
    st.sampled_from([0, 2**18 - 1]) | st.integers(0, 2**18 - 1),
    st.builds(
        Alert,
        st.sampled_from(KINDS),
        st.floats(-30 * 86400, 0),
        st.tuples(st.floats(-500, 1500), st.floats(-1020, 980)),
        st.integers(0, 63),
        st.floats(0, 1),
        st.floats(-1e5, 1e5),
        st.none() | st.sampled_from(ZONES),
    ),
)
def test_an_alert_comes_back_within_the_manual_s_tolerances(serial, alert):
    [item] = bodies.unpack_report(BOOK, body := bodies.pack_items(BOOK, [Item(serial, alert)], 0), 0)
    got = item.event
    assert len(body) == 12
    assert (item.serial, item.sure, got.kind, got.zone, got.count) == (
        serial,
        True,
        alert.kind,
        alert.zone,
        alert.count,
    )
    assert abs(got.time_s - alert.time_s) <= 0.05 + 0.0015 * -alert.time_s
    assert math.dist(got.at, alert.at) <= 0.04 + 0.0012 * math.dist(alert.at, BOOK.origin)
    assert abs(got.confidence - alert.confidence) <= 0.0201
    assert abs(got.measurement - alert.measurement) <= 0.01 + 0.003 * abs(alert.measurement)


@seeded
@given(st.floats(), st.integers())
def test_any_number_saturates_and_leaves_the_names_alone(value, count):
    alert = Alert("kind7", value, (value, value), count, value, value, "zone9")
    [item] = bodies.unpack_report(BOOK, bodies.pack_items(BOOK, [Item(5, alert)], 0), 0)
    assert (item.serial, item.event.kind, item.event.zone) == (5, "kind7", "zone9")


@seeded
@given(st.integers(1, 1000), st.sets(st.integers(1, 15), min_size=1))
def test_a_merged_packet_names_each_serial_and_never_dates_one_too_early(first, steps):
    items = [Item(first + step, replace(ALERT, time_s=10 * step)) for step in (0, *sorted(steps))]
    got = bodies.unpack_report(BOOK, body := bodies.pack_items(BOOK, items, 200), 200)
    assert len(body) == 12
    assert [item.serial for item in got] == [item.serial for item in items]
    for sent, item in zip(items, got, strict=True):
        assert -0.4 < item.event.time_s - sent.event.time_s < (0.4 if item.sure else math.inf)


@pytest.mark.parametrize("kind", get_args(TroubleKind))
def test_every_trouble_keeps_its_kind_and_its_figure(kind):
    items = [Item(3, Trouble(kind, 0, True, 123456))]
    assert bodies.unpack_report(BOOK, bodies.pack_items(BOOK, items, 0), 0) == items


def test_an_empty_battery_and_a_frost_are_not_unknown():
    beat = Beat(9, False, 1000, Vitals(temperature_c=-25, battery=0))
    assert bodies.unpack_report(BOOK, bodies.pack_beat(beat), 0) == beat


@pytest.mark.parametrize("answer", [(None, 0), (4e9 + 0.5, math.inf), (1.7e9, 86400)])
def test_an_acknowledgement_keeps_the_time_and_the_order(answer):
    assert bodies.unpack_ack(body := bodies.pack_ack(*answer)) == answer
    assert len(BOOK.seal(Form.ACK, LIFE, SESSION, 1, body)) == ACK_BYTES


@seeded
@given(st.sampled_from([1, 2**18 - 20]), st.lists(st.integers(0, 40)))
def test_each_serial_is_news_once_in_any_order_across_restarts_and_the_wrap(floor, steps):
    peer, seen = Peer(LIFE, SESSION, floor=floor), set()
    for step in steps:
        assert peer.take_serial((floor + step) % 2**18) == floor + step
        assert peer.is_news(floor + step) == (step not in seen)
        peer, seen = Peer.load(peer.dump()), seen | {step}
