"""What video costs: `python -m benchmarks.media speed`, `memory` (of the capture process) or `duration`."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np

import twin
from hardware.cameras.emulator import RtspCamera
from hardware.stream import Stream
from twin.scenario.camera import Camera

MOT = Path(os.environ["PTZ_TWIN_DATA"], "data/mot")
FRAMES = 90


def ffmpeg(source, options, path, before=""):
    subprocess.run(["ffmpeg", "-v", "error", *before.split(), "-i", source, *options.split(), path], check=True)
    return path


def cpu_ms(action):
    started_s = time.process_time()
    action()
    return (time.process_time() - started_s) * 1000 / FRAMES


def speed(folder):
    """CPU for each frame of the file. A crowd from a moving camera is the dearest case: no frame is still."""
    twin.watch(MOT / "MOT16-11/video.mp4", folder / "warm", duration=0.1)
    for height in (1080, 2160):
        options = f"-frames:v {FRAMES // 3} -vf scale=-2:{height}:flags=bilinear -preset superfast"
        third = ffmpeg(MOT / "MOT16-11/video.mp4", options, folder / f"third of {height}.mp4")
        path = ffmpeg(third, "-c copy", folder / f"{height}.mp4", "-stream_loop 2")
        decoding = cpu_ms(lambda path=path: sum(1 for _ in av.open(path).decode(video=0)))
        print(f"{height}p: decoding alone {decoding:.1f} ms")
        for fps in (None, 8):
            watched = twin.watch(path, folder / f"{height} {fps}", fps=fps)
            stages = {name: round(s * 1000 / FRAMES, 1) for name, s in watched.cpu_s_by_stage.items() if s > 0.01}
            print(f"  watch, --fps {fps}: {watched.cpu_s * 1000 / FRAMES:.1f} ms, of which {stages}")


def memory(_):
    """A node's capture process on H.264 over RTSP. What it does not share with the node is what it really adds."""
    for width, height in ((640, 360), (1920, 1080)):
        image = cv2.resize(np.random.default_rng(0).integers(0, 255, (36, 64, 3), np.uint8), (width, height))
        sensor = Camera(width=width, height=height, fps=8)
        with (
            closing(RtspCamera(lambda _, image=image: image, sensor, time.monotonic)) as server,
            closing(Stream(server.url, Camera())) as stream,
        ):
            frames = 0
            while frames < 30:
                frames += stream.read() is not None
            maps = Path(f"/proc/{stream._child.pid}/smaps").read_text()
        rss, own = (sum(map(int, re.findall(rf"(?m)^{key}: +(\d+)", maps))) / 1024 for key in ("Rss", "Anonymous"))
        print(f"{width} x {height}: {rss:.0f} MB resident, of which {own:.0f} MB are not mapped libraries")


def duration(folder):
    """The commands' peak memory on a clip, and on ten of it joined."""
    clip = ffmpeg(MOT / "PETS09-S2L1/video.mp4", "-frames:v 120 -vf scale=384:288 -preset ultrafast", folder / "1.mp4")
    for path in (clip, ffmpeg(clip, "-c copy", folder / "10.mp4", "-stream_loop 9")):
        for command in ("watch", "learn"):
            arguments = [sys.executable, "-m", "tui", command, path, "--out", f"{path}.{command}"]
            used = os.wait4(subprocess.Popen(arguments, stdout=subprocess.DEVNULL).pid, 0)[2]
            print(f"{command} on {path.stem} x 120 frames: {used.ru_maxrss / 1024:.0f} MB, {used.ru_utime:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        {"speed": speed, "memory": memory, "duration": duration}[sys.argv[1]](Path(place))
