"""Cuts upright, unobstructed people out of the training pictures, for pasting into others."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from training.detector.photos import Photo, areas, intersections, read_photos
from training.pictures import read_picture
from training.sources import data_set

# Assumptions, checked by eye.
SOURCES = {"crosswalk", "inria", "coco", "coco_rf", "voc2007", "openimages_rf", "cctv_lobby"}
SMALLEST_PX, TALLEST_KEPT_PX = 50, 160
HEIGHT_TO_WIDTH = (1.9, 4.5)
FILLED_SHARE = (0.4, 0.8)
MARGIN_PX = 10


def cut_out(image: np.ndarray, box: np.ndarray) -> np.ndarray | None:
    """The box as BGRA by GrabCut, or None if the outline found does not run from head to foot."""
    scale = min(1.0, TALLEST_KEPT_PX / (box[3] - box[1]))
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    x1, y1, x2, y2 = np.rint(box[:4] * scale).astype(int)
    width, height = x2 - x1, y2 - y1
    padded = cv2.copyMakeBorder(image, MARGIN_PX, MARGIN_PX, MARGIN_PX, MARGIN_PX, cv2.BORDER_REPLICATE)
    patch = padded[y1 : y2 + 2 * MARGIN_PX, x1 : x2 + 2 * MARGIN_PX].copy()
    labels = np.full(patch.shape[:2], cv2.GC_BGD, np.uint8)
    within = np.s_[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]
    labels[within] = cv2.GC_PR_FGD
    labels[within][height // 20 : height // 2, width * 9 // 20 : width * 11 // 20 + 1] = cv2.GC_FGD  # head and spine
    cv2.grabCut(patch, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)  # type: ignore[call-overload]
    mask = np.isin(labels[within], (cv2.GC_FGD, cv2.GC_PR_FGD))
    whole = mask.any(1).mean() > 0.93 and mask.any(0).mean() > 0.8 and mask[height * 2 // 3 :].mean() > 0.25
    if not (whole and FILLED_SHARE[0] < mask.mean() < FILLED_SHARE[1]):
        return None
    return np.dstack([patch[within], cv2.GaussianBlur(mask.astype(np.uint8) * 255, (3, 3), 0.7)])


def cutouts_of(photo: Photo) -> list[np.ndarray]:
    boxes = photo.boxes
    widths, heights = (boxes[:, 2:4] - boxes[:, :2]).T
    alone = intersections(boxes, boxes).sum(1) < 1.15 * areas(boxes)
    upright = (heights > HEIGHT_TO_WIDTH[0] * widths) & (heights < HEIGHT_TO_WIDTH[1] * widths)
    in_frame = (boxes[:, :2] > 2).all(1) & (boxes[:, 2:4] < np.subtract(photo.image.shape[1::-1], 2)).all(1)
    chosen = boxes[alone & upright & in_frame & (heights > SMALLEST_PX) & (boxes[:, 4] > 0)]
    return [cutout for box in chosen if (cutout := cut_out(photo.image, box)) is not None]


def read_cutouts(folder: Path) -> list[np.ndarray]:
    return [read_picture(path, cv2.IMREAD_UNCHANGED) for path in sorted(folder.glob("*.webp"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the output of complete_labels")
    parser.add_argument("out", type=Path, help="the folder to fill")
    arguments = parser.parse_args()
    photos = [p for p in read_photos(data_set("people"), arguments.labels) if p.source in SOURCES and not p.held_out]
    arguments.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        cutouts = [cutout for found in pool.map(cutouts_of, photos) for cutout in found]
    for number, cutout in enumerate(cutouts):
        cv2.imwrite(str(arguments.out / f"{number:05}.webp"), cutout, [cv2.IMWRITE_WEBP_QUALITY, 95])
    print(f"{len(cutouts)} cut-outs")


if __name__ == "__main__":
    main()
