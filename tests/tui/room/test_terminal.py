"""The command itself, in a pseudo-terminal, with an emulated head that only stops if it is told to."""

import os
import signal
import sys
import termios
import threading
from contextlib import closing

import cv2
import numpy as np
import pexpect
import psutil
import pytest

from benchmarks.chain import eventually
from hardware.heads.emulators import open_emulator
from twin import load, run
from twin.devices.head import SimulatedHead
from twin.runtime.clock import WallClock

SITE = """
[[nodes]]
camera = { width = 160, height = 90, fps = 2 }
patrol = { kind = "sweep", speed_deg_s = 20 }
detector = { kind = "blind.py:Blind" }
appearance = { model = "none" }
"""
BLIND = """
import pathlib, sys, numpy
class Blind:
    def detect(self, image):
        assert not pathlib.Path("crash").exists(), "as ordered"
        assert not {"twin.world", "numba", "trimesh", "textual"} & sys.modules.keys()
        return numpy.zeros((0, 5), numpy.float32)
"""
RESTORED = b"\x1b[?1049l\x1b[?25h"


def spawned(folder, *words):
    """With hang-ups ignored, as in a shell that was started under `nohup`."""
    command, env = ["-m", "tui", "tui", *map(str, words), "--no-graphics"], os.environ | {"TERM": "xterm-256color"}
    return pexpect.spawn(sys.executable, command, 120, cwd=folder, env=env, dimensions=(24, 80), ignore_sighup=True)


@pytest.fixture
def head(tmp_path):
    """Its URL, and whether it is turning."""
    (tmp_path / "site.toml").write_text(SITE)
    (tmp_path / "blind.py").write_text(BLIND)
    film = cv2.VideoWriter(str(tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 2, (160, 90))
    for _ in range(400):
        film.write(np.zeros((90, 160, 3), np.uint8))
    film.release()
    clock, [node] = WallClock(), load(tmp_path / "site.toml").nodes
    motors = SimulatedHead(clock, node.head, node.patrol.pose)
    threading.Thread(target=clock.run, daemon=True).start()
    with closing(open_emulator("visca+udp", motors, node.head, clock)) as emulator:
        yield emulator.url, lambda: motors.pose_at(now_s := clock.wall_s()) != motors.pose_at(now_s + 100)
    clock.soon(clock.stop)


ENDINGS = {
    "ctrl-c": (lambda room, worker, folder: room.send("\x03"), 0, b"not scored"),
    "crash": (lambda room, worker, folder: (folder / "crash").touch(), 1, b"as ordered"),
    "worker killed": (lambda room, worker, folder: worker.kill(), 1, b"was killed"),
    "terminal gone": (lambda room, worker, folder: room.ptyproc.fileobj.close(), None, None),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_however_it_ends_the_motors_and_workers_stop_and_the_terminal_is_restored(head, tmp_path, ending):
    (url, turning), (end, status, said) = head, ENDINGS[ending]
    room = spawned(tmp_path, "site.toml", "--head", url, "--camera", "film.avi", "--board", "host")
    room.expect("Live")
    eventually(turning)
    display = psutil.Process(room.pid)
    workers, modes = display.children(recursive=True), termios.tcgetattr(room.child_fd)[3]
    assert not any("numba" in each.path for each in display.memory_maps())
    end(room, workers[0], tmp_path)
    if said:
        room.expect_exact(RESTORED)
        room.expect_exact(said)
        assert termios.tcgetattr(room.child_fd)[3] & ~modes & termios.ECHO
        room.expect(pexpect.EOF)
        assert room.wait() == status
    eventually(lambda: not room.isalive() and not turning())
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))


def test_after_sigterm_the_digest_is_shown_and_is_that_of_the_same_run_without_the_room(tmp_path):
    (tmp_path / "site.toml").write_text('fast = true\n[[people]]\ndoes = "running"\npath = [[-7, 13], [7, 13]]')
    room = spawned(tmp_path, "site.toml", "--seed", 4, "--duration", 9, "--speed", "max")
    room.expect("Finished")
    room.kill(signal.SIGTERM)
    room.expect_exact(RESTORED)
    room.expect(r"digest (\w+)")
    assert room.match[1].decode() == run(tmp_path / "site.toml", seed=4, duration=9).digest
    room.expect(pexpect.EOF)
    assert (room.wait(), [path.name for path in tmp_path.iterdir()]) == (0, ["site.toml"])


@pytest.mark.parametrize(("words", "message"), [((), "needs a terminal"), (("--speed", "nan"), "above 0, or max")])
def test_refusals_come_before_the_screen(command, words, message):
    refused = command("tui", *words)
    assert refused.returncode == 2 and message in refused.stderr
