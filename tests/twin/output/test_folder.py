"""What a folder of results survives."""

import errno
import hashlib
import json

import pytest

from actors.errors import InputError
from twin.output.folder import staged


def test_a_full_disk_is_one_line_and_leaves_no_new_folder(tmp_path):
    with pytest.raises(InputError, match="make room"), staged(tmp_path / "a/b", ["x"], overwrite=False) as place:
        (place / "x").write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())


def test_of_two_writers_neither_loses_its_results(tmp_path):
    with pytest.raises(InputError, match="meanwhile"), staged(tmp_path, ["x"], overwrite=False) as place:
        (place / "x").write_text("second")
        (tmp_path / "x").write_text("first")
    assert [(folder / "x").read_text() for folder in (tmp_path, place)] == ["first", "second"]


@pytest.mark.parametrize(("whole", "left"), [(True, {"x", "mine"}), (False, {"x", "y", "mine"})])
def test_only_a_whole_takes_away_what_it_did_not_write_again(tmp_path, whole, left):
    for name in ("x", "y", "mine"):
        (tmp_path / name).touch()
    with staged(tmp_path, ["x", "y"], overwrite=True, whole=whole) as place:
        (place / "x").touch()
    assert {path.name for path in tmp_path.iterdir()} == left


def test_a_live_run_clears_what_the_results_before_it_list(tmp_path):
    for name in ("windows.csv", "video.mp4"):
        (tmp_path / name).write_text(name)
    listed = dict.fromkeys(("windows.csv", "video.mp4"), hashlib.sha256(b"windows.csv").hexdigest())
    (tmp_path / "summary.json").write_text(json.dumps({"extras": listed}))
    with staged(tmp_path, ["summary.json"], overwrite=True, live=True):
        assert [path.name for path in tmp_path.iterdir()] == ["video.mp4"]


@pytest.mark.parametrize(
    ("old", "new", "command"),
    [
        ("series.json", "scores.csv", "run"),
        ("exhibits.json", "scores.csv", "run"),
        ("scores.csv", "exhibits.json", "watch"),
    ],
)
def test_the_results_of_run_and_watch_are_never_mixed(tmp_path, old, new, command):
    for name in ("summary.json", old):
        (tmp_path / name).write_text("earlier")
    with (
        pytest.raises(InputError, match=f"results of `{command}`"),
        staged(tmp_path, ["summary.json", new], overwrite=True),
    ):
        pass
    with staged(tmp_path, ["summary.json", old], overwrite=True) as place:
        (place / old).write_text("later")
    assert (tmp_path / old).read_text() == "later"
