"""Frame-level AUC and alerts on UCSD Ped1, Ped2 and UMN, through `learn` and `watch`.

    PTZ_TWIN_DATA=FOLDER python benchmarks/anomaly.py [--sets ucsd_ped2 umn] [--fps 4] [--no-view] [--keep DIR]

Each set is a folder FOLDER/data/SET of clips and a labels.csv. A clip is scored against a view learned from the
ordinary stretches of other clips of its scene, never from itself; one with no sibling is scored without a view.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cv2

from scenarios.studies.clips import Clip, auc, read_clips, watch_in_folds, watched_scores

SETS = ("ucsd_ped1", "ucsd_ped2", "umn")


def report(name: str, clips: list[Clip], out: Path) -> None:
    print(f"{name}: AUC {auc(clips, [watched_scores(clip, out) for clip in clips]):.3f}")
    cpu_s: Counter[str] = Counter()
    frames = 0
    for clip in clips:
        folder = out / clip.video.stem
        summary = json.loads((folder / "summary.json").read_text())
        cpu_s.update(summary["cpu_s_by_stage"])
        frames += summary["frames"]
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
            for clip in watch_in_folds(clips, out, options.fps, learned=not options.no_view):
                print(f"  {clip.video.stem:8} {alerts_of(clip, out / clip.video.stem)}", flush=True)
            report(name, clips, out)


if __name__ == "__main__":
    main()
