"""Someone else's detections, from a MOTChallenge file, in the detector's place."""

import math
from pathlib import Path

import numpy as np

from actors.arrays import Image
from actors.errors import InputError
from actors.ports import Done
from actors.vision.jobs import Detect, Detected
from twin.spool import Spool
from twin.tables import Block, Column, read_table
from twin.trajectories import MOST_AT_ONCE

_COLUMNS = (
    Column(("frame", "frame_id", "frame_number")),
    Column(("left", "bb_left", "bbox_left", "x1", "x_min", "x"), "px"),
    Column(("top", "bb_top", "bbox_top", "y1", "y_min", "y"), "px"),
    Column(("width", "bb_width", "bbox_width", "w"), "px"),
    Column(("height", "bb_height", "bbox_height", "h"), "px"),
    Column(("score", "conf", "confidence")),
)
_BARE = (0, 2, 3, 4, 5, 6)
_FARTHEST_PX, _LAST_FRAME = 100_000, 10**9
# In an order of its own, so that the order of the rows changes nothing.
_OF_A_FRAME = "SELECT x1, y1, x2, y2, score FROM boxes WHERE frame = ? ORDER BY score DESC, x1, y1, x2, y2"


class GivenDetections:
    """Rows are frame, id, left, top, width, height, score. A score of -1 stands for none, and counts as sure."""

    name = "detect"
    serves = Detect

    def __init__(self, path: Path) -> None:
        self._spool = spool = Spool(path)
        with spool.filling():
            spool.execute("CREATE TABLE boxes (frame, x1, y1, x2, y2, score)")
            largest_px = max((self._add(block) for block in read_table(path, _COLUMNS, bare=_BARE)), default=math.inf)
            spool.execute("CREATE INDEX by_frame ON boxes (frame)")
        if largest_px <= 1:
            raise InputError(f"{path} has no box larger than a pixel: give pixels, not shares of the picture")
        for [frame] in spool.execute("SELECT frame FROM boxes GROUP BY frame HAVING count(*) > ?", [MOST_AT_ONCE]):
            raise InputError(f"{path} has over {MOST_AT_ONCE:,} boxes in frame {frame:.0f}: keep the surest")
        self.last_frame = int(spool.execute("SELECT max(frame) FROM boxes").fetchone()[0] or 0)

    def run(self, image: Image, request: Detect) -> Done:
        boxes = self._spool.execute(_OF_A_FRAME, [request.frame_number]).fetchall()
        return Done(Detected(np.array(boxes, np.float32).reshape(-1, 5)))

    def _add(self, block: Block) -> float:
        """Returns the longest side of a box."""
        frames, corners, sizes, scores = np.split(block.numbers, [1, 3, 5], axis=1)
        frames, scores = frames.ravel(), scores.ravel()
        counted = (frames >= 1) & (frames <= _LAST_FRAME) & (frames % 1 == 0)
        block.require(counted, "frame {0:g}: frames are whole numbers that count from 1")
        block.require((scores >= 0) & (scores <= 1) | (scores == -1), "a score of {5:g}: scale the scores from 0 to 1")
        block.require(sizes.min(axis=1) > 0, "a box of {3:g} x {4:g}: delete the row")
        near = abs(block.numbers[:, 1:5]).max(axis=1) <= _FARTHEST_PX
        block.require(near, "a box of {3:g} x {4:g} at {1:g}, {2:g} fits no picture: give pixels")
        rows = np.c_[frames, corners, corners + sizes, abs(scores)].tolist()
        self._spool.executemany("INSERT INTO boxes VALUES (?, ?, ?, ?, ?, ?)", rows)
        return float(sizes.max())
