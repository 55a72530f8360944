"""Someone else's detections, from a MOTChallenge file, in the detector's place."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from actors.arrays import Image
from actors.errors import InputError
from actors.ports import Done
from actors.vision.jobs import Detect, Detected
from twin.tables import leading_numbers


class GivenDetections:
    """Rows are frame, id, left, top, width, height, score. A score of -1 stands for none, and counts as sure."""

    name = "detect"
    serves = Detect

    def __init__(self, path: Path) -> None:
        self._rows: defaultdict[int, list[list[float]]] = defaultdict(list)
        for line, (frame, _, left, top, width, height, score) in leading_numbers(path, 7):
            if frame < 1 or frame % 1:
                raise InputError(f"{path}, line {line}: frame {frame:g}: frames are whole numbers that count from 1")
            if not (0 <= score <= 1 or score == -1):
                raise InputError(f"{path}, line {line}: a score of {score:g}: scale the scores to run from 0 to 1")
            if min(width, height) <= 0:
                raise InputError(f"{path}, line {line}: a box of {width:g} x {height:g}: delete the row")
            self._rows[int(frame)].append([left, top, left + width, top + height, abs(score)])
        self.last_frame = max(self._rows, default=0)

    def run(self, image: Image, request: Detect) -> Done:
        rows = sorted(self._rows.get(request.frame_number, []), key=lambda row: (-row[4], row))
        return Done(Detected(np.array(rows, np.float32).reshape(-1, 5)))
