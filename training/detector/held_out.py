"""Scores a detector on the pictures that training never sees."""

from collections.abc import Callable

import numpy as np

from training.detector.photos import Photo, overlaps

SMALLEST_SCORED_PX = 20  # the smallest person of a typical frame, once it is resized for the network


def outcomes(photos: list[Photo], found: list[np.ndarray], least_overlap: float) -> tuple[np.ndarray, int]:
    """Rows of score, hit for every detection that counts, best first; and how many people there were to find."""
    rows, people = [], 0
    for photo, detections in zip(photos, found, strict=True):
        scored = (photo.boxes[:, 4] > 0) & (photo.boxes[:, 3] - photo.boxes[:, 1] >= SMALLEST_SCORED_PX)
        free = scored.copy()
        people += int(scored.sum())
        for detection, overlap in zip(detections, overlaps(detections, photo.boxes), strict=True):
            if (overlap * free).max(initial=0) >= least_overlap:
                free[(overlap * free).argmax()] = False
                rows.append((detection[4], 1))
            elif overlap[~scored].max(initial=0) < 0.5 and detection[3] - detection[1] >= SMALLEST_SCORED_PX:
                rows.append((detection[4], 0))
    return np.array(sorted(rows, reverse=True)).reshape(-1, 2), people


def average_precision(rows: np.ndarray, people: int) -> float:
    """In per cent, with the precision envelope of PASCAL VOC 2010."""
    precision = rows[:, 1].cumsum() / np.arange(1, len(rows) + 1)
    return 100 * float(np.maximum.accumulate(precision[::-1])[::-1] @ rows[:, 1]) / people


def precisions(photos: list[Photo], found: list[np.ndarray]) -> str:
    loose, tight = (average_precision(*outcomes(photos, found, overlap)) for overlap in (0.5, 0.75))
    return f"AP {loose:.1f} at IoU 0.5, {tight:.1f} at IoU 0.75"


def report(photos: list[Photo], detect: Callable[[np.ndarray], np.ndarray]) -> str:
    return f"{len(photos)} held-out pictures: {precisions(photos, [detect(photo.image) for photo in photos])}"
