import sqlite3

import pytest

from actors.errors import InputError
from hardware.store import SqliteStore
from twin.runtime.store import MemoryStore


@pytest.mark.parametrize("make", [lambda _: MemoryStore(), SqliteStore], ids=["memory", "sqlite"])
def test_each_actor_reads_back_only_what_it_left(make, tmp_path):
    store = make(tmp_path / "node.db")
    store.write("uplink", {"a": "1", "b": "2"})
    store.write("gateway", {"a": "other"})
    store.write("uplink", {"a": None, "b": "3", "never there": None})
    assert (store.read("uplink"), store.read("nobody")) == ({"b": "3"}, {})


def test_a_write_is_on_disk_before_any_close(tmp_path):
    SqliteStore(tmp_path / "node.db").write("uplink", {"a": "1"})
    assert SqliteStore(tmp_path / "node.db").read("uplink") == {"a": "1"}


def test_a_newer_or_foreign_file_is_refused_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "newer.db").execute("PRAGMA user_version = 99")
    (tmp_path / "notes.txt").write_text("not a database, but long enough to have a header" * 9)
    for name, cause in (("newer.db", "newer ptz-twin"), ("notes.txt", "cannot be used as a store")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=cause):
            SqliteStore(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
