"""What is particular to one protocol, and bad addresses."""

import logging
import queue
import socket
import time
import traceback
from contextlib import closing
from dataclasses import astuple

import pytest

from actors.actor import Move, Turn
from actors.errors import InputError
from actors.geometry import Pose
from hardware.address import parse
from hardware.heads.gearing import Gearing
from hardware.heads.visca.driver import ViscaHead, _ViscaWire
from hardware.heads.visca.unit import ViscaUnit
from twin.plugins import registered
from twin.scenario.head import Head

x = bytes.fromhex


@pytest.mark.parametrize("case", ["token", "digest", "clock off", "no go-to", "wrong token", "wrong digest"])
def test_an_onvif_login_works_or_says_why_not_and_its_password_shows_nowhere(case, rig, abreast, caplog):
    def script(case):
        query = "timeout=30&go_to=false" if case == "no go-to" else "timeout=30"
        with rig(f"onvif://admin:hun%2Fter2@127.0.0.1?{query}", connect=False) as r:
            r.emulator.digest, r.emulator.clock_error_s = "digest" in case, 3600 * (case == "clock off")
            url = r.emulator.url.replace("&go_to=false", "")
            r.connect(url.replace("admin@", "admin:hun%2Fter3@" if "wrong" in case else "admin:hun%2Fter2@"))
            if "wrong" in case:
                r.until(lambda: r.told)
                assert "refuses the login" in r.told[0].detail
            elif case == "no go-to":
                assert r.arrive(Move(Pose(10, 0), 10)).pan_deg > 8
            else:
                assert astuple(r.arrive(Move(Pose(20, -10)))) == pytest.approx((20, -10, 1), abs=0.15)
            assert not any(word in repr((r.told, vars(r.head), r.emulator.url)) for word in ("ter2", "ter3"))

    with rig("onvif") as r:  # or each case would read the WSDL files
        r.until(lambda: r.head.state)
    caplog.set_level(logging.DEBUG)
    abreast(script, case)
    assert "Fter" not in caplog.text and "hun/ter" not in caplog.text


def test_sony_s_dialect_resets_its_count_repeats_a_lost_packet_unchanged_and_redoes_a_move_after_a_power_cut():
    with socket.socket(type=socket.SOCK_DGRAM) as camera:
        camera.bind(("127.0.0.1", 0))
        camera.settimeout(30)
        url = f"visca+sony://127.0.0.1:{camera.getsockname()[1]}?reply_port=0&timeout=30&preset=evi-d70"

        def hears(start):
            """Acknowledges every other packet on the way."""
            while True:
                datagram, driver = camera.recvfrom(99)
                assert datagram[:2] == {0x01: x("01 00"), 0x09: x("01 10")}.get(
                    datagram[9] if datagram[9:] else 0, x("02 00")
                )
                if datagram[8:].startswith(x(start)):
                    return datagram, driver
                camera.sendto(x("01 11 00 03") + datagram[4:8] + x("90 50 FF"), driver)

        with closing(ViscaHead(url, Head(), time.monotonic, print)) as head:
            head.command(Move(Pose(170, -30)), print)
            assert hears("01")[0] == x("02 00 00 01 00 00 00 00 01")
            first, driver = hears("81 01 06 02")
            assert first[12:] == x("18 14 00 08 0D 0B 0F 0E 07 00 FF")
            assert hears("81 01 06 02")[0] == first
            camera.sendto(x("01 11 00 03 00 00 00 00 90 38 FF"), driver)
            hears("01")
            assert hears("81 01 06 02")[0][8:] == first[8:]


