"""Someone else's detections, from a MOTChallenge file, in the detector's place."""

from pathlib import Path

import numpy as np

from actors.arrays import Image
from actors.errors import InputError
from actors.ports import Done
from actors.vision.jobs import Detect, Detected
from twin.tables import Column, read_table
from twin.trajectories import MOST_AT_ONCE

_COLUMNS = (
    Column(("frame", "frame_id", "frame_number")),
    Column(("left", "bb_left", "bbox_left", "x1", "x_min", "x"), "px"),
    Column(("top", "bb_top", "bbox_top", "y1", "y_min", "y"), "px"),
    Column(("width", "bb_width", "bbox_width", "w"), "px"),
    Column(("height", "bb_height", "bbox_height", "h"), "px"),
    Column(("score", "conf", "confidence")),
)
_FARTHEST_PX, _LAST_FRAME = 100_000, 10**9


class GivenDetections:
    """Rows are frame, id, left, top, width, height, score. A score of -1 stands for none, and counts as sure."""

    name = "detect"
    serves = Detect

    def __init__(self, path: Path) -> None:
        table = read_table(path, _COLUMNS, bare=(0, 2, 3, 4, 5, 6))
        frames, corners, sizes, scores = np.split(table.numbers, [1, 3, 5], axis=1)
        frames, scores = frames.ravel(), scores.ravel()
        counted = (frames >= 1) & (frames <= _LAST_FRAME) & (frames % 1 == 0)
        table.require(counted, "frame {0:g}: frames are whole numbers that count from 1")
        table.require((scores >= 0) & (scores <= 1) | (scores == -1), "a score of {5:g}: scale the scores from 0 to 1")
        table.require(sizes.min(axis=1) > 0, "a box of {3:g} x {4:g}: delete the row")
        near = abs(table.numbers[:, 1:5]).max(axis=1) <= _FARTHEST_PX
        table.require(near, "a box of {3:g} x {4:g} at {1:g}, {2:g} fits no picture: give pixels")
        if table.lines and sizes.max() <= 1:
            raise InputError(f"{path} has no box larger than a pixel: give pixels, not shares of the picture")
        boxes = np.c_[corners, corners + sizes, abs(scores)]
        order = np.lexsort((*boxes.T[3::-1], -boxes[:, 4], frames))  # so that the order of the rows changes nothing
        self._frames, self._boxes = frames[order], boxes[order].astype(np.float32)
        for frame in self._frames[MOST_AT_ONCE:][self._frames[MOST_AT_ONCE:] == self._frames[:-MOST_AT_ONCE]][:1]:
            raise InputError(f"{path} has over {MOST_AT_ONCE:,} boxes in frame {frame:.0f}: keep the surest")
        self.last_frame = int(frames.max(initial=0))

    def run(self, image: Image, request: Detect) -> Done:
        first, end = np.searchsorted(self._frames, [request.frame_number - 0.5, request.frame_number + 0.5])
        return Done(Detected(self._boxes[first:end].copy()))
