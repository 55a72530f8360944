"""A panorama from a head's sweep. Its grid is the head's own, so finding north moves no pixel."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel

from actors.arrays import Floats, Image
from actors.errors import InputError
from actors.geometry import Point, Pose, View
from hardware.checkup.handling import Eye, Neck
from hardware.checkup.north import Mounting, bearing
from twin.output.saved import read_saved
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario

FORMAT = 1
SWEEP, GRID = "sweep.jpg", "sweep.json"

_PX_PER_DEG = 10  # about that of the default camera
_STEP_VIEWS, _TOP_DEG, _BOTTOM_DEG = 0.75, 15.0, -40.0
_MOST_STOPS = 200


class Grid(BaseModel):
    """Columns run from a bare pan of -180°, and rows down from `top_deg`, a bare tilt."""

    format: int = FORMAT
    top_deg: float
    px_per_deg: float = _PX_PER_DEG


class Panorama(NamedTuple):
    image: Image
    grid: Grid

    def bare(self, pixel: Point) -> Point:
        (x, y), (height, width) = pixel, self.image.shape[:2]
        if not (0 <= x <= width and 0 <= y <= height):
            raise InputError(f"pixel {x:g},{y:g} lies outside the panorama: pick it on the whole {width} x {height}")
        return x / self.grid.px_per_deg - 180, self.grid.top_deg - y / self.grid.px_per_deg

    def pixels(self, bare: Sequence[Point]) -> Floats:
        return np.asarray((np.array(bare) * (1, -1) + (180, self.grid.top_deg)) * self.grid.px_per_deg, float)

    def save(self, folder: Path) -> None:
        write_picture(folder / SWEEP, self.image)
        (folder / GRID).write_text(self.grid.model_dump_json() + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Panorama | None":
        if not (folder / GRID).exists():
            return None
        grid = read_saved(folder / GRID, FORMAT, Grid, "calibrate")
        try:
            image = cv2.imdecode(np.fromfile(folder / SWEEP, np.uint8), cv2.IMREAD_COLOR)
        except (OSError, cv2.error):
            image = None
        if image is None or image.shape[1] != round(360 * grid.px_per_deg):
            raise InputError(f"{SWEEP} and {GRID} in {folder} cannot be used: sweep again, with --only panorama")
        return cls(np.asarray(image, np.uint8), grid)


def write_picture(path: Path, image: Image) -> None:
    path.write_bytes(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes())


def sweep(neck: Neck, eye: Eye, scenario: Scenario, node: Node) -> tuple[Panorama, int]:
    """With the number of pictures in it. The head stops for each, and goes low enough to show every zone."""
    camera, mounting, (height, width) = node.camera, Mounting.of(neck.unit), eye.next().image.shape[:2]
    corners = (point for zone in scenario.zones if zone.units == "m" for point in zone.outline)
    lowest_deg = min((bearing(node.at, (*point, 0)).tilt_deg - 5 for point in corners), default=0)
    half_deg = math.degrees(math.atan(height / 2 / View(width, height, camera.fov_deg).focal_px))
    canvas = Canvas(_TOP_DEG, max(min(lowest_deg, _BOTTOM_DEG), -90))
    stops = list(_stops(neck, camera.fov_deg, half_deg, canvas.bottom_deg))
    if len(stops) > _MOST_STOPS:
        raise InputError(
            f"this lens needs {len(stops)} pictures, and {_MOST_STOPS} is the most: narrow the head's limits"
        )
    for pan_deg, tilt_deg in stops:
        reached = neck.move(neck.gearing.to_site(pan_deg, tilt_deg, 0))
        neck.require_working()
        [(pan_deg, tilt_deg)] = mounting.to_bare([reached])
        view = View(width, height, camera.fov_deg, Pose(pan_deg, tilt_deg + mounting.tilt_zero_deg))
        canvas.add(eye.settled(camera.delay).image, view)
    return Panorama(canvas.image(), Grid(top_deg=_TOP_DEG - mounting.tilt_zero_deg)), len(stops)


def _stops(neck: Neck, fov_deg: float, half_deg: float, bottom_deg: float) -> Iterator[Point]:
    """In the mount's terms. Rows run to and fro."""
    (left, right), tilt_limits, _ = neck.gearing.limits
    high, low = np.clip((_TOP_DEG - 0.8 * half_deg, min(bottom_deg + 0.8 * half_deg, 0)), *tilt_limits).tolist()
    endless = right - left >= 360
    left = neck.start.pan_deg if math.isinf(left) else left
    span_deg = 360 if endless else right - left
    for row, tilt in enumerate(np.linspace(high, low, math.ceil(abs(high - low) / (2 * half_deg * _STEP_VIEWS)) + 1)):
        widest = math.cos(math.radians(max(abs(tilt) - half_deg, 0)))
        gaps = math.ceil(span_deg * widest / (fov_deg * _STEP_VIEWS))
        pans = np.linspace(left, left + span_deg, gaps + (not endless), endpoint=not endless).tolist()
        yield from ((pan, float(tilt)) for pan in pans[:: (-1) ** row])


class Canvas:
    """Pictures are placed by their views alone, and fade into each other. What none shows stays black."""

    def __init__(self, top_deg: float, bottom_deg: float) -> None:
        self._top_deg, self.bottom_deg = top_deg, bottom_deg
        self._sums = np.zeros((round((top_deg - bottom_deg) * _PX_PER_DEG), 360 * _PX_PER_DEG, 4), np.float32)

    def add(self, image: Image, view: View) -> None:
        (rows, columns, _), size = self._sums.shape, np.array([view.width, view.height])
        tilts = np.radians(self._top_deg - (np.arange(rows) + 0.5) / _PX_PER_DEG)
        pans = np.radians((np.arange(columns) + 0.5) / _PX_PER_DEG - 180)
        coarse = self._weights(view.project(_directions(pans[::10], tilts[::10]))[0], size) > 0
        grown = cv2.dilate(coarse.astype(np.uint8), np.ones((3, 3), np.uint8))
        if not grown.any():
            return
        near_rows, near_columns = (np.repeat(grown.any(axis), 10)[:n] for axis, n in ((1, rows), (0, columns)))
        pixels = view.project(_directions(pans[near_columns], tilts[near_rows]))[0]
        weights = self._weights(pixels, size)[..., None]
        places = np.clip(pixels - 0.5, -1, size).astype(np.float32)
        colours = cv2.remap(image, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        self._sums[np.ix_(near_rows, near_columns)] += np.concatenate([colours * weights, weights], axis=2)

    def image(self) -> Image:
        return np.asarray(np.rint(self._sums[..., :3] / np.maximum(self._sums[..., 3:], 1e-20)), np.uint8)

    @staticmethod
    def _weights(pixels: Floats, size: Floats) -> Floats:
        inside = np.maximum(1 - np.abs(2 * pixels / size - 1), 0)
        return np.asarray(np.square(np.square(inside[..., 0] * inside[..., 1])), np.float32)


def _directions(pans: Floats, tilts: Floats) -> Floats:
    level, up = np.cos(tilts)[:, None], np.sin(tilts)[:, None]
    return np.stack(np.broadcast_arrays(np.sin(pans) * level, np.cos(pans) * level, up), axis=2)
