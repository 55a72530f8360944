"""Properties of every parser of a device's words. The wire formats here are written from the devices' manuals."""

import base64
import struct
from itertools import pairwise
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from actors.link.news import Order
from actors.messages import Vitals
from benchmarks import fuzz
from hardware.address import parse
from hardware.heads.gearing import Motor
from hardware.heads.pelco import codec as pelco
from hardware.radios.ebyte.frames import frame

seeded = settings(
    max_examples=20,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink],
)


def visca_position(pan, tilt):
    digits = f"{pan & 0xFFFF:04x}{tilt & 0xFFFF:04x}"
    return bytes.fromhex(f"9050{''.join(f'0{digit}' for digit in digits)}ff"), [(0, pan / 14.4), (1, tilt / 14.4)]


def pelco_pan(hundredths):
    body = bytes([1, 0, 0x59, *hundredths.to_bytes(2)])
    degrees = pytest.approx(hundredths / 100 - 360 * (hundredths >= 18000))
    return bytes([0xFF, *body, sum(body) % 256]), [(0, degrees)]


def rylr_packet(packet, dbm):
    text = base64.b64encode(packet).rstrip(b"=")
    return b"+RCV=0,%d,%s,%d,-3\r\n" % (len(text), text, dbm), [(packet, dbm)]


def packets(most):
    return st.binary(min_size=1, max_size=most) | st.binary(min_size=most, max_size=most)


SHORT, DBM = st.integers(-(2**15), 2**15 - 1), st.integers(-140, -1)
SAID = {  # bytes from the device, with what they mean
    "visca": st.builds(visca_position, SHORT, SHORT),
    "visca+tcp": st.builds(visca_position, SHORT, SHORT),
    "pelco": st.builds(pelco_pan, st.integers(0, 35999)),
    "rylr": st.builds(rylr_packet, packets(180), DBM),
    "rn2483": packets(255).map(lambda packet: (b"radio_rx  %s\r\n" % packet.hex().upper().encode(), [(packet, None)])),
    "e32": packets(55).map(lambda packet: (frame(packet), [(packet, None)])),
    "e22": st.builds(lambda packet, dbm: (frame(packet) + bytes([256 + dbm]), [(packet, dbm)]), packets(237), DBM),
}


@pytest.mark.parametrize("kind", SAID)
@seeded
@given(data=st.data())
def test_what_a_device_says_is_heard_in_order_through_garbage_and_stumps_however_it_is_split(kind, data):
    stump = st.builds(lambda said, size: said[0][: size % (len(said[0]) - 1)], SAID[kind], st.integers(0, 600))
    flood = st.builds(bytes.__mul__, st.binary(min_size=1, max_size=3), st.just(300))
    parts = data.draw(st.lists(st.tuples(st.binary() | stump | flood, SAID[kind]), min_size=1, max_size=3))
    stream = b"".join(garbage + said for garbage, (said, _) in parts)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=8)))
    heard = fuzz.hear(kind, [stream[start:end] for start, end in pairwise([0, *cuts, len(stream)])])
    assert heard == fuzz.hear(kind, [stream])
    in_order = iter(heard)
    assert all(meaning in in_order for _, (_, meanings) in parts for meaning in meanings)


@seeded
@given(st.lists(st.tuples(st.binary(), SAID["visca"], st.integers(0, 2**32 - 1)), max_size=3))
def test_sony_s_datagrams_are_heard_between_stray_and_shortened_ones(parts):
    datagrams = []
    for stray, (said, _), sequence in parts:
        whole = struct.pack(">HHI", 0x0111, len(said), sequence) + said
        datagrams += [stray, whole[:-1], whole]
    assert fuzz.hear("visca+sony", datagrams) == [meaning for _, (_, meanings), _ in parts for meaning in meanings]


@seeded
@given(st.tuples(st.integers(-63, 63), st.integers(-63, 63), st.integers(-1, 1)), st.integers(0, 254))
def test_a_pelco_drive_comes_back_as_it_was_sent(codes, address):
    assert codes in map(pelco.read_drive, pelco.Splitter(address).feed(pelco.drive(codes).encode(address)))


def soap(body):
    return (
        '<e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope" xmlns:t="http://www.onvif.org/ver10/schema" '
        f'xmlns:p="http://www.onvif.org/ver20/ptz/wsdl" xmlns:ter="urn:errors"><e:Body>{body}</e:Body></e:Envelope>'
    ).encode()


