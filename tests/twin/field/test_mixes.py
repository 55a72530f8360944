"""`run_live`, with one real device at a time. Each run is ended, as by Ctrl-C, once it has shown what is wanted."""

import json
import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from actors.errors import InputError
from actors.messages import Alert, CalendarTime, Delivered, Queued, Tracks
from benchmarks.chain import eventually
from hardware.emulation import Emulation
from hardware.radios.emulation import emulate_radio
from tui import run_display
from tui.cli import app
from twin.assembly.node import node_software
from twin.devices.head import SimulatedHead
from twin.devices.radio import Air
from twin.field.fitting import simulated, with_devices, with_gateway
from twin.field.folder import load_gateway
from twin.field.provision import provision
from twin.live import bench
from twin.live.trial import run_live
from twin.rig.gateway import GatewayRig
from twin.scenario.loading import changed
from twin.scenario.scenario import Scenario

FINDER = """
import numpy as np
class Finder:
    def detect(self, image):
        with open(__file__ + '.seen', 'a') as seen:
            print(image[40:50, 75:85].mean(), file=seen)
        return np.array([[73, 42, 80, 62, 0.97]], np.float32)
"""


@pytest.fixture
def site(tmp_path):
    """Its detector finds one person in any picture, in a zone that is armed at night, and notes the grey there.

    Its panorama goes from black to white, clockwise from the south.
    """
    (tmp_path / "finder.py").write_text(FINDER)
    cv2.imwrite(str(tmp_path / "1.png"), np.tile(np.arange(256, dtype=np.uint8)[:, None], (128, 1, 3)))
    node = {
        "name": "gate",
        "camera": {"width": 160, "height": 90, "fps": 10},
        "patrol": {"kind": "fixed"},
        "detector": {"kind": f"{tmp_path}/finder.py:Finder"},
        "appearance": {"model": "none"},
        "radio": {"region": "EU868", "sf": 7},
    }
    zone = {"name": "Yard", "polygon": [[-30, 1], [30, 1], [30, 60], [-30, 60]], "armed": "22:00-06:00"}
    place, scene = {"latitude_deg": 45, "longitude_deg": 0}, {"panorama": tmp_path / "1.png"}
    return Scenario(duration=60, start_time="02:00", location=place, site=scene, zones=[zone], nodes=[node])


def ending_at(condition):
    def observe(now_s, node, message):
        if condition(message):
            raise KeyboardInterrupt

    return observe


def test_a_real_camera_alone_is_fixed_and_its_alerts_are_listed_but_not_scored(site, tmp_path, capsys):
    site = changed(site, {"nodes.gate.patrol.kind": "sweep"})
    site = with_devices(site, None, {"camera": f"{tmp_path.as_uri()}?loop"})
    until = ending_at(lambda message: isinstance(message, Delivered))
    result = run_live(site, observers=[until], out=tmp_path / "out")
    assert [(alert.kind, alert.zone) for alert in result.alerts] == [("zone_entry", "Yard")]
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert [summary[key] for key in ("events", "false_alerts", "energy_wh", "render_s")] == [None] * 4
    assert result.scenario.nodes[0].patrol.kind == "fixed" and "With no head" in result.notes[0]
    run_display.show_live(replace(result, waiting=[Alert("running", 1, (0, 0), 1, 1, 0)]), None)
    shown = capsys.readouterr().out
    assert "1 alert from a real camera, not scored" in shown and "false" not in shown and "not acknowledged" in shown


def test_the_scene_is_drawn_by_a_real_heads_pose_and_an_error_stops_the_head(site, tmp_path, running):
    def observe(now_s, node, message):
        if isinstance(message, Tracks):
            pans_deg.append(message.frame.view.pose.pan_deg)
            if head.pose_at(running.wall_s() + 5) != head.pose_at(running.wall_s() + 6):
                raise ZeroDivisionError

    site, pans_deg = changed(site, {"nodes.gate.patrol": {"kind": "sweep"}}), []
    head = SimulatedHead(running, site.nodes[0].head, site.nodes[0].patrol.pose)
    with ExitStack() as stack:
        (emulation := Emulation(running, site, site.nodes[0], stack)).add_head("visca+tcp", head)
        # The head's zero is at 110°, which a simulated head would take seconds to reach.
        url = f"{emulation.urls['head']}?zero_deg=110"
        with pytest.raises(ZeroDivisionError):
            run_live(with_devices(site, None, {"head": url}), observers=[observe], out=tmp_path / "out")
        eventually(lambda: head.pose_at(running.wall_s() + 1) == head.pose_at(running.wall_s() + 9))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["recording.mcap"]
    assert pans_deg[0] == pytest.approx(110, abs=5)
    assert np.loadtxt(tmp_path / "finder.py.seen", ndmin=1)[0] == pytest.approx(256 * (180 + 110) / 360, abs=10)


