"""Reads MOTChallenge sequences, and scores detections by AP and tracks by HOTA. Both are in per cent.

A row is frame, identity, left, top, width, height, score, and so on. In ground truth, a score of 0 marks a box that
counts neither way.
"""

import configparser
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Rows = NDArray[np.float64]
FRAME, IDENTITY, SCORE, VISIBILITY = 0, 1, 6, 8
HOTA_OVERLAPS = np.arange(1, 20) / 20


@dataclass(frozen=True)
class Footage:
    """A folder with seqinfo.ini, video.mp4, gt/gt.txt and det/det.txt."""

    folder: Path
    name: str
    fps: float
    length: int
    width: int
    height: int

    @classmethod
    def read(cls, folder: Path) -> "Footage":
        file = configparser.ConfigParser()
        file.read(folder / "seqinfo.ini")
        about = file["Sequence"]
        sizes = (int(about[key]) for key in ("seqLength", "imWidth", "imHeight"))
        return cls(folder, about["name"], float(about["frameRate"]), *sizes)

    @property
    def video(self) -> Path:
        return self.folder / "video.mp4"

    @cached_property
    def truth(self) -> Rows:
        return read_rows(self.folder / "gt/gt.txt")

    @cached_property
    def detections(self) -> Rows:
        return read_rows(self.folder / "det/det.txt")

    def analysed(self, fps: float) -> range:
        """The frame numbers that `watch --fps` analyses."""
        return range(1, self.length + 1, max(1, round(self.fps / fps)))

    def images(self, fps: float) -> Iterator[tuple[int, NDArray[np.uint8]]]:
        capture = cv2.VideoCapture(str(self.video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        wanted = self.analysed(fps)
        for number in range(1, self.length + 1):
            if capture.grab() and number in wanted:
                yield number, capture.retrieve()[1]


def all_footage() -> list[Footage]:
    """Every sequence under $PTZ_TWIN_DATA/data/mot."""
    found = sorted(Path(os.environ.get("PTZ_TWIN_DATA", ""), "data/mot").glob("*/seqinfo.ini"))
    if not found:
        sys.exit("Set PTZ_TWIN_DATA to the folder that holds data/mot.")
    return [Footage.read(path.parent) for path in found]


def by_duration(footage: Sequence[Footage], figures: Sequence[float]) -> float:
    """The mean of one figure for each sequence, weighted by its length in seconds."""
    return float(np.average(figures, weights=[each.length / each.fps for each in footage]))


def read_rows(path: Path) -> Rows:
    lines = path.read_text().strip().splitlines()
    return np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.zeros((0, 10))


def in_frame(rows: Rows, number: int) -> Rows:
    return rows[rows[:, FRAME] == number]


def corners(rows: Rows) -> Rows:
    return np.hstack((rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]))


def overlaps(first: Rows, second: Rows) -> Rows:
    """Intersection over union, for each row of `first` with each of `second`."""
    a, b = corners(first)[:, None], corners(second)
    shared = np.maximum(np.minimum(a[..., 2:], b[:, 2:]) - np.maximum(a[..., :2], b[:, :2]), 0).prod(axis=2)
    areas = np.add.outer(first[:, 4] * first[:, 5], second[:, 4] * second[:, 5])
    return shared / np.maximum(areas - shared, 1e-9)


def average_precision(footage: Footage, found: Rows, fps: float) -> float:
    """At an overlap of 0.5. Where the truth gives visibility (MOT16), people under 25 % visible count neither way."""
    outcomes, people = [], 0
    for number in footage.analysed(fps):
        truth, boxes = in_frame(footage.truth, number), in_frame(found, number)
        counted = truth[:, SCORE] != 0
        if footage.name.startswith("MOT16"):
            counted &= truth[:, VISIBILITY] >= 0.25
        people += counted.sum()
        boxes, unclaimed = boxes[np.argsort(-boxes[:, SCORE], kind="stable")], counted.copy()
        for score, overlap in zip(boxes[:, SCORE], overlaps(boxes, truth), strict=True):
            if (overlap[unclaimed] >= 0.5).any():
                unclaimed[(overlap * unclaimed).argmax()] = False
                outcomes.append((score, True))
            elif not (overlap[~counted] >= 0.5).any():
                outcomes.append((score, False))
    right = np.array([hit for _, hit in sorted(outcomes, key=lambda outcome: -outcome[0])], bool)
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    return 100 * float(best_from_here[right].sum() / people)


def hota(footage: Footage, tracks: Rows, fps: float) -> float:
    """Higher Order Tracking Accuracy: the geometric mean of detection and association accuracy, over 19 overlaps."""
    if not len(tracks):
        return 0.0
    frames = [_scored(in_frame(footage.truth, number), in_frame(tracks, number)) for number in footage.analysed(fps)]
    shape = int(footage.truth[:, IDENTITY].max()) + 1, int(tracks[:, IDENTITY].max()) + 1
    together, person_boxes, track_boxes = np.zeros(shape), np.zeros(shape[0]), np.zeros(shape[1])
    for people, identities, overlap in frames:
        person_boxes[people] += 1
        track_boxes[identities] += 1
        rivals = overlap.sum(axis=0) + overlap.sum(axis=1, keepdims=True) - overlap
        together[np.ix_(people, identities)] += overlap / np.maximum(rivals, 1e-9)
    either = np.add.outer(person_boxes, track_boxes)
    alignment = together / np.maximum(either - together, 1e-9)

    pairs, closeness = [], []
    for people, identities, overlap in frames:
        rows, columns = linear_sum_assignment(alignment[np.ix_(people, identities)] * overlap, maximize=True)
        pairs += np.ravel_multi_index((people[rows], identities[columns]), shape).tolist()
        closeness += overlap[rows, columns].tolist()

    accuracies = []
    for least in HOTA_OVERLAPS:
        pair, hits = np.unique(np.array(pairs, int)[np.array(closeness) >= least], return_counts=True)
        association = hits / (either.ravel()[pair] - hits)
        accuracies.append(np.sqrt(hits @ association / (person_boxes.sum() + track_boxes.sum() - hits.sum())))
    return 100 * float(np.mean(accuracies))


def _scored(truth: Rows, tracks: Rows) -> tuple[NDArray[np.int_], NDArray[np.int_], Rows]:
    """One frame's people, track identities and overlaps, without unscored boxes and the tracks that sit on them."""
    overlap, counted = overlaps(truth, tracks), truth[:, SCORE] != 0
    rows, columns = linear_sum_assignment(overlap * (overlap >= 0.5), maximize=True)
    kept = np.ones(len(tracks), bool)
    kept[columns[(overlap[rows, columns] >= 0.5) & ~counted[rows]]] = False
    return truth[counted, IDENTITY].astype(int), tracks[kept, IDENTITY].astype(int), overlap[np.ix_(counted, kept)]