def status(pan, tilt, zoom):
    position = f'<t:Position><t:PanTilt x="{pan}" y="{tilt}"/><t:Zoom x="{zoom}"/></t:Position>'
    return soap(f"<p:GetStatusResponse><p:PTZStatus>{position}</p:PTZStatus></p:GetStatusResponse>")


def fault(code):
    subcode = f"<e:Subcode><e:Value>ter:{code}</e:Value></e:Subcode>"
    return soap(f"<e:Fault><e:Code><e:Value>e:Sender</e:Value>{subcode}</e:Code></e:Fault>")


@seeded
@given(st.tuples(*[st.floats(-1, 1) | st.sampled_from(["NaN", "INF", "-INF", "", "1,5"])] * 3), st.data())
def test_an_onvif_status_gives_just_its_finite_numbers_and_a_garbled_one_does_no_harm(values, data):
    reply = status(*values)
    assert fuzz.onvif(reply) == {motor: values[motor] for motor in Motor if isinstance(values[motor], float)}
    for whole in (reply, fault("NoProfile")):
        at = data.draw(st.integers(0, len(whole)))
        fuzz.onvif(whole[:at] + data.draw(st.binary(max_size=4)) + whole[at + data.draw(st.integers(0, 40)) :])


@seeded
@given(st.integers(1, 4 * 10**9), st.integers(0, 0xFFFFF), st.integers(-(10**6), 10**6), st.binary())
def test_gauges_give_what_the_board_says_and_nothing_impossible(clock_hz, bits, millidegrees, noise):
    assert fuzz.board(b"frequency(48)=%d\n" % clock_hz) == Vitals(clock_mhz=clock_hz / 1e6)
    assert fuzz.board(b"throttled=0x%x\n" % bits) == Vitals(throttled=bool(bits & 0b1110), under_voltage=bool(bits & 1))
    possible = -60_000 <= millidegrees <= 150_000
    assert fuzz.board(b"%d\n" % millidegrees).temperature_c == (millidegrees / 1000 if possible else None)
    fuzz.board(noise)


@seeded
@given(st.text(min_size=1), st.text(), st.sampled_from(["cam.local", "10.0.0.9", "[fe80::1]"]), st.integers(1, 65535))
def test_any_login_survives_an_address_and_stays_out_of_its_name(user, password, host, port):
    address = parse(f"onvif://{quote(user, safe='')}:{quote(password, safe='')}@{host}:{port}/?poll=1")
    assert (address.user, address.password, address.host, address.port) == (user, password, host.strip("[]"), port)
    assert (address.name, address.query) == (f"onvif://{host}:{port}", "poll=1")


WORDS = ["/", "?", "#", "@", ":", "&", "=", ",", "%", "[", "]", "%0A", "-1", "1e999", "nan", "0", "baud", "zoom_curve"]


@settings(seeded, max_examples=40)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8))
def test_a_mistyped_address_is_taken_or_refused_in_one_line_without_its_password(words):
    fuzz.address("".join(words).encode())


@seeded
@given(st.integers(0, 99), st.integers(1, 59), st.sampled_from([str, str.upper, " {}\r\n".format]), st.binary())
def test_commands_over_mqtt_are_read_as_typed_and_noise_is_none(hours, minutes, typed, noise):
    snooze = Order("snooze", ("gate",), 3600 * hours + 60 * minutes)
    assert fuzz.command(typed(f"snooze {hours}h{minutes}min").encode()) == snooze
    assert fuzz.command(typed("disarm").encode()) == Order("disarm", ("gate",))
    assert fuzz.command(b"x" + noise) is None
    fuzz.command(b"snooze " + noise)


@pytest.mark.parametrize(
    ("target", "found"),
    [
        ("address", b"/p\xff?tprocl=5&"),
        ("address", b"x%0Ay%1B=1"),
        ("onvif", fault("NoProfile" * 20)),
        ("command", b"a-rm"),
        ("board", b"frequency(48)=" + b"9" * 400),
        ("packet", b""),
    ],
    ids=["bytes in a path", "escapes in a key", "endless fault code", "loose verb", "endless clock", "empty body"],
)
def test_what_once_broke_a_parser_s_promise_no_longer_does(target, found):
    fuzz.TARGETS[target](found)
