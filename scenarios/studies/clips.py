"""Labelled anomaly clips, such as UCSD's and UMN's, and the frame-level AUC of scores on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from hardware.footage.video import VideoFile
from twin import InputError, learn, watch
from twin.output.names import SCORES
from twin.tables import Column, read_table

FOLDS = 3


@dataclass(frozen=True, slots=True)
class Clip:
    """`scored` is false just after a label edge that is only approximate. `ordinary` frames are fit to learn from."""

    video: Path
    scene: str
    fps: float
    abnormal: NDArray[np.bool_]
    scored: NDArray[np.bool_]
    ordinary: NDArray[np.bool_]

    def stretches(self) -> list[str]:
        edges = np.flatnonzero(np.diff(self.ordinary, prepend=False, append=False))
        return [f"{self.video}@{start + 1}-{end}" for start, end in edges.reshape(-1, 2)]


def read_clips(folder: Path) -> list[Clip]:
    """The folder holds mp4 files, and a labels.csv of clip, first_frame and last_frame.

    The labels of crowd escapes (a folder named umn) also have scene and unscored_frames.
    """
    path, escapes = folder / "labels.csv", folder.name == "umn"
    numbers = [Column((name,)) for name in ("first_frame", "last_frame", *["unscored_frames"] * escapes)]
    videos, rows, clips = {video.stem: video for video in sorted(folder.glob("*.mp4"))}, list[Any](), []
    for block in read_table(path, numbers, [Column((name,)) for name in ("clip", *["scene"] * escapes)]):
        firsts, lasts = block.numbers.T[:2]
        block.require(np.isin(block.labels[0], list(videos)), "its clip is no .mp4 here: correct it, or delete the row")
        block.require((firsts >= 1) & (firsts <= lasts), "frames {0:g} to {1:g}: count from 1, and put the first first")
        rows += zip(block.numbers.tolist(), *block.labels, strict=True)
    for video in videos.values():
        footage, scene = VideoFile(video), ""
        abnormal, scored = np.zeros(footage.length or 0, bool), np.ones(footage.length or 0, bool)
        for row, name, *scenes in rows:
            if name == video.stem:
                first, last, unscored = map(int, [*row, 0][:3])
                abnormal[first - 1 : last], scene = True, "".join(scenes)
                scored[first - 1 : first - 1 + unscored] = scored[last : last + unscored] = False
        # What follows an escape is labelled normal, but is not ordinary.
        ordinary = ~np.logical_or.accumulate(abnormal) if escapes else ~abnormal
        clips.append(Clip(video, scene, footage.fps, abnormal, scored, ordinary))
    if not any(clip.abnormal.any() for clip in clips):
        raise InputError(f"{path} marks no frame of any clip: add the abnormal stretches")
    return clips


def watch_in_folds(clips: Sequence[Clip], out: Path, fps: float | None = None, learned: bool = True) -> Iterator[Clip]:
    """Watches each clip into a folder of its name, and then yields it.

    Its view is learned from other clips of its scene, never from itself. A clip with no sibling gets none.
    """
    for scene in sorted({clip.scene for clip in clips}):
        siblings = [clip for clip in clips if clip.scene == scene]
        for fold in range(min(FOLDS, len(siblings))):
            others = [clip for index, clip in enumerate(siblings) if index % FOLDS != fold]
            stretches = [stretch for clip in others for stretch in clip.stretches()]
            view = out / f"scene{scene}-fold{fold}.usual" if learned and stretches else None
            if view:
                learn(stretches, view, overwrite=True)
            for clip in siblings[fold::FOLDS]:
                watch(clip.video, out / clip.video.stem, usual=view, fps=fps, overwrite=True)
                yield clip


def watched_scores(clip: Clip, out: Path) -> Floats:
    """One for each frame. A frame that was not analysed keeps the last score."""
    numbers, scores = np.loadtxt(out / clip.video.stem / SCORES, delimiter=",", skiprows=1, ndmin=2).T
    return np.asarray(scores[np.digitize(np.arange(len(clip.abnormal)) + 1, numbers[1:])])


def auc(clips: Sequence[Clip], scores: Sequence[Floats]) -> float:
    """The chance that an abnormal frame outscores a normal one, over all clips at once. A tie counts half."""
    pooled = np.concatenate([own[clip.scored] for clip, own in zip(clips, scores, strict=True)])
    abnormal = np.concatenate([clip.abnormal[clip.scored] for clip in clips])
    normal, strange = np.sort(pooled[~abnormal]), pooled[abnormal]
    beaten = np.searchsorted(normal, strange, "left") + np.searchsorted(normal, strange, "right")
    return float(beaten.mean() / 2 / len(normal))
