"""Endless training pictures, each tiled from photos at random scales. Shares and ranges are assumptions."""

import math
import random
from collections.abc import Iterator
from itertools import accumulate

import cv2
import numpy as np
from torch.utils.data import IterableDataset

from training.detector.occlusion import draw_fence, paste_obstacle, paste_people
from training.detector.photos import Photo, areas

SIDE_PX = 320
MOST_BOXES = 48
SMALLEST_SCORED_PX = 11
# Heights that people are brought to: log-normal, around those in a mast's frame once it is resized for the network.
TYPICAL_HEIGHT_PX, HEIGHT_SPREAD = 62, 0.8
# Walkers in the street are what a node sees; views from aircraft and stands are not. Other sources weigh 1.
SOURCE_WEIGHTS = {
    "crosswalk": 2.0,
    "inria": 2.0,
    "coco_rf": 1.3,
    "openimages_rf": 1.3,
    "overhead": 0.4,
    "hit_uav_thermal": 0.4,
    "indoor_lowlight": 0.4,
    "lowres_outdoor": 0.6,
    "voc2007_empty": 0.7,
}
RENDERED_SHARE = 0.1


class Mosaics(IterableDataset):
    """Yields a BGR square and MOST_BOXES rows of x1, y1, x2, y2, scored, padded with zeros."""

    def __init__(self, photos: list[Photo], rendered: list[Photo], cutouts: list[np.ndarray]) -> None:
        self._photos, self._rendered, self._cutouts = photos, rendered, cutouts
        self._weights = list(accumulate(SOURCE_WEIGHTS.get(photo.source, 1.0) for photo in photos))
        self._empty = [photo.image for photo in photos if not len(photo.boxes)]

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        cv2.setNumThreads(1)
        while True:
            yield self._mosaic()

    def _mosaic(self) -> tuple[np.ndarray, np.ndarray]:
        image: np.ndarray = np.zeros((SIDE_PX, SIDE_PX, 3), np.uint8)
        split = random.randint(SIDE_PX // 3, SIDE_PX * 2 // 3) if random.random() < 0.35 else SIDE_PX
        boxes = np.vstack(self._fill(image, 0, 0, split, SIDE_PX) + self._fill(image, split, 0, SIDE_PX, SIDE_PX))
        if self._cutouts and random.random() < 0.5:
            boxes = paste_people(image, boxes, self._cutouts, random.randint(1, 5))
        for _ in range(random.choice((0, 0, 0, 1, 2))):
            boxes = paste_obstacle(image, boxes, random.choice(self._empty))
        if random.random() < 0.08:
            draw_fence(image)
        if random.random() < 0.5:
            image, boxes[:, [0, 2]] = cv2.flip(image, 1), SIDE_PX - boxes[:, [2, 0]]
        boxes[boxes[:, 3] - boxes[:, 1] < SMALLEST_SCORED_PX, 4] = 0
        rows = np.zeros((MOST_BOXES, 5), np.float32)
        rows[: len(boxes)] = boxes[np.argsort(-areas(boxes))[:MOST_BOXES]]
        return degraded(image), rows

    def _fill(self, image: np.ndarray, x1: int, y1: int, x2: int, y2: int) -> list[np.ndarray]:
        """Puts one photo in the region's corner and others in what it leaves. Returns the boxes of each."""
        if min(x2 - x1, y2 - y1) < 32:
            return []
        if self._rendered and random.random() < RENDERED_SHARE:
            photo = random.choice(self._rendered)
        else:
            photo = random.choices(self._photos, cum_weights=self._weights)[0]
        piece, boxes = random_piece(photo, x2 - x1, y2 - y1)
        right, bottom = x1 + piece.shape[1], y1 + piece.shape[0]
        image[y1:bottom, x1:right] = piece
        boxes[:, :4] += (x1, y1, x1, y1)
        return [boxes, *self._fill(image, right, y1, x2, bottom), *self._fill(image, x1, bottom, x2, y2)]


def random_piece(photo: Photo, most_width: int, most_height: int) -> tuple[np.ndarray, np.ndarray]:
    """A rescaled part of a photo, around one of its people if it has any, and the boxes in that part."""
    size = np.array(photo.image.shape[1::-1])
    people = photo.boxes[photo.boxes[:, 4] > 0]
    scale, focus = 2 ** random.uniform(-0.7, 0.9), size * (random.random(), random.random())
    if len(people):
        x1, y1, x2, y2, _ = random.choice(people)
        wanted = min(TYPICAL_HEIGHT_PX * math.exp(random.gauss(0, HEIGHT_SPREAD)), 1.15 * most_height)
        scale, focus = min(max(wanted / max(y2 - y1, 1), 0.3), 2.2), np.array([x1 + x2, y1 + y2]) / 2
    scales = scale * np.array([math.exp(random.uniform(-0.18, 0.15)), 1])
    span = np.minimum(size, np.ceil((most_width, most_height) / scales)).astype(int)
    start = (focus - span * (random.uniform(0.1, 0.9), random.uniform(0.3, 0.7))).clip(0, size - span).astype(int)
    target = np.minimum(np.rint(span * scales), (most_width, most_height)).astype(int)
    piece = photo.image[start[1] : start[1] + span[1], start[0] : start[0] + span[0]]
    smooth = scale < 0.7 and random.random() < 0.5
    piece = cv2.resize(piece, target.tolist(), interpolation=cv2.INTER_AREA if smooth else cv2.INTER_LINEAR)

    boxes = photo.boxes.copy()
    boxes[:, :4] = ((boxes[:, :4].reshape(-1, 2, 2) - start).clip(0, span) * (target / span)).reshape(-1, 4)
    shown = areas(boxes) / (areas(photo.boxes) * (target / span).prod() + 1e-6)
    boxes[shown < 0.35, 4] = 0
    return piece, boxes[shown > 0.02]


def degraded(image: np.ndarray) -> np.ndarray:
    """Now and then: soft focus, the smear of a pan, JPEG blocks, or clothes of other colours."""
    if (draw := random.random()) < 0.1:
        image = cv2.GaussianBlur(image, (5, 5), random.uniform(0.5, 1.3))
    elif draw < 0.2:
        image = cv2.blur(image, (random.choice((3, 3, 5, 7)), 1))
    if random.random() < 0.12:
        _, packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, random.randint(25, 75)])
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    if random.random() < 0.08:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    return image
