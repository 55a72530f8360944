"""Frame-level AUC and alerts on UCSD Ped1, Ped2 and UMN, through `learn` and `watch`.

    PTZ_TWIN_DATA=FOLDER python benchmarks/anomaly.py [--sets ucsd_ped2 umn] [--fps 4] [--no-view] [--keep DIR]

Each set is a folder FOLDER/data/SET of clips and a labels.csv. A clip is scored against a view learned from the
ordinary stretches of other clips of its scene, never from itself; one with no sibling is scored without a view.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import twin

SETS = ("ucsd_ped1", "ucsd_ped2", "umn")
FOLDS = 3


@dataclass(frozen=True)
class Clip:
    video: Path
    scene: str
    fps: float
    abnormal: NDArray[np.bool_]
    scored: NDArray[np.bool_]
    """False just after a label edge that is only approximate."""
    ordinary: NDArray[np.bool_]
    """Fit to learn from. What follows an escape is not, though it is labelled normal."""

    def stretches(self) -> list[str]:
        edges = np.flatnonzero(np.diff(self.ordinary, prepend=False, append=False))
        return [f"{self.video}@{start + 1}-{end}" for start, end in edges.reshape(-1, 2)]


def read_clips(folder: Path) -> list[Clip]:
    with (folder / "labels.csv").open(newline="") as file:
        labels = list(csv.DictReader(file))
    clips = []
    for video in sorted(folder.glob("*.mp4")):
        capture = cv2.VideoCapture(str(video))
        length, fps = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
        abnormal, scored, scene = np.zeros(length, bool), np.ones(length, bool), ""
        for label in (label for label in labels if label["clip"] == video.stem):
            start, end = int(label["first_frame"]) - 1, int(label["last_frame"])
            unscored, scene = int(label.get("unscored_frames", 0)), label.get("scene", "")
            abnormal[start:end] = True
            scored[start : start + unscored] = scored[end : end + unscored] = False
        ordinary = ~np.logical_or.accumulate(abnormal) if folder.name == "umn" else ~abnormal
        clips.append(Clip(video, scene, fps, abnormal, scored, ordinary))
    return clips


def watch_in_folds(clips: list[Clip], out: Path, fps: float | None, *, learned: bool) -> None:
    """Leaves the results for each clip in a folder of its name."""
    for scene in sorted({clip.scene for clip in clips}):
        siblings = [clip for clip in clips if clip.scene == scene]
        for fold in range(min(FOLDS, len(siblings))):
            others = [clip for number, clip in enumerate(siblings) if number % FOLDS != fold]
            stretches = [stretch for clip in others for stretch in clip.stretches()]
            view = out / f"scene{scene}-fold{fold}.usual" if learned and stretches else None
            if view:
                twin.learn(stretches, view, overwrite=True)
            for clip in siblings[fold::FOLDS]:
                twin.watch(clip.video, out / clip.video.stem, usual=view, fps=fps, overwrite=True)


def frame_scores(clip: Clip, out: Path) -> NDArray[np.float64]:
    """A frame that was not analysed keeps the last score."""
    numbers, scores = np.loadtxt(out / clip.video.stem / "scores.csv", delimiter=",", skiprows=1, ndmin=2).T[:2]
    return scores[np.digitize(np.arange(len(clip.abnormal)) + 1, numbers[1:])]


def auc(scores: NDArray[np.float64], abnormal: NDArray[np.bool_]) -> float:
    """The chance that an abnormal frame outscores a normal one, with a tie counted as half."""
    normal = np.sort(scores[~abnormal])
    beaten = sum(np.searchsorted(normal, scores[abnormal], side).mean() for side in ("left", "right")) / 2
    return float(beaten / len(normal))


def report(name: str, clips: list[Clip], out: Path) -> None:
    scores = np.concatenate([frame_scores(clip, out)[clip.scored] for clip in clips])
    print(f"{name}: AUC {auc(scores, np.concatenate([clip.abnormal[clip.scored] for clip in clips])):.3f}")
    cpu_s: Counter[str] = Counter()
    frames = 0
    for clip in clips:
        folder = out / clip.video.stem
        summary = json.loads((folder / "summary.json").read_text())
        cpu_s.update(summary["cpu_s_by_stage"])
        frames += summary["frames"]
        print(f"  {clip.video.stem:8} {alerts_of(clip, folder)}")
    stages = (f"{stage} {1000 * spent_s / frames:.2f}" for stage, spent_s in cpu_s.most_common())
    print("  CPU ms a frame:", ", ".join(stages))


def alerts_of(clip: Clip, folder: Path) -> str:
    """The first alert of each kind during the anomaly, timed from its onset, and all in the ordinary stretches."""
    caught_s, in_ordinary = {}, []
    for alert in map(json.loads, (folder / "alerts.jsonl").read_text().splitlines()):
        index = min(round(alert["time_s"] * clip.fps), len(clip.abnormal) - 1)
        if clip.abnormal[index]:
            caught_s.setdefault(alert["kind"], (index - clip.abnormal.argmax()) / clip.fps)
        elif clip.ordinary[index]:
            in_ordinary.append(alert["kind"])
    caught = ", ".join(f"{kind} {after_s:.1f} s" for kind, after_s in caught_s.items())
    return f"{caught or 'no alert':50} in ordinary stretches: {', '.join(in_ordinary) or 'none'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--fps", type=float, help="watch at this rate; learning always takes every frame")
    parser.add_argument("--no-view", action="store_true", help="score every clip without a learned view")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the views and results in this folder")
    options = parser.parse_args()
    data = Path(os.environ.get("PTZ_TWIN_DATA", ""), "data")
    if missing := [name for name in options.sets if not (data / name / "labels.csv").is_file()]:
        sys.exit(f"there is no {data / missing[0]}/labels.csv: set PTZ_TWIN_DATA to the public data sets' folder")
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            clips, out = read_clips(data / name), Path(options.keep or scratch, name)
            out.mkdir(parents=True, exist_ok=True)
            watch_in_folds(clips, out, options.fps, learned=not options.no_view)
            report(name, clips, out)


if __name__ == "__main__":
    main()
