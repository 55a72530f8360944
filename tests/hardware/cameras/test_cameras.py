"""What every camera must do, simulated or real, and what a real one must survive."""

import json
import os
import queue
import shlex
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from actors.actor import Turn
from actors.errors import InputError
from actors.geometry import Pose
from hardware import stream
from hardware.cameras.emulator import RtspCamera, lacking
from hardware.cameras.readers import Lateness
from twin.devices.camera import SimulatedCamera
from twin.devices.head import SimulatedHead
from twin.runtime.clock import WallClock
from twin.scenario.camera import Camera
from twin.scenario.head import Head
from twin.watching.cameras import open_camera

NODE = Camera(width=96, height=48, fps=20, delay=0.2, noise=0)
SENSOR = NODE.model_copy(update={"width": 192, "height": 96})
ORANGE = (30, 120, 220)
needs_rtsp = pytest.mark.skipif(bool(lacking()), reason=lacking())

RPICAM_VID = """
import argparse, json, sys, time
parser = argparse.ArgumentParser(allow_abbrev=False)  # the options in Raspberry Pi's documentation
for name in "camera width height framerate timeout codec output mode hdr".split():
    parser.add_argument("--" + name)
for name in "nopreview flush hflip vflip".split():
    parser.add_argument("--" + name, action="store_true")
given = parser.parse_args()
open(sys.argv[0] + ".json", "w").write(json.dumps(vars(given)))
if given.camera != "0":
    sys.exit("ERROR: *** no cameras available ***")
assert (given.codec, given.output, given.timeout) == ("yuv420", "-", "0")
size = -(-int(given.width) // 128) * 128 * int(given.height)
while True:
    sys.stdout.buffer.write(bytes([136]) * size + bytes([74]) * (size // 4) + bytes([178]) * (size // 4))
    sys.stdout.buffer.flush()
    time.sleep(1 / float(given.framerate))
"""


def orange(settings=SENSOR):
    return np.full((settings.height, settings.width, 3), ORANGE, np.uint8)


