"""Adds the people that the public labels miss, as DETR sees them, and tightens loose boxes."""

import argparse
import json
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from training.detector.detr import Detr
from training.detector.photos import Photo, areas, intersections, overlaps, read_photos, write_labels
from training.loop import DEVICE
from training.sources import data_set

# Assumptions, checked by eye. DETR is overconfident, hence the high chances.
SURE, DOUBTFUL = 0.93, 0.6
SAME_PERSON_OVERLAP = 0.5
SMALLEST_TRUSTED_PX = 20
LOOSELY_BOXED = {"crosswalk", "cctv_home", "cctv_lobby", "lowres_outdoor", "indoor_lowlight", "inria", "openimages_rf"}
# Height and width for wide, square and tall pictures: near the size DETR was trained at.
INPUT_SHAPES = np.array([(640, 864), (736, 736), (864, 640)])
BATCH = 16


def detect_all(photos: list[Photo]) -> dict[int, np.ndarray]:
    """DETR's rows of x1, y1, x2, y2, chance for each photo's number: what it sees both as is and mirrored."""
    detr, by_shape, found = Detr(), defaultdict(list), {}
    for photo in photos:
        height, width = photo.image.shape[:2]
        nearest = np.abs(np.log(INPUT_SHAPES[:, 0] / INPUT_SHAPES[:, 1] * width / height)).argmin()
        by_shape[tuple(INPUT_SHAPES[nearest].tolist())].append(photo)
    for shape, members in by_shape.items():
        waiting = iter(members)
        while batch := list(islice(waiting, BATCH)):
            pixels = (torch.from_numpy(p.image).to(DEVICE).permute(2, 0, 1)[None].float() for p in batch)
            images = torch.cat([functional.interpolate(image, shape, mode="bilinear") for image in pixels])
            views = (detr.people(view).cpu().numpy() for view in (images, images.flip(3)))
            for photo, plain, mirrored in zip(batch, *views, strict=True):
                mirrored[:, [0, 2]] = 1 - mirrored[:, [2, 0]]
                rows = agreed(plain, mirrored).clip(0, 1)
                rows[:, :4] *= np.tile(photo.image.shape[1::-1], 2)
                found[photo.number] = rows
    return found


def agreed(plain: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """The mean of two views' rows where they match, best first."""
    plain = plain[plain[:, 4] > DOUBTFUL]
    overlap = overlaps(plain, mirrored)
    partner = (overlap * mirrored[:, 4]).argmax(1)
    matched = overlap[np.arange(len(plain)), partner] > SAME_PERSON_OVERLAP
    rows = (plain + mirrored[partner])[matched] / 2
    return rows[np.argsort(-rows[:, 4])]


def completed(photo: Photo, found: np.ndarray) -> np.ndarray:
    """A sure, separate find becomes a person. A doubtful one becomes an unscored box."""
    boxes, tightened = photo.boxes.copy(), set()
    for row in found[found[:, 4] > DOUBTFUL]:
        sure = row[4] > SURE and row[3] - row[1] > SMALLEST_TRUSTED_PX
        overlap = overlaps(row[None], boxes)[0]
        if overlap.max(initial=0) > SAME_PERSON_OVERLAP:
            match = int(overlap.argmax())
            if sure and photo.source in LOOSELY_BOXED and match not in tightened:
                boxes[match, :4] += 0.7 * (row[:4] - boxes[match, :4])
                tightened.add(match)
        elif overlap.max(initial=0) < 0.35 and not photo.source.endswith("_empty"):
            covered = intersections(row[None], boxes)[0].max(initial=0) / max(areas(row[None])[0], 1)
            boxes = np.vstack([boxes, [*row[:4], sure and covered < 0.7]])
    return boxes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the COCO-format file to write")
    out, folder = parser.parse_args().out, data_set("people")
    photos = read_photos(folder)
    found = detect_all(photos)
    boxes = [completed(photo, found[photo.number]) for photo in photos]
    write_labels(out, json.loads((folder / "annotations.json").read_text())["images"], boxes)
    before, after = np.vstack([photo.boxes for photo in photos]), np.vstack(boxes)
    print(f"people {before[:, 4].sum():.0f} -> {after[:, 4].sum():.0f}, all boxes {len(before)} -> {len(after)}")


if __name__ == "__main__":
    main()
