import base64
import json
from types import SimpleNamespace

import pytest
from mcap.stream_reader import StreamReader

from actors.actor import Transmit
from actors.messages import Alert, Delivered, Received, Transmitted
from twin import Node, Scenario
from twin.recording.commands import Steered
from twin.recording.reader import open_recording
from twin.recording.recorder import Recorder
from twin.recording.replay import replay
from twin.runtime.clock import Clock
from twin.runtime.station import Devices, Software, Station

KEY = bytes.fromhex("8f1c5be2a7d94036b1e8c2f7590da463")
SITE = Scenario(
    nodes=[
        Node(
            patrol={"kind": "fixed"},
            devices={
                "camera": "rtsp://admin:hunter2@127.0.0.1/live?token=cam-t0ken",
                "sleep": ["sh0utdown", "{seconds}"],
            },
        )
    ],
    gateway={"devices": {"mqtt": "mqtt://me:br0kerword@127.0.0.1", "notify": ["tgram://123:appr1se/9"]}},
)


def _unpacked(folder):
    return b"".join(repr(record).encode() for path in folder.rglob("*.mcap") for record in _records(path))


def _records(path):
    with path.open("rb") as file:
        return list(StreamReader(file).records)


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """Both ends with a real key, over an air that loses the third packet."""
    folder, clock, ears, sent = tmp_path_factory.mktemp("link"), Clock(), {}, []

    def radio(end, other):
        def transmit(request, reply):
            sent.append(request)
            clock.after(0.2, reply, Transmitted())
            if len(sent) != 3:
                clock.after(0.2, ears[other], Received(request.packet, -90.0))

        return SimpleNamespace(transmit=transmit, listen=lambda reply: ears.update({end: reply}))

    stations, recorders = {}, {}
    for end, other in (("node", "gateway"), ("gateway", "node")):
        recorders[end] = recorder = Recorder(folder / end, SITE, end, node="node" if end == "node" else None)
        stations[end] = station = Station(end, clock, Devices(radio=radio(end, other)), observers := [])
        recorder.attach([station], observers)
    stations["node"].boot(Software({"uplink": recorders["node"].uplink(SITE.nodes[0], KEY)}))
    stations["gateway"].boot(recorders["gateway"].gateway_software([KEY]))
    clock.after(40, stations["node"].publish, Alert("running", 39.5, (3.0, 12.0), 1, 0.9, 4.0))
    clock.after(41, ears["gateway"], Received(bytes.fromhex("3001") + bytes(14), -120.0))  # a stranger's
    clock.run(200)
    for recorder in recorders.values():
        recorder.close(200)
    return folder


@pytest.mark.parametrize("end", ["node", "gateway"])
def test_each_end_of_a_link_replays_exactly_without_its_key(linked, end):
    result = replay(linked / end, predict=False)
    packets = [e for turn in open_recording(linked / end).turns() for e in turn.effects if isinstance(e, Transmit)]
    assert result.same
    assert len(packets) >= 3
    assert not any(actor.skipped for actor in result.actors)
    assert len(list(open_recording(linked / "gateway").messages(kinds=[Delivered]))) == 1


def test_a_link_that_would_now_say_something_else_is_caught_without_its_key(linked, monkeypatch):
    monkeypatch.setattr("actors.link.bodies.pack_items", lambda *_: b"other")
    [uplink] = replay(linked / "node", predict=False).actors
    assert uplink.first.time_s == pytest.approx(40, abs=5)


def test_no_key_password_or_token_is_in_a_recording(linked):
    everything = _unpacked(linked)
    assert b"rtsp://127.0.0.1" in everything
    assert b"running" in everything
    forms = KEY.hex(), base64.b64encode(KEY).decode()[:20], repr(KEY)[2:-1], json.dumps(list(KEY))[1:8]
    for secret in (*forms, "admin", "hunter2", "cam-t0ken", "br0kerword", "appr1se", "sh0utdown"):
        assert secret.encode() not in everything


def test_the_secret_options_of_a_plug_in_are_left_out(tmp_path):
    options = {"api_key": "k3y", "login": {"password": "hunter2"}, "hook": "https://127.0.0.1/t0ken", "keyed": "kept"}
    node = Node(behaviours={"custom": [{"kind": "mine:Rule", "options": options}]})
    recorder = Recorder(tmp_path / "x.mcap", Scenario(nodes=[node]))
    recorder.command(0, Steered("node", None))
    recorder.close()
    assert [word for word in (b"k3y", b"hunter2", b"t0ken", b"kept") if word in _unpacked(tmp_path)] == [b"kept"]