def test_a_visca_head_that_ignores_every_question_is_lost_only_when_it_ignores_a_command(rig, monkeypatch):
    monkeypatch.setattr("hardware.heads.driver._FIRST_REPORT_S", 0.1)
    with rig("visca+udp?timeout=1", connect=False) as r:
        obey, questions = r.emulator._obey, []
        monkeypatch.setattr(
            r.emulator, "_obey", lambda body, say: questions.append(body) if body[0] == 9 else obey(body, say)
        )
        r.connect(r.emulator.url)
        r.until(lambda: len(questions) > 12)  # twice the timeout
        assert r.told == []
        r.emulator.quirks.silent = True
        r.command(Turn(30))
        r.until(lambda: r.states() == [False] and r.at_rest())


def test_a_pelco_head_that_only_listens_is_driven_blind_once_its_port_is_there(rig):
    with rig("pelco?timeout=0.3", connect=False) as r:
        r.emulator.quirks.silent = True
        r.emulator.unplug()
        r.connect(r.emulator.url)
        r.command(Move(Pose(20, 0)))
        assert "is not there" in r.until(lambda: r.told)[0].detail
        r.emulator.plug()
        r.until(lambda: r.true_pose().pan_deg == 20)


def test_a_turn_goes_on_past_the_time_at_which_a_pelco_dome_stops_by_itself(rig):
    with rig("pelco?timeout=30") as r:
        r.emulator.runaway_s = 1.2
        r.command(Turn(60))
        r.until(lambda: r.true_pose().pan_deg > 80)


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("visca://dev/ttyUSB0", "three slashes"),
        ("visca+udp:///dev/ttyUSB0", "lacks the head's host"),
        ("visca:///nowhere?baudrate=9600", "did you mean `baud`"),
        ("visca:///nowhere?baud=1&baud=2", "given twice"),
        ("visca:///nowhere?address=8", "address: should be less than or equal to 7"),
        ("visca:///nowhere?preset=d70", "use evi-d100 or evi-d70"),
        ("visca:///nowhere?units_per_deg=200", "would overflow"),
        ("pelco:///nowhere?pan_range_deg=90,-90", "each above the one before"),
        ("pelco:///nowhere?zoom_curve=2,4", "start it at 1"),
        ("pelco:///nowhere?zero_deg=nan", "zero_deg"),
        ("onvif://admin:hunter2@127.0.0.1:port", "cannot be read"),
        ("onvif://admin:hunter2/x@127.0.0.1", "%2F"),
        ("onvif://admin:12?hunter2@127.0.0.1", "%3F"),
        ("onvif://admin:hunter2@127.0.0.1?password=hunter2", "password: unknown key"),
        ("onvif://admin:{file:/nowhere}@127.0.0.1", "/nowhere"),
    ],
)
def test_a_bad_address_is_refused_in_words_that_hold_no_password(url, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        registered("heads")[url.partition(":")[0]].load()(url, Head(), time.monotonic, queue.SimpleQueue().put)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_a_password_of_any_characters_may_come_from_the_environment_or_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("GATE_PASSWORD", password := "p@ss/wö#rd?%41 ")
    (tmp_path / "secret").write_text(password + "\r\n", "utf-8-sig")
    for reference in ("{env:GATE_PASSWORD}", f"{{file:{tmp_path / 'secret'}}}"):
        address = parse(f"onvif://admin:{reference}@127.0.0.1:2020")
        assert (address.password, address.name) == (password, "onvif://127.0.0.1:2020")
        assert "ss" not in repr(address).removeprefix("Address")


def test_a_move_that_comes_straight_after_the_greeting_does_not_take_its_place():
    with socket.socket(type=socket.SOCK_DGRAM) as camera:
        camera.bind(("127.0.0.1", 0))
        camera.settimeout(30)
        address, unit = parse(f"visca+sony://127.0.0.1:{camera.getsockname()[1]}"), ViscaUnit(reply_port=0)
        with closing(_ViscaWire(address, unit, Gearing(unit, Head()), print)) as wire:
            with wire._lock:  # so that the line's thread cannot begin the one before the other is given
                wire.greet()
                wire.go((10, 0, 0))
            assert camera.recv(99) == x("02 00 00 01 00 00 00 00 01")
