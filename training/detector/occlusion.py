"""Puts people, obstacles and fences in front of a picture. Shares and ranges are assumptions.

A partly hidden person keeps their whole box, because tracking and ranging need the feet even where they are hidden.
"""

import random

import cv2
import numpy as np

from training.detector.photos import areas, intersections

MOST_HIDDEN_SHARE = 0.8


def paste_people(image: np.ndarray, boxes: np.ndarray, cutouts: list[np.ndarray], count: int) -> np.ndarray:
    """Pastes cut-outs, most of them just in front of someone of their size, and returns all boxes."""
    side = len(image)
    for _ in range(count):
        upright = boxes[(boxes[:, 4] > 0) & (boxes[:, 3] - boxes[:, 1] > 1.8 * (boxes[:, 2] - boxes[:, 0]))]
        if len(upright) and random.random() < 0.65:
            x1, y1, x2, y2, _ = random.choice(upright)
            height = (y2 - y1) * random.uniform(0.92, 1.3)
            centre = (x1 + x2) / 2 + random.choice((-1, 1)) * height * random.uniform(0.1, 0.42)
            feet = y2 + height * random.uniform(0, 0.2)
        else:
            height = 18 * 11 ** random.random()
            centre, feet = random.uniform(0, side), random.uniform(height, side)
        box = paste(image, random.choice(cutouts), centre, feet, max(12, round(height)))
        if box is not None:
            boxes = np.vstack([unscore_hidden(boxes, box), box])
    return boxes


def paste(image: np.ndarray, cutout: np.ndarray, centre: float, feet: float, height: int) -> np.ndarray | None:
    """Blends one cut-out in and returns its box, or None if too little of it would be in the picture."""
    width = max(3, round(height * cutout.shape[1] / cutout.shape[0] * random.uniform(0.88, 1.12)))
    left, top = round(centre - width / 2), round(feet - height)
    x1, y1, x2, y2 = np.clip((left, top, left + width, top + height), 0, len(image)).tolist()
    if (x2 - x1) * (y2 - y1) < 0.5 * width * height:
        return None
    cutout = cv2.resize(cutout, (width, height), interpolation=cv2.INTER_AREA)
    if random.random() < 0.5:
        cutout = cv2.flip(cutout, 1)
    cutout = cutout[y1 - top : y2 - top, x1 - left : x2 - left]
    alpha = cutout[..., 3].astype(np.float32) / 255
    colours = cv2.convertScaleAbs(cv2.cvtColor(cutout, cv2.COLOR_BGRA2BGR), alpha=random.uniform(0.6, 1.15))
    image[y1:y2, x1:x2] = cv2.blendLinear(colours, image[y1:y2, x1:x2], alpha, 1 - alpha)
    return np.array([[x1, y1, x2, y2, 1]], np.float32)


def unscore_hidden(boxes: np.ndarray, cover: np.ndarray) -> np.ndarray:
    boxes[intersections(boxes, cover)[:, 0] > MOST_HIDDEN_SHARE * areas(boxes), 4] = 0
    return boxes


def paste_obstacle(image: np.ndarray, boxes: np.ndarray, texture: np.ndarray) -> np.ndarray:
    """Covers someone's legs or side with a piece of an empty picture, or stands such a piece anywhere."""
    side = len(image)
    if len(boxes) and random.random() < 0.7:
        x1, y1, x2, y2, _ = random.choice(boxes)
    else:
        x1, y1, size = random.uniform(0, side), random.uniform(0, side), random.uniform(20, 150)
        x2, y2 = x1 + size / 3, y1 + size
    width, height = x2 - x1, y2 - y1
    if random.random() < 0.5:
        reach = width * random.uniform(0, 1.5)
        corners = (x1 - reach, y2 - height * random.uniform(0.15, 0.45), x2 + width - reach / 2, y2 + height * 0.1)
    else:
        left = x1 + width * random.uniform(-0.2, 0.8)
        corners = (left, y1 - height * random.random(), left + width * random.uniform(0.1, 0.45), y2 + height * 0.2)
    x1, y1, x2, y2 = np.clip(corners, 0, side).astype(int).tolist()
    if x2 <= x1 or y2 <= y1:
        return boxes
    row, column = random.randrange(texture.shape[0] // 2), random.randrange(texture.shape[1] // 2)
    image[y1:y2, x1:x2] = cv2.resize(texture[row : row + y2 - y1, column : column + x2 - x1], (x2 - x1, y2 - y1))
    return unscore_hidden(boxes, np.array([[x1, y1, x2, y2]], np.float32))


def draw_fence(image: np.ndarray) -> None:
    """Draws a band of see-through bars or diamond mesh."""
    side = len(image)
    top = random.randrange(side * 3 // 4)
    band = image[top : top + random.randint(side // 6, side)]
    wires, height, colour = band.copy(), len(band), (random.randint(20, 220),) * 3
    pitch, slopes = random.randint(5, 18), random.choice([(0,), (-1, 1)])
    lines = [((x, 0), (x + slope * height, height)) for slope in slopes for x in range(-height, side + height, pitch)]
    lines += [((0, y), (side, y)) for y in (1, height - 2)]
    cv2.polylines(wires, list(np.array(lines, np.int32)), False, colour)
    opacity = random.uniform(0.3, 0.9)
    band[:] = cv2.addWeighted(wires, opacity, band, 1 - opacity, 0)
