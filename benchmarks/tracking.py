"""HOTA and association time of the trackers, beside popular ones, on one thread.

    pip install . && pip install -r benchmarks/requirements.txt && pip install --no-deps norfair==2.3.0
    PTZ_TWIN_DATA=FOLDER python benchmarks/tracking.py [quality] [speed] [crowd]

Every tracker is given each sequence's det/det.txt. Ours are scored through `ptz-twin watch`.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # Read once, when NumPy loads.

import argparse
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import cv2
import metrics
import norfair
import numpy as np
import supervision
import trackers
from metrics import SCORE, Footage, Rows

from actors.arrays import Boxes, Descriptors
from actors.geometry import View
from actors.tracking.site_tracker import SiteTracker
from actors.tracking.tracker import Observation
from actors.vision.appearance import load_encoder
from actors.vision.picture_motion import PictureMotion

RATES = {"full rate": 1000, "4 fps": 4, "2 fps": 2, "1 fps": 1}
OURS = {
    "site": [],
    "site, no appearance": ["--set", "appearance.model=none"],
    "paper": ["--set", "tracker.kind=paper"],
}
CONFIDENT = 0.45
REPEATS = 5
CROWDS = (12, 25, 50, 100, 200)

Peer = Callable[[Boxes], Iterable[tuple[int, Sequence[float]]]]
"""Takes one frame's boxes to identities and corners."""
Recording = list[tuple[Observation, dict[int, Descriptors]]]


def from_trackers(kind: type, fps: float, **options: float) -> Peer:
    tracker = kind(
        frame_rate=fps, lost_track_buffer=60, high_conf_det_threshold=CONFIDENT, minimum_consecutive_frames=1, **options
    )

    def step(boxes: Boxes) -> list[tuple[int, Sequence[float]]]:
        found = tracker.update(supervision.Detections(boxes[:, :4], confidence=boxes[:, 4]))
        return [pair for pair in zip(found.tracker_id, found.xyxy, strict=True) if pair[0] >= 0] if len(found) else []

    return step


def from_norfair(fps: float) -> Peer:
    tracker = norfair.Tracker("iou", 0.85, hit_counter_max=max(3, int(fps)), initialization_delay=int(fps > 3))

    def step(boxes: Boxes) -> list[tuple[int, Sequence[float]]]:
        given = [norfair.Detection(box[:4].reshape(2, 2)) for box in boxes if box[4] > CONFIDENT]
        return [(t.id, t.last_detection.points.ravel()) for t in tracker.update(given) if t.last_detection in given]

    return step


PEERS: dict[str, Callable[[float], Peer]] = {
    "ByteTrack": partial(from_trackers, trackers.ByteTrackTracker, track_activation_threshold=0.5),
    "OC-SORT": partial(from_trackers, trackers.OCSORTTracker),
    "BoT-SORT": partial(from_trackers, trackers.BoTSORTTracker, track_activation_threshold=0.5, enable_cmc=False),
    "C-BIoU": partial(from_trackers, trackers.CBIoUTracker, track_activation_threshold=0.5),
    "Norfair": from_norfair,
}


def given_boxes(footage: Footage, number: int) -> Boxes:
    rows = metrics.in_frame(footage.detections, number)
    return np.column_stack((metrics.corners(rows), rows[:, SCORE])).astype(np.float32)


def tracks_of_peer(make: Callable[[float], Peer], footage: Footage, fps: float) -> Rows:
    numbers = footage.analysed(fps)
    step = make(footage.fps / numbers.step)
    rows = [
        (number, identity, x1, y1, x2 - x1, y2 - y1)
        for number in numbers
        for identity, (x1, y1, x2, y2) in step(given_boxes(footage, number))
    ]
    return np.array(rows, float).reshape(-1, 6)


def tracks_of_watch(options: list[str], footage: Footage, fps: float) -> Rows:
    with tempfile.TemporaryDirectory() as out:
        given = ["--detections", str(footage.folder / "det/det.txt"), "--fps", str(min(fps, footage.fps))]
        command = [sys.executable, "-m", "tui", "watch", str(footage.video), *given, "--out", out, *options]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return metrics.read_rows(Path(out, "tracks.txt"))


