"""Scores any detector on whole frames from render_frames: by light, by height, and where there is nobody."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from actors.tracking.boxes import CONFIDENT_SCORE
from actors.vision.detector import load_detector
from training.detector.held_out import outcomes, precisions
from training.detector.photos import Photo, overlaps, read_photos

HEIGHTS_PX = (20, 35, 50, 100, 360)


def summary(photos: list[Photo], found: list[np.ndarray]) -> str:
    rows, people = outcomes(photos, found, 0.5)
    hits = rows[rows[:, 0] > CONFIDENT_SCORE, 1]
    return (
        f"{people} people, {precisions(photos, found)}, recall {hits.sum() / people:.0%}, precision {hits.mean():.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help='"builtin" or an ONNX file')
    parser.add_argument("frames", type=Path, help="the output of render_frames, with a seed that training did not use")
    arguments = parser.parse_args()
    detector, photos = load_detector(arguments.model), read_photos(arguments.frames)
    found = {photo.number: detector.detect(photo.image) for photo in photos}
    for name, grey in (("colour", False), ("infrared", True)):
        chosen = [photo for photo in photos if (np.ptp(photo.image[::8, ::8], axis=2).max() == 0) == grey]
        print(f"{name}: {summary(chosen, [found[photo.number] for photo in chosen])}")

    sure = {number: boxes[boxes[:, 4] > CONFIDENT_SCORE] for number, boxes in found.items()}
    people = [(box, sure[photo.number]) for photo in photos for box in photo.boxes if box[4]]
    heights = np.array([box[3] - box[1] for box, _ in people])
    seen = np.array([overlaps(box[None], boxes).max(initial=0) >= 0.5 for box, boxes in people])
    for low, high in pairwise(HEIGHTS_PX):
        band = seen[(low < heights) & (heights <= high)]
        print(f"{low} to {high} px: {band.sum()} of {len(band)} found")
    empty = [len(sure[photo.number]) for photo in photos if not len(photo.boxes)]
    print(f"{sum(empty)} false people in {len(empty)} frames with nobody")


if __name__ == "__main__":
    main()
