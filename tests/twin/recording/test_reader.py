import json
import shutil

import pytest
from mcap.reader import NonSeekingReader, make_reader

from actors.actor import Move
from actors.errors import InputError
from actors.geometry import Pose
from actors.messages import Alert, Delivered, Tracks
from twin import Fault, Node, Person, Scenario, Simulation
from twin.devices import profile
from twin.recording import reading, writing
from twin.recording.commands import Command, FaultAdded, PersonAdded, Steered
from twin.recording.reader import open_recording
from twin.recording.recorder import Recorder
from twin.recording.replay import replay


@pytest.fixture(scope="module")
def chunky(record, yard, tmp_path_factory):
    path = tmp_path_factory.mktemp("chunky") / "recording.mcap"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "_CHUNK_BYTES", 30_000)
        record(path, yard)
    return path


def test_recording_changes_nothing_in_a_run(recorded, yard):
    assert recorded[1].digest == Simulation(yard).run().digest


def test_a_folder_gives_the_scenario_the_duration_and_typed_messages(recorded, yard):
    path, result = recorded
    recording = open_recording(path.parent)
    assert (recording.scenario, recording.duration_s, recording.flaws, recording.has_pictures) == (yard, 45, [], False)
    delivered = [(time_s, each.alert.kind) for time_s, _, each in recording.messages(kinds=[Delivered])]
    assert delivered == [(pytest.approx(alert.received_s), alert.kind) for alert in result.alerts]
    assert [kind for _, kind in delivered] == ["running", "loitering"]
    assert not list(recording.messages(kinds=[Alert], station="gateway"))


def test_the_standard_reader_finds_json_with_a_schema_on_every_channel(recorded):
    with recorded[0].open("rb") as file:
        streamed = list(NonSeekingReader(file, validate_crcs=True).iter_messages())
        file.seek(0)
        assert len(list(make_reader(file).iter_messages())) == len(streamed) > 100
    for schema, channel, message in streamed:
        assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
        assert json.loads(message.data).keys() == json.loads(schema.data)["properties"].keys()
    assert {"/gate/Alert", "/gate/turns", "/gateway/Delivered"} <= {channel.topic for _, channel, _ in streamed}


def test_a_seek_unpacks_only_the_chunks_that_it_needs(chunky, monkeypatch):
    recording = open_recording(chunky)
    every = [(time_s, each.frame.number) for time_s, _, each in recording.messages(kinds=[Tracks])]
    unpacked, unpack = [], reading._unpacked
    monkeypatch.setattr(reading, "_unpacked", lambda chunk: unpacked.append(1) or unpack(chunk))
    some = [(time_s, each.frame.number) for time_s, _, each in recording.messages(30, 31, [Tracks])]
    assert some == [pair for pair in every if 30 <= pair[0] < 31] != []
    assert recording.latest(Tracks, some[-1][0]).message.frame.number == some[-1][1]
    assert recording.latest(Alert, 1) is None
    assert len(unpacked) <= 5


@pytest.mark.parametrize("tail", [b"", bytes(4096), b"\xff" * 4096], ids=["killed", "zeros", "garbage"])
def test_a_recording_that_was_cut_off_opens_as_far_as_it_goes(chunky, tmp_path, tail):
    whole = chunky.read_bytes()
    (cut := tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 2] + tail)
    recording = open_recording(cut)
    assert 10 < recording.end_s < 35
    assert "cut off" in recording.flaws[0]
    assert [heard.message.kind for heard in recording.messages(kinds=[Alert])] == ["running"]
    assert replay(recording).same


def test_a_damaged_stretch_is_left_out_and_said_to_be(chunky, tmp_path):
    whole = bytearray(chunky.read_bytes())
    middle = reading.Part(chunky).index.spans[5].offset + 100
    whole[middle : middle + 50] = bytes(50)
    (damaged := tmp_path / "damaged.mcap").write_bytes(whole)
    recording = open_recording(damaged)
    assert list(recording.messages())[-1].time_s > 44
    assert max(turn.time_s for turn in recording.turns()) > 44
    assert recording.flaws == ["1 stretch(es) of the recording are damaged, and were left out."]