class Node(ExitStack):
    """A running clock, and a head that turns."""

    def __init__(self):
        super().__init__()
        self.clock, self.told, self.frames = WallClock(), [], queue.SimpleQueue()
        self.head = SimulatedHead(self.clock, Head(delay=0), Pose())
        self.head.command(Turn(10), print)
        threading.Thread(target=self.clock.run, daemon=True).start()
        self.callback(self.clock.soon, self.clock.stop)

    def open(self, source):
        camera = open_camera(str(source), self.clock, NODE, self.head.pose_at, self.told.append)
        self.camera = self.enter_context(closing(camera))

    def serve(self, url, picture=lambda _: orange()):
        return self.enter_context(closing(RtspCamera(picture, SENSOR, self.clock.wall_s, url)))

    def ask(self):
        self.clock.soon(self.camera.capture, self.frames.put)

    def capture(self):
        self.ask()
        return self.frames.get(timeout=45)

    def states(self):
        return [(state.device, state.working) for state in self.told]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a second of video, and a stand-in for rpicam-vid on the PATH."""
    folder = tmp_path_factory.mktemp("camera's #1")
    video = cv2.VideoWriter(str(folder / "a yard?.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (192, 96))
    for _ in range(20):
        video.write(orange())
    video.release()
    (folder / "rpicam-vid").write_text(f"#!/usr/bin/env -S {shlex.quote(sys.executable)}{RPICAM_VID}", "utf-8")
    (folder / "rpicam-vid").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield folder


def feed_like_a_webcam(device):
    frame = b"FRAME\n" + cv2.cvtColor(orange(), cv2.COLOR_BGR2YUV_I420).tobytes()
    with suppress(BrokenPipeError), device.open("wb", buffering=0) as pipe:
        pipe.write(b"YUV4MPEG2 W192 H96 F20:1 C420jpeg\n")
        while pipe.write(frame):
            time.sleep(0.05)


@pytest.mark.parametrize("kind", ["simulated", "h264", "mjpeg", "picam", "file", "usb"])
def test_a_camera_gives_its_newest_frame_with_the_pose_of_the_time_it_was_taken(kind, folder, abreast, until):
    def script(kind):
        with Node() as node:
            if kind == "simulated":
                light = SimpleNamespace(darkness=0, infrared_m=0)
                world = SimpleNamespace(render=lambda *_: orange(NODE), lighting=SimpleNamespace(at=lambda _: light))
                board = SimpleNamespace(spend=lambda work, reply, frame: reply(frame))
                node.camera = SimulatedCamera(node.clock, NODE, node.head, board, world, np.random.default_rng(1))
            elif kind == "usb":
                os.mkfifo(device := folder / "video0")
                threading.Thread(target=feed_like_a_webcam, args=(device,), daemon=True).start()
                node.open(f"usb://{device}")
            elif kind in ("h264", "mjpeg"):
                node.open(node.serve(f"rtsp://?codec={kind}").url)
            else:
                node.open("picam://" if kind == "picam" else f"{(folder / 'a yard?.avi').as_uri()}?loop")
            last = node.capture()
            for _ in range(25):  # longer than the file
                frame = node.capture()
                assert frame.number > last.number
                assert last.taken_s < frame.taken_s <= node.clock.wall_s() - NODE.delay + 1e-3
                assert frame.view.pose.pan_deg == pytest.approx(10 * frame.taken_s - 1 / 6, abs=0.2)
                last = frame
            pixels = node.camera.pixels()
            assert pixels.shape == (frame.view.height, frame.view.width, 3) == (48, 96, 3)
            assert pixels.mean(axis=(0, 1)) == pytest.approx(ORANGE, abs=6)

            def a_pause_skips_frames():
                before = node.capture()
                time.sleep(0.3)
                return node.capture().number > before.number + 3

            until(a_pause_skips_frames)

    if kind in ("h264", "mjpeg") and lacking():
        pytest.skip(lacking())
    abreast(script, kind)


@needs_rtsp
@pytest.mark.parametrize("mishap", ["absent at the start", "frozen", "gone"])
def test_an_outage_is_told_once_and_the_frame_that_was_asked_for_comes_after_it(mishap, abreast, until, monkeypatch):
    def script(mishap):
        with Node() as node:
            server = node.serve("rtsp://admin:hunter2@127.0.0.1")
            node.open(server.url.replace("admin@", "admin:hunter2@"))
            if mishap != "absent at the start":
                node.capture()
                node.told.clear()
            if mishap == "frozen":
                server.frozen = True
            else:
                server.unplug()
            node.ask()
            while until(lambda: node.told or not node.frames.empty()) is True:  # some were on their way
                node.frames.get()
                node.ask()
            lost_s, server.frozen = node.clock.wall_s(), False
            server.plug()
            assert node.frames.get(timeout=45).taken_s > lost_s - NODE.delay
            assert node.states() == [("camera", False), ("camera", True)]
            assert "hunter2" not in repr(node.told) + server.url

    monkeypatch.setattr(stream, "_NEXT_FRAME_S", 1.0)
    abreast(script, mishap)


@needs_rtsp
@pytest.mark.parametrize("case", ["stamp", "password", "path", "no module", "file ends"])
def test_a_frame_s_stamp_is_the_moment_it_shows_and_a_failure_names_its_cure(case, folder, abreast, until):
    def script(case):
        with Node() as node:
            if case == "stamp":  # the picture's brightness is a clock that runs round in 2 s
                node.open(node.serve("rtsp://", lambda time_s: np.full_like(orange(), 20 + time_s % 2 * 100)).url)
                until(lambda: abs(node.capture().taken_s % 2 - (node.camera.pixels().mean() - 20) / 100) < 0.04)
                return
            url = node.serve("rtsp://admin:hunter2@127.0.0.1").url if case in ("password", "path") else ""
            source, cure = {
                "password": (url.replace("admin@", "admin:hunter3@"), "check the user and the password"),
                "path": (url.replace("admin@", "admin:hunter2@") + "2", "check the path"),
                "no module": ("picam://1?hflip&mode=1640:1232", "check its ribbon cable"),
                "file ends": (folder / "a yard?.avi", "a yard?.avi has ended"),
            }[case]
            node.open(source)
            until(lambda: node.ask() or node.told)
            assert node.told[0].detail.endswith(cure)
            assert "hunter" not in node.told[0].detail
            if case == "no module":
                given = json.loads((folder / "rpicam-vid.json").read_text())
                assert (given["hflip"], given["vflip"], given["mode"]) == (True, False, "1640:1232")

    abreast(script, case)


def test_frames_that_queued_are_skipped_at_the_start_and_dated_back_after_a_stall():
    # Ten frames a second. The first three queued during the opening, and the network stalls from 10.45 to 10.8.
    came_s = [10.2, 10.201, 10.202, 10.3, 10.4, 10.8, 10.801, 10.802, 10.803, 10.9]
    lateness = Lateness()
    taken_s = [time_s - lateness.of(time_s, index / 10) for index, time_s in enumerate(came_s)]
    assert taken_s == pytest.approx([-np.inf] * 3 + [10.3, 10.4, 10.5, 10.6, 10.7, 10.8, 10.9], abs=0.002)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("rstp://admin:hunter2@127.0.0.1/live", "rstp:// is no kind of camera"),
        ("rtsp:/admin:hunter2@127.0.0.1/live", "no file or folder"),
        ("rtsp://admin:{env:NO_SUCH_SECRET}@127.0.0.1/live", "is empty or not set"),
        ("admin:hunter2@127.0.0.1/live", "no file or folder"),
        ("rtsp:///live", "lacks the camera's host"),
        ("nowhere.mp4", "there is no file or folder nowhere.mp4"),
        (f"{Path(__file__).as_uri()}?loop", "is not a video"),
        ("picam://?hfilp", "did you mean `hflip`"),
        ("picam://", "needs rpicam-vid"),
        ("usb://front", "write usb://0"),
    ],
)
def test_a_source_that_cannot_work_is_refused_at_once(source, complaint, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=complaint) as refusal:
        open_camera(source, WallClock(), NODE, print, print)
    assert "hunter2" not in str(refusal.value)


def test_the_emulator_names_the_programs_that_it_lacks(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"ffmpeg \(.*\) and mediamtx"):
        RtspCamera(print, NODE, time.monotonic)