def quality() -> None:
    footage = metrics.all_footage()
    print(f"HOTA, weighted by duration ({', '.join(each.name for each in footage)})")
    print(" " * 20, *(f"{rate:28}" for rate in RATES))
    contenders = {name: partial(tracks_of_watch, options) for name, options in OURS.items()}
    contenders |= {name: partial(tracks_of_peer, make) for name, make in PEERS.items()}
    for name, tracks in contenders.items():
        cells = []
        for fps in RATES.values():
            figures = [metrics.hota(each, tracks(each, fps), fps) for each in footage]
            cells.append(f"{metrics.by_duration(footage, figures):.1f} ({' '.join(f'{f:.1f}' for f in figures)})")
        print(f"{name:20}", *(f"{cell:28}" for cell in cells), flush=True)


def record(footage: Footage, fps: float) -> Recording:
    """Does the work on pixels once, so that association can be timed alone."""
    tracker, motion, encoder, recording = SiteTracker(), PictureMotion(), load_encoder(), []
    view = View(footage.width, footage.height)
    for number, image in footage.images(fps):
        boxes = given_boxes(footage, number)
        seen = Observation((number - 1) / footage.fps, view, boxes, motion.estimate(image, boxes))
        asked = list(tracker.doubts(seen))
        descriptors = dict(zip(asked, encoder.encode(image, boxes[asked]), strict=True))
        tracker.update(seen, descriptors)
        recording.append((seen, descriptors))
    return recording


def race(recording: Recording, fps: float) -> tuple[float, float]:
    """CPU seconds of the site tracker and of ByteTrack: the best of several runs, taken in turn."""
    ours_s, theirs_s = [], []
    for _ in range(REPEATS):
        tracker, step = SiteTracker(), PEERS["ByteTrack"](fps)
        start_s = time.process_time()
        for seen, descriptors in recording:
            tracker.doubts(seen)
            tracker.update(seen, descriptors)
        middle_s = time.process_time()
        for seen, _ in recording:
            step(seen.boxes)
        ours_s.append(middle_s - start_s)
        theirs_s.append(time.process_time() - middle_s)
    return min(ours_s), min(theirs_s)


def report(label: str, frames: float, descriptors: float, ours_s: float, theirs_s: float) -> None:
    print(
        f"{label:24} site {ours_s / frames * 1e6:6.0f} µs, ByteTrack {theirs_s / frames * 1e6:6.0f} µs, "
        f"ratio {ours_s / theirs_s:.2f}, {descriptors / frames:.2f} descriptors a frame",
        flush=True,
    )


def speed() -> None:
    print("Association time a frame, without the encoder and picture motion")
    results = []
    for footage in metrics.all_footage():
        for rate, fps in RATES.items():
            recording = record(footage, fps)
            paid = sum(len(descriptors) for _, descriptors in recording)
            results.append((len(recording), paid, *race(recording, footage.fps / footage.analysed(fps).step)))
            report(f"{footage.name}, {rate}", *results[-1])
    report("all frames", *np.sum(results, axis=0))


def milling_crowd(people: int, fps: float, frames: int) -> Recording:
    """People 60 px tall who walk every which way in one picture, each with a look of their own."""
    rng, view, tracker, recording = np.random.default_rng(0), View(1920, 1080), SiteTracker(), []
    start, velocity = rng.uniform((200, 200), (1700, 850), (people, 2)), rng.normal(0, (30, 8), (people, 2))
    looks = rng.normal(size=(people, 128))
    for time_s in np.arange(frames) / fps:
        at = start + velocity * time_s + rng.normal(0, 1, (people, 2))
        seen = Observation(
            float(time_s), view, np.float32(np.column_stack((at, at + np.array([24, 60]), [0.8] * people)))
        )
        raw = {row: looks[row] + rng.normal(0, 0.4, 128) for row in tracker.doubts(seen)}
        descriptors = {row: np.float32(look / np.linalg.norm(look)) for row, look in raw.items()}
        tracker.update(seen, descriptors)
        recording.append((seen, descriptors))
    return recording


def crowd() -> None:
    print("Association time a frame, by the size of the crowd")
    fps, frames, times_s = 8, 40, []
    for people in CROWDS:
        recording = milling_crowd(people, fps, frames)
        ours_s, theirs_s = race(recording, fps)
        report(f"{people} people", frames, sum(len(descriptors) for _, descriptors in recording), ours_s, theirs_s)
        times_s.append(ours_s)
    powers = np.diff(np.log(times_s)) / np.diff(np.log(CROWDS))
    print(f"At its steepest, time grows as people to the power {powers.max():.2f}")


def main() -> None:
    parts = {"quality": quality, "speed": speed, "crowd": crowd}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    cv2.setNumThreads(1)
    logging.disable(logging.WARNING)
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
