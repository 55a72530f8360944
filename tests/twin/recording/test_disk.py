import errno
import random
import threading
import time
from types import SimpleNamespace

import pytest

from actors.errors import InputError
from actors.messages import DeviceState
from twin import Scenario
from twin.recording import disk, recorder, writing
from twin.recording.reader import open_recording
from twin.recording.recorder import Recorder

pytestmark = pytest.mark.usefixtures("small_chunks")


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(writing, "_CHUNK_BYTES", 20_000)
    monkeypatch.setattr(disk, "_POLL_S", 0.005)


def _say(taker, seconds):
    """A message a second, each of which packs to some 2 kB."""
    for second in seconds:
        taker.observe(second, "node", DeviceState("camera", True, random.Random(second).randbytes(2000).hex()))


def _times(path, run=None):
    return [heard.time_s for heard in open_recording(path, run).messages()]


def _until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)


def test_a_run_keeps_its_start_and_stops_at_the_limit(tmp_path):
    taker = Recorder(path := tmp_path / "x.mcap", Scenario(), limit_mb=1)
    _say(taker, range(700))
    taker.close()
    assert 0.9e6 < path.stat().st_size <= 1e6
    assert _times(path)[:400] == list(range(400))
    assert "reached its limit" in open_recording(path).flaws[0]
    with pytest.raises(InputError, match="already exists"):
        Recorder(path, Scenario())


def test_a_node_keeps_its_end_within_the_limit_and_touches_no_other_file(tmp_path):
    (tmp_path / "0-notes.mcap").write_text("mine")
    taker = Recorder(tmp_path, Scenario(), "node", node="node", limit_mb=1)
    _say(taker, range(1000))
    taker.close()
    assert 0.75e6 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1e6
    kept = _times(tmp_path)
    assert kept == list(range(int(kept[0]), 1000))
    assert open_recording(tmp_path).flaws == [f"The recording starts at {kept[0]:.0f} s: its older files are gone."]
    assert (tmp_path / "0-notes.mcap").read_text() == "mine"


def test_a_quiet_gateway_changes_files_before_their_index_grows_large(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_MOST_CHUNKS", 4)
    for source, place in (("gateway", tmp_path / "rotating"), ("simulation", tmp_path / "one/x.mcap")):
        taker = Recorder(place, Scenario(), source)
        _say(taker, range(100))
        taker.close()
        assert (_times(place), open_recording(place).flaws) == (list(range(100)), [])
    assert len(list((tmp_path / "rotating").iterdir())) >= 4


def test_each_start_of_a_node_is_a_run_of_its_own(tmp_path):
    for seconds in (3, 2):
        taker = Recorder(tmp_path / "state" / "recording", Scenario(), "node")
        _say(taker, range(seconds))
        taker.close()
    (tmp_path / "state" / "recording" / "00000003.mcap").touch()  # as a power cut leaves one
    assert (_times(tmp_path, 1), _times(tmp_path)) == ([0, 1, 2], [0, 1])
    with pytest.raises(InputError, match="from 1 to 2"):
        open_recording(tmp_path, 3)


def test_what_has_been_synced_can_be_read_while_the_node_runs(tmp_path, monkeypatch):
    monkeypatch.setitem(recorder._SYNC_S, "node", 0)
    synced, sync = threading.Event(), writing.McapFile.sync
    monkeypatch.setattr(writing.McapFile, "sync", lambda file: sync(file) or synced.set())
    taker = Recorder(tmp_path, Scenario(), "node")
    _say(taker, [7])
    assert synced.wait(60)
    assert _times(tmp_path) == [7]
    assert "cut off" in open_recording(tmp_path).flaws[0]
    taker.close()


def test_the_last_of_the_disk_is_left_to_the_store_until_there_is_room_again(tmp_path, monkeypatch, caplog):
    usage = SimpleNamespace(free=99e6)
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda _: usage)
    taker = Recorder(tmp_path, Scenario(), "node")
    _say(taker, [0])
    _until(lambda: taker.trouble)
    assert not list(tmp_path.iterdir())
    usage.free = 101e6
    _say(taker, [30, 61, 62])
    taker.close()
    assert (_times(tmp_path), taker.trouble) == ([61, 62], None)
    assert "2 entries were not recorded" in open_recording(tmp_path).flaws[-1]
    assert "Recording pauses" in caplog.text


def test_a_disk_that_fails_does_not_stop_a_run(record, recorded, yard, tmp_path, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writing.Writer, "add_message", full)
    assert record(tmp_path / "x.mcap", yard).alerts == recorded[1].alerts
    assert caplog.text.count("No space left on device") == 1


def test_a_disk_that_hangs_holds_nobody_up(tmp_path, monkeypatch):
    hung, freed, add = threading.Event(), threading.Event(), disk.Shelf.add
    monkeypatch.setattr(disk, "_MOST_WAITING", 10)
    monkeypatch.setattr(disk.Shelf, "add", lambda *given: hung.set() or (freed.wait(60) and add(*given)))
    taker = Recorder(tmp_path, Scenario(), "node")
    _say(taker, [0])
    assert hung.wait(60)
    _say(taker, range(1, 50))
    freed.set()
    taker.close()
    assert _times(tmp_path) == list(range(11))
    assert "39 entries were not recorded" in open_recording(tmp_path).flaws[0]
