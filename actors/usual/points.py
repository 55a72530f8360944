"""Follows points on whatever moves, person or not, by sparse Lucas-Kanade optical flow."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.usual.movement import CELL_PX, STILL, Movement, Size

SPAN_S = 0.6
"""A velocity is taken over about one step of a walker, so that the swing of a limb averages out."""
MOST_POINTS = 260
"""Bounds the cost of a frame. A busy walkway of the UCSD clips has about 200."""
CHANGE_LEVELS = 10
"""A change of grey level that compression and daylight noise seldom reach."""
NOISE_FACTOR = 1.7
"""In a noisy picture a cell must change this many times as much as the median cell."""
ROUND_TRIP_PX = 1.0
"""A point followed forwards and then back must land this near to its start."""
NEIGHBOUR_PX = 3 * CELL_PX
FEWEST_ANCHORS = 12
SHAKE_PX = 0.15
"""A smaller shift of the whole picture is within the error of measuring it."""

Pixels = NDArray[np.float32]


class PointTracker:
    """Seeds points where the picture changes, and drops them when they are lost or come to rest."""

    def __init__(self, size: Size) -> None:
        self._size = size
        columns, rows = np.meshgrid(np.linspace(0.06, 0.94, 8) * size[0], np.linspace(0.08, 0.92, 5) * size[1])
        self._anchors = np.column_stack((columns.ravel(), rows.ravel())).astype(np.float32)
        self.forget()

    def forget(self) -> None:
        """The next picture does not follow the last."""
        self._grey: Image | None = None
        self._times_s: list[float] = []  # newest first, like the second axis of the paths
        self._paths: Pixels = np.zeros((0, 1, 2), np.float32)
        self._steps: NDArray[np.intp] = np.zeros(0, np.intp)

    def follow(self, image: Image, time_s: float) -> Movement:
        """The points that could be followed from the last picture into this one."""
        grey = _shrink(image, self._size)
        last, self._grey = self._grey, grey
        if last is None:
            self._times_s = [time_s]
            return STILL
        last = _relit(last, grey)
        self._reseed(cv2.blur(cv2.absdiff(last, grey), (3, 3)))
        self._advance(last, grey, time_s - self._times_s[0])
        self._times_s = [time_s, *self._times_s]
        kept = max(2, sum(time_s - then_s < SPAN_S + 0.03 for then_s in self._times_s))
        self._times_s, self._paths = self._times_s[:kept], self._paths[:, :kept]

        oldest = np.minimum(self._steps, kept - 1)
        span_s = time_s - np.array(self._times_s)[oldest]
        at_px: Floats = self._paths[:, 0].astype(float)
        return Movement(at_px, (at_px - self._paths[np.arange(len(oldest)), oldest]) / span_s[:, None], span_s)

    def _reseed(self, change: cv2.typing.MatLike) -> None:
        """Keeps the oldest point of each cell that still changes, and seeds the changed cells that have none."""
        middle, columns = CELL_PX // 2, self._size[0] // CELL_PX
        peaks = cv2.dilate(change, np.ones((CELL_PX, CELL_PX), np.uint8))[middle::CELL_PX, middle::CELL_PX].ravel()
        median = np.searchsorted(np.bincount(peaks).cumsum(), len(peaks) / 2)
        threshold = max(CHANGE_LEVELS, NOISE_FACTOR * float(median))

        x, y = (self._paths[:, 0] / CELL_PX).astype(int).T
        taken, first = np.unique(y * columns + x, return_index=True)
        kept = np.sort(first[peaks[taken] > threshold / 2])
        peaks[taken] = 0
        free = np.flatnonzero(peaks > threshold)
        room = MOST_POINTS - len(kept)
        if len(free) > room:
            free = free[np.argsort(-peaks[free].astype(int), kind="stable")[:room]]

        row, column = np.divmod(free, columns)
        cells = change.reshape(-1, CELL_PX, columns, CELL_PX)[row, :, column].reshape(-1, CELL_PX**2)
        down, across = np.divmod(cells.argmax(axis=1), CELL_PX)
        seeds = np.empty((len(free), *self._paths.shape[1:]), np.float32)
        seeds[..., 0], seeds[..., 1] = (column * CELL_PX + across)[:, None], (row * CELL_PX + down)[:, None]
        self._paths = np.concatenate((self._paths[kept], seeds))
        self._steps = np.concatenate((self._steps[kept], np.zeros(len(free), np.intp)))

    def _expected_shifts(self, step_s: float) -> Pixels:
        """A point keeps its velocity. A new one takes its nearest neighbour's, or a runner's would all be lost."""
        start, known = self._paths[:, 0], np.count_nonzero(self._steps)
        if not known:
            return np.zeros_like(start)
        shifts = (start - self._paths[:, 1]) * np.float32(step_s / (self._times_s[0] - self._times_s[1]))
        x, y = start.T.copy()
        squares = (x[known:, None] - x[:known]) ** 2 + (y[known:, None] - y[:known]) ** 2
        shifts[known:] = shifts[squares.argmin(axis=1)] * (squares.min(axis=1) < NEIGHBOUR_PX**2)[:, None]
        return shifts

    def _advance(self, last: Image, grey: Image, step_s: float) -> None:
        """Adds to each path where it is now. The past moves with the picture, so that a shake adds no speed."""
        count, start = len(self._paths), self._paths[:, 0]
        if not count:
            self._paths = np.zeros((0, len(self._times_s) + 1, 2), np.float32)
            return
        guess = self._expected_shifts(step_s)
        landed, found = _flow(
            last, grey, np.concatenate((start, self._anchors)), np.concatenate((start + guess, self._anchors))
        )
        shake = _shake((landed[count:] - self._anchors)[found[count:]])
        landed, found = landed[:count], found[:count]
        back, returned = _flow(grey, last, landed, landed - guess)
        found &= returned & (np.hypot(*(back - start).T) < ROUND_TRIP_PX)
        found &= ((landed >= 0) & (landed < np.subtract(self._size, 1))).all(axis=1)
        self._paths = np.concatenate((landed[:, None], self._paths + shake), axis=1)[found]
        self._steps = self._steps[found] + 1


def _shrink(image: Image, size: Size) -> Image:
    """The grey working picture. A large one is sampled at twice that size first, so its cost has a bound."""
    if image.shape[1] > 2 * size[0]:
        double = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
        return np.asarray(cv2.resize(cv2.cvtColor(double, cv2.COLOR_BGR2GRAY), size), np.uint8)
    return np.asarray(cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), size), np.uint8)


def _relit(last: Image, grey: Image) -> Image:
    """The last picture under this one's light: optical flow would read a change of exposure as motion."""
    ratios = ((grey[::8, ::8] + np.float32(0.5)) / (last[::8, ::8] + np.float32(0.5))).ravel()
    gain = float(np.partition(ratios, len(ratios) // 2)[len(ratios) // 2])
    return last if gain == 1 else np.asarray(cv2.convertScaleAbs(last, alpha=gain), np.uint8)


def _flow(before: Image, after: Image, start: Pixels, guess: Pixels) -> tuple[Pixels, NDArray[np.bool_]]:
    landed, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        start,
        guess,
        winSize=(9, 9),
        maxLevel=2,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
    )
    return np.asarray(landed, np.float32), found.ravel() > 0


def _shake(shifts: Pixels) -> Pixels:
    """How far the whole picture moved, from the shifts of points spread evenly over it."""
    if len(shifts) >= FEWEST_ANCHORS:
        median: Pixels = np.sort(shifts, axis=0)[len(shifts) // 2]
        if np.hypot(*median) > SHAKE_PX:
            return median
    return np.zeros(2, np.float32)
