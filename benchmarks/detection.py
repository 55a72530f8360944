"""AP and time for a frame, of the built-in detector and its peers, through `ptz-twin watch` at 4 fps on one core.

PTZ_TWIN_DATA=FOLDER python benchmarks/detection.py

Time is that of the detector's jobs, with resizing and suppression. Runs alternate, and the better of two counts.
"""

import tempfile
from pathlib import Path

import numpy as np
from metrics import all_footage, average_precision, read_rows
from pipeline import DATA, watched

EVERY_FRAME = ["--set", "detector.skip_still=false", "--set", "detector.look_closer=false"]
DETECTORS = {
    "YOLOX-Nano": ["--detector", DATA / "models/yolox_nano.onnx", *EVERY_FRAME],
    "built-in, by default": [],
    "built-in, whole frames only": EVERY_FRAME,
    "SSD MobileNet v1": ["--detector", DATA / "models/ssd_mobilenet_v1.onnx", *EVERY_FRAME],
}


def measure(footage, options, folder):
    summary = watched(footage.video, folder, "--fps", "4", "--set", "appearance.model=none", *options)
    spent_s = sum(summary["cpu_s_by_stage"].get(job, 0) for job in ("detect", "look_closer"))
    searched = summary["frames"] - summary["still_frames"]
    return average_precision(footage, read_rows(Path(folder, "detections.txt")), 4), 1000 * spent_s / searched


def main():
    sequences = all_footage()
    with tempfile.TemporaryDirectory() as folder:
        rounds = np.array(
            [
                [[measure(each, options, folder) for options in DETECTORS.values()] for each in sequences]
                for _ in range(2)
            ]
        )
    aps, frame_ms = rounds[0, :, :, 0].T, rounds[..., 1].min(axis=0).mean(axis=0)
    print("Sequences:", ", ".join(each.name for each in sequences))
    for name, own, ms in zip(DETECTORS, aps, frame_ms, strict=True):
        print(f"{name}: AP {own.mean():.1f} {own.round(1)}, {ms:.1f} ms, {ms / frame_ms[0]:.2f} of YOLOX-Nano's")


if __name__ == "__main__":
    main()