def test_a_real_radio_takes_an_acknowledgement_for_delivery_and_never_repeats_a_counter(site, tmp_path, running):
    site = with_gateway(with_devices(site, None, {"radio": "rn2483:///dev/a"}), "rn2483:///dev/b", None, None)
    provision(site, tmp_path / "deploy")
    folder, air, delivered = load_gateway(tmp_path / "deploy/gateway"), Air(running, site.channel, 868e6), []
    # At this gateway it is noon, when the zone would not be armed.
    at_noon = changed(folder.scenario, {"start_time": "12:00"})
    gateway = GatewayRig(at_noon, folder.keys, air, [lambda _s, _n, message: delivered.append(message)])
    running.soon(gateway.boot)
    sessions, heard, packets = [], [], []
    with closing(emulate_radio(running, air.add_node("gate", (0, 0, 5), site.nodes[0].radio))) as module:
        site = with_devices(site, None, {"radio": module.url, "board": "host"})
        for keys in ("deploy", "deploy", "copy"):
            if keys == "copy":
                shutil.copytree(tmp_path / "deploy", tmp_path / keys)
            until = ending_at(lambda message: isinstance(message, Delivered))
            result = run_live(site, keys=tmp_path / keys, observers=[lambda _s, _n, m: heard.append(m), until])
            assert [alert.kind for alert in result.alerts] == ["zone_entry"] and result.false_alerts == 1
            packets.append(result.packets)
            with closing(sqlite3.connect(tmp_path / keys / "nodes/gate/state/store.db")) as store:
                sessions += [
                    json.loads(text) for (text,) in store.execute("SELECT value FROM store WHERE key = 'session'")
                ]
    assert [message.serial for message in delivered if isinstance(message, Delivered)] == [1, 2, 3]
    assert {message.moment.hour for message in heard if isinstance(message, CalendarTime)} == {2}
    assert sessions[0][0] == sessions[1][0] != sessions[2][0]  # a copy lives a new life
    assert sessions[1][-1] >= sessions[0][-1] + packets[1] > sessions[0][-1]


def test_a_real_radio_without_keys_calls_under_a_new_key_each_time_and_says_that_nobody_can_answer(site, running):
    site, heard = with_devices(site, None, {"radio": "rylr://", "board": "host"}), set()
    radio = Air(running, site.channel, 868e6).add_node("gate", (0, 0, 5), site.nodes[0].radio)
    until = ending_at(lambda message: heard.add(type(message)) or (Queued in heard and radio.packets))
    with closing(emulate_radio(running, radio)) as module, patch.object(bench, "node_software", wraps=node_software):
        result = run_live(with_devices(site, None, {"radio": module.url}), observers=[until])
        run_live(with_devices(site, None, {"radio": module.url}), duration=0.1)
        keys = {call.args[2] for call in bench.node_software.call_args_list}
    assert ([alert.kind for alert in result.waiting], result.alerts, len(keys)) == (["zone_entry"], [], 2)
    [note] = result.notes
    assert "--keys" in note


def test_a_real_radio_needs_the_settings_that_the_gateway_has(site, tmp_path):
    real = with_devices(site, None, {"radio": f"rylr://{tmp_path}/absent"})
    provision(site, tmp_path / "deploy")
    with pytest.raises(InputError, match="provision again with the same --radio"):
        run_live(real, keys=tmp_path / "deploy")


def test_the_twin_of_a_site_with_real_devices_opens_none_but_counts_their_airtime(site):
    flags = {"camera": "rtsp://127.0.0.1:1", "radio": "rylr:///absent", "board": "pi5"}
    [plain], [node] = site.nodes, simulated(with_devices(site, None, flags)).nodes
    assert (node.devices.real, node.board, node.radio.module) == ({}, "pi5", "rylr998")
    assert node.radio.modulation.packet_s(24) > plain.radio.modulation.packet_s(24)


def test_flags_need_a_node_on_a_site_of_several():
    with pytest.raises(InputError, match="give --node with one of node1, node2"):
        with_devices(Scenario(nodes=[{}, {}]), None, {"board": "host"})


def test_run_opens_the_devices_of_the_site_file_unless_told_to_simulate_them(site, tmp_path):
    (path := tmp_path / "site.toml").write_text(
        'duration = 0.5\nsite.panorama = "1.png"\n[[nodes]]\ndevices = { camera = "1.png", board = "host" }\n'
        'detector.kind = "finder.py:Finder"\nappearance.model = "none"\ncamera = { width = 160, height = 90 }'
    )

    def summary(*flags):
        return json.loads(CliRunner().invoke(app, ["run", str(path), "--json", *flags], catch_exceptions=False).stdout)

    assert summary("--camera", "simulated", "--head", "none")["devices"] == {"head": "none", "board": "host"}
    assert "digest" in summary("--simulated")


def test_a_run_whose_camera_never_gives_a_frame_fails(monkeypatch):
    absent = SimpleNamespace(name="usb://0", cure="plug it in", ended=False, read=lambda: None, close=lambda: None)
    monkeypatch.setattr("twin.watching.cameras.open_stream", lambda *_: absent)
    ran = CliRunner().invoke(app, ["run", "--camera", "usb://0", "--duration", "0.1"], catch_exceptions=False)
    assert ran.exit_code == 1 and "0 frames" in ran.stdout
