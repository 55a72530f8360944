import logging
import os
import socket
import subprocess
import sys
import weakref
from contextlib import ExitStack
from datetime import UTC

import cv2
import numpy as np
import pytest

from actors.actor import Sleep
from actors.errors import InputError
from benchmarks.chain import Process, eventually
from hardware.emulation import Emulation
from twin.devices.head import SimulatedHead
from twin.field import system
from twin.field.folder import load_gateway, load_node
from twin.field.gateway import run_gateway
from twin.field.node import run_node
from twin.field.provision import provision
from twin.field.switch import CommandSwitch
from twin.runtime.clock import WallClock
from twin.runtime.host import HostBoard
from twin.runtime.station import Software
from twin.scenario.scenario import Scenario


@pytest.fixture
def deployed(tmp_path):
    (tmp_path / "film").mkdir()
    cv2.imwrite(str(tmp_path / "film/1.png"), np.random.default_rng(0).integers(0, 255, (36, 64, 3), np.uint8))
    real = {"camera": f"{(tmp_path / 'film').as_uri()}?loop", "head": "none", "radio": f"rylr://{tmp_path}/absent"}

    def deploy(devices=(), **keys):
        node = {"name": "gate", "camera": {"fps": 2}, "patrol": {"kind": "fixed"}, "devices": real | dict(devices)}
        provision(Scenario(nodes=[node | keys], location={"latitude_deg": 45, "longitude_deg": 0}), tmp_path / "deploy")
        return tmp_path / "deploy/nodes/gate"

    return deploy


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"devices": {"radio": "simulated"}}, "its radio is simulated: set devices.radio"),
        ({"patrol": {"kind": "sweep"}}, 'set patrol.kind = "fixed"'),
        ({"power": {"awake": "dusk-dawn"}}, "set devices.sleep"),
        ({"power": {"motion_sensors": [{}]}}, "motion sensors have no driver"),
        ({"devices": {"head": "sony://admin:s3cret@127.0.0.1"}}, "^sony://127.0.0.1 is no kind of head"),
    ],
)
def test_a_node_refuses_what_only_the_twin_can_do(deployed, keys, cure):
    with pytest.raises(InputError, match=cure):
        run_node(load_node(deployed(**keys)), None)


def test_a_gateway_without_a_radio_is_refused(deployed):
    with pytest.raises(InputError, match="give --radio"):
        run_gateway(load_gateway(deployed().parent.parent / "gateway"))


def test_a_gateway_keeps_its_memory_tidy(tmp_path, monkeypatch):
    tidied, radio = [], {"radio": f"rylr://{tmp_path}/absent"}
    monkeypatch.setattr("twin.field.gateway.keep_tidy", tidied.append)
    monkeypatch.setattr("twin.field.gateway.feed_watchdog", lambda clock: clock.soon(clock.stop))
    provision(Scenario(nodes=[{"devices": radio}], gateway={"devices": radio}), tmp_path / "deploy")
    run_gateway(load_gateway(tmp_path / "deploy/gateway"), None)
    assert [type(clock) for clock in tidied] == [WallClock]


