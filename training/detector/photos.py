"""Pictures with person boxes, read from COCO-format files."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from training.pictures import read_picture

# Only sources of unrelated pictures give held-out ones: neighbouring frames of a video would leak.
UNRELATED_SOURCES = {"voc2007", "voc2007_empty", "coco", "coco_rf", "openimages_rf", "crosswalk", "inria", "cctv_empty"}
HELD_OUT_EVERY = 12


@dataclass(frozen=True, slots=True)
class Photo:
    """A BGR picture and its rows of x1, y1, x2, y2, scored. An unscored box counts neither as person nor as clutter."""

    number: int
    source: str
    image: np.ndarray
    boxes: np.ndarray

    @property
    def held_out(self) -> bool:
        return self.source in UNRELATED_SOURCES and self.number % HELD_OUT_EVERY == 0


def read_photos(folder: Path, annotations: Path | None = None) -> list[Photo]:
    """Every picture of `folder`/images, with the folder's own labels unless others are given."""
    listing = json.loads((annotations or folder / "annotations.json").read_text())
    boxes = defaultdict(list)
    for label in listing["annotations"]:
        x, y, width, height = label["bbox"]
        boxes[label["image_id"]].append((x, y, x + width, y + height, not label["iscrowd"]))

    def read(entry: dict[str, Any]) -> Photo:
        image = read_picture(folder / "images" / entry["file_name"])
        return Photo(entry["id"], entry["source"], image, np.array(boxes[entry["id"]], np.float32).reshape(-1, 5))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(read, listing["images"]))


def write_labels(path: Path, images: list[dict[str, Any]], boxes: list[np.ndarray]) -> None:
    """Writes COCO image entries, and each one's rows of x1, y1, x2, y2, scored."""
    labels = [
        {"image_id": entry["id"], "bbox": [round(v, 1) for v in (x1, y1, x2 - x1, y2 - y1)], "iscrowd": int(not scored)}
        for entry, rows in zip(images, boxes, strict=True)
        for x1, y1, x2, y2, scored in rows.tolist()
    ]
    path.write_text(json.dumps({"images": images, "annotations": labels}))


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (np.minimum(a[:, None, 2:4], b[:, 2:4]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(2)


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of every box of `a` with every box of `b`."""
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b) - shared + 1e-9)
