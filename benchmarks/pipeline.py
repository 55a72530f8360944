"""The default pipeline against the paper's, through `ptz-twin watch` on one core: a busy scene and an empty one.

PTZ_TWIN_DATA=FOLDER python benchmarks/pipeline.py

The empty scene is PETS with its people removed by a median over time, plus sensor noise, as an MPEG-4 file.
CPU time includes decoding and writing, but not start-up. Runs alternate, and the best of three counts.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from hardware.footage.video import VideoFile

DATA = Path(os.environ["PTZ_TWIN_DATA"])
PETS = DATA / "data/mot/PETS09-S2L1/video.mp4"
PRESETS = {"default": [], "paper": ["--set", "preset=paper", "--detector", DATA / "models/ssd_mobilenet_v1.onnx"]}


def write_empty_scene(path):
    footage, rng = VideoFile(PETS), np.random.default_rng(0)
    ground = np.median([picture.image for picture in footage.pictures(25)], axis=0)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), footage.fps, ground.shape[1::-1])
    for _ in range(420):
        writer.write((ground + rng.normal(0, 2, ground.shape)).clip(0, 255).astype(np.uint8))
    writer.release()
    return path


def watched(video, out, *options):
    """The summary of one `watch`, confined to one core."""
    command = [sys.executable, "-m", "tui", "watch", video, "--out", out, "--overwrite", "--json", *options]
    core = {max(os.sched_getaffinity(0))}
    return json.loads(subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, core)))


def main():
    with tempfile.TemporaryDirectory() as folder:
        for scene, video in (("PETS", PETS), ("empty", write_empty_scene(Path(folder, "empty.mp4")))):
            rounds = [{name: watched(video, folder, *options) for name, options in PRESETS.items()} for _ in range(3)]
            frame_ms = {}
            for name in PRESETS:
                best = min((runs[name] for runs in rounds), key=lambda summary: summary["cpu_s"])
                frame_ms[name] = 1000 * best["cpu_s"] / best["frames"]
                stages = {stage: round(1000 * s / best["frames"], 2) for stage, s in best["cpu_s_by_stage"].items()}
                print(f"{scene}, {name}: {frame_ms[name]:.2f} ms a frame, {stages}")
            print(f"{scene}: the paper's takes {frame_ms['paper'] / frame_ms['default']:.1f} times as long")


if __name__ == "__main__":
    main()
