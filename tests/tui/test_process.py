"""What only a process of its own shows."""

import subprocess
import sys

import pytest


def test_a_library_s_own_complaints_stay_off_the_terminal(tmp_path):
    (tmp_path / "fake.mp4").write_text("no video")
    line = [sys.executable, "-m", "tui", "watch", "fake.mp4", "--out", "o"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "fake.mp4 is not a video" in done.stderr
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import tui.cli", ("numpy", "pydantic")),
        ("from twin import watch, Scenario", ("trimesh", "numba", "twin.world")),
    ],
    ids=["help", "node"],
)
def test_only_what_is_needed_is_loaded(statement, absent):
    script = f"{statement}; import sys; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