def test_a_node_under_systemd_says_it_is_ready_loads_no_world_and_stops_the_head_at_sigterm(
    deployed, tmp_path, running
):
    with ExitStack() as stack, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        site = Scenario(nodes=[{"patrol": {"kind": "sweep"}}])
        head = SimulatedHead(running, site.nodes[0].head, site.nodes[0].patrol.pose)
        (emulation := Emulation(running, site, site.nodes[0], stack)).add_head("visca+udp", head)
        folder = deployed({"head": emulation.urls["head"]}, patrol={"kind": "sweep"})
        systemd.bind(f"\0ptz-twin-test-{os.getpid()}")
        systemd.settimeout(120)
        script = "import sys, tui.cli\ntry: tui.cli.main()\nfinally: print('loaded', *sys.modules)"
        given = {"NOTIFY_SOCKET": f"@ptz-twin-test-{os.getpid()}", "WATCHDOG_USEC": "800000", "JOURNAL_STREAM": "1:2"}
        node = Process(stack, [sys.executable, "-c", script, "node", folder], env=os.environ | given)
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        node.says("^<6>Watching, at 64 x 36 pixels$")
        node.says("^<4>Radio: .*absent")
        with pytest.raises(InputError, match="in use by another ptz-twin"):
            run_node(load_node(folder), None)
        eventually(lambda: head.pose_at(running.wall_s() + 5).pan_deg != head.pose_at(running.wall_s() + 6).pan_deg)
        assert node.stop() == 0
        eventually(lambda: head.pose_at(running.wall_s() + 1) == head.pose_at(running.wall_s() + 9))
    loaded = set(node.says("^loaded .*")[0].split())
    assert "onnxruntime" in loaded and not loaded & {"twin.world", "trimesh", "numba", "matplotlib", "textual"}


class Sleeper:
    subscribes = ()

    def handle(self, now_s, message):
        return [Sleep(0.6, False)]


def test_a_sleeping_node_runs_its_command_with_the_store_closed_and_frees_its_earlier_boots(
    deployed, tmp_path, monkeypatch
):
    sleepers, tidied = [], []

    def software(*_):
        assert not any(earlier() for earlier in sleepers[:-1])  # the last may be held by a thread that is ending
        if len(sleepers) == 3:
            raise KeyboardInterrupt
        sleepers.append(weakref.ref(sleeper := Sleeper()))
        return Software({"sleep": sleeper})

    monkeypatch.setattr("twin.field.node.node_software", software)
    monkeypatch.setattr("twin.field.node.keep_tidy", lambda clock: tidied.append(len(sleepers)))
    lock = tmp_path / "deploy/nodes/gate/state/store.db-reserve"
    words = ["flock", "-n", str(lock), "sh", "-c", f'echo "$0" >> {tmp_path}/slept', "for {seconds} s"]
    with pytest.raises(KeyboardInterrupt):
        run_node(load_node(deployed({"sleep": words}, power={"awake": "dusk-dawn"})), None)
    eventually(lambda: (tmp_path / "slept").exists() and (tmp_path / "slept").read_text().startswith("for 1 s\n"))
    assert tidied == [1, 2, 3]


@pytest.mark.parametrize("program", ["false", "/no/such/program"])
def test_a_node_whose_sleep_command_fails_says_so_and_stays_awake(program, caplog):
    switch = CommandSwitch([program, "{seconds}"])
    switch.clock = WallClock()
    switch.sleep(Sleep(3600, False))
    switch.switch_off()
    assert "the node stays awake" in caplog.text
    switch.clock = clock = WallClock()
    switch.sleep(Sleep(3600, False))
    clock.run(0.01)
    assert clock.now_s == 0.01


@pytest.mark.parametrize(("synchronised", "trusted", "told"), [(False, False, 0), (True, False, 1), (False, True, 1)])
def test_the_systems_time_is_taken_only_if_it_is_sure(synchronised, trusted, told, monkeypatch, caplog):
    monkeypatch.setattr(system, "is_synchronised", lambda: synchronised)
    clock, heard = WallClock(), []
    system.keep_time(clock, heard.append, UTC, "unsure", trusted=trusted)
    clock.run(0.01)
    assert len(heard) == told and caplog.record_tuples == [("ptz-twin", logging.WARNING, "unsure")] * (not told)


def test_the_watchdog_goes_hungry_while_a_job_hangs(monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "40000")
    clock, fed = WallClock(), []
    monkeypatch.setattr(system, "notify", lambda state: fed.append(clock.now_s))
    board = HostBoard(clock)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as endless:
        board.run(endless.wait, print)
        system.feed_watchdog(clock, lambda: board.longest_job_s < 0.035)
        clock.run(0.1)
    board.close()
    assert max(fed) == pytest.approx(0.03)
