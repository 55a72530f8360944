import pytest

from twin.sweeps import worker
from twin.sweeps.crew import Crew

SITE = """
fast = true
duration = 8
people = [{ does = "running", start = 1, path = [[-7, 12], [7, 12]] }]

[[nodes]]
name = "gate"
detector.max_fps = 4
patrol = { kind = "plugin.py:Still", options = { mood = "calm" } }
"""
PLUGIN = """
import os, time
from pathlib import Path
from actors.actor import Move
from actors.geometry import Pose
from aim import TILT_DEG

class Still:
    def __init__(self, mood):
        self.mood, self.aimed = mood, False

    def steer(self, now_s, news):
        if self.mood == "angry":
            return 1 / 0
        if self.mood == "fatal":
            os._exit(7)
        if self.mood.startswith("/") and not Path(self.mood, "go").exists():
            Path(self.mood, "pids").write_text(f"{os.getpid()} {os.getppid()}")
            while not Path(self.mood, "go").exists():
                time.sleep(0.1)
        if not self.aimed:
            self.aimed = True
            return Move(Pose(0, TILT_DEG, 1))
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A runner passes a camera whose plug-in imports a file beside it. Its mood can make it fail, crash or hang."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "aim.py").write_text("TILT_DEG = -18\n")
    (tmp_path / "site.toml").write_text(SITE)
    return tmp_path / "site.toml"


@pytest.fixture
def in_process(monkeypatch):
    """Spares the start of a process, and lists the seed of each run that is really done."""
    seeds = []
    monkeypatch.setattr(Crew, "prepare", lambda *_: None)
    monkeypatch.setattr(Crew, "run", lambda _, parcel, seed: seeds.append(seed) or worker.answer(parcel, seed))
    return seeds