@pytest.mark.parametrize("content", [b"", b"hello", b"\x89MCAP0\r\n", b"\x89MCAP0\r\n" + b"\x01" + b"\xff" * 30])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "x.mcap").write_bytes(content)
    with pytest.raises(InputError, match="is no recording"):
        open_recording(tmp_path / "x.mcap")
    with pytest.raises(InputError, match="holds no recording"):
        open_recording(tmp_path)


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "FORMAT", 2)
    recorder = Recorder(tmp_path / "x.mcap", Scenario())
    recorder.command(0, Steered("node", None))
    recorder.close()
    with pytest.raises(InputError, match="has format 2, and this ptz-twin reads 1"):
        open_recording(tmp_path / "x.mcap")


def test_commands_come_back_typed(tmp_path):
    given = [
        Steered("node", Move(Pose(30, -10))),
        PersonAdded(Person(does="loitering", at=(1, 9), start="5s")),
        FaultAdded(Fault(kind="stuck_head")),
    ]
    recorder = Recorder(tmp_path / "x.mcap", Scenario())
    for time_s, command in enumerate(given):
        recorder.command(time_s, command)
    recorder.close()
    heard = open_recording(tmp_path / "x.mcap").messages(kinds=[Command])
    assert list(heard) == [(time_s, "user", command) for time_s, command in enumerate(given)]


def test_a_recording_opens_without_the_files_that_its_site_named(tmp_path):
    (site := tmp_path / "site").mkdir()
    shutil.copy(profile._FOLDER / "pi5.toml", site / "mine.toml")
    for name in ("view.npz", "yard.jpg", "rule.py"):
        (site / name).touch()
    own = {"board": str(site / "mine.toml"), "behaviours": {"custom": [{"kind": f"{site}/rule.py:Mine"}]}}
    node = Node(usual=site / "view.npz", patrol={"kind": "fixed"}, **own)
    recorder = Recorder(tmp_path / "x.mcap", Scenario(site={"panorama": site / "yard.jpg"}, nodes=[node]))
    recorder.command(0, Steered("node", None))
    recorder.close()
    shutil.rmtree(site)
    recording = open_recording(tmp_path / "x.mcap")
    assert profile.load_profile(recording.scenario.nodes[0].board) == profile.load_profile("pi5")
    assert sorted(recording.missing) == [str(site / name) for name in ("rule.py", "view.npz", "yard.jpg")]


def test_pictures_are_kept_only_when_asked_for_and_replay_loads_no_network(record, tmp_path, monkeypatch):
    node = Node(patrol={"kind": "fixed"}, camera={"width": 320, "height": 180}, detector={"max_fps": 3})
    scenario = Scenario(duration=2, nodes=[node], people=[Person(does="walking", path=[(0, 10), (3, 10)])])
    assert record(tmp_path / "x.mcap", scenario, pictures=True).digest == record(tmp_path / "y.mcap", scenario).digest
    recording = open_recording(tmp_path / "x.mcap")
    pictures = list(recording.pictures())
    assert 3 <= len(pictures) <= 4
    assert (pictures[0].jpeg[:3], pictures[0].image.shape) == (b"\xff\xd8\xff", (180, 320, 3))
    assert recording.picture_at(2) == pictures[-1]
    assert not open_recording(tmp_path / "y.mcap").has_pictures
    for loader in ("_detector", "_encoder"):
        monkeypatch.setattr(f"twin.assembly.seeing.{loader}", None)
    assert replay(tmp_path / "y.mcap").same


def test_a_replay_keeps_no_chunk_that_it_has_passed(chunky):
    reading._kept_messages_at.cache_clear()
    assert replay(chunky).same
    assert reading._kept_messages_at.cache_info().currsize == 0
