"""Learns what is usual in a fixed view from ordinary footage, without labels."""

import numpy as np

from actors.arrays import Boxes, Floats, Image
from actors.errors import InputError
from actors.usual.fitting import fit_build, fit_log_pace
from actors.usual.model import Usual
from actors.usual.movement import Size, working_size
from actors.usual.observer import Observer, Step

LEAST_FOOTAGE_S = 2.0
PERSON_SCORE = 0.2
CONFIDENT_SCORE = 0.4
"""Points within boxes of the first score are on people. Boxes of the second teach how large people are."""
MOST_ROWS = 60_000


class _Sample:
    """An even sample of a stream of rows, in fixed memory: when it is full, every second row goes."""

    def __init__(self, columns: int) -> None:
        self._rows = np.zeros((MOST_ROWS, columns))
        self._count = self._offered = 0
        self.stride = 1

    @property
    def rows(self) -> Floats:
        return self._rows[: self._count]

    def add(self, rows: Floats) -> None:
        while self._count + len(taken := rows[-self._offered % self.stride :: self.stride]) > MOST_ROWS:
            half = self.rows[::2].copy()
            self._count, self.stride = len(half), 2 * self.stride
            self._rows[: self._count] = half
        self._rows[self._count : self._count + len(taken)] = taken
        self._count += len(taken)
        self._offered += len(rows)


class Learner:
    """Takes the frames of one view in order. Its memory does not grow with their number."""

    def __init__(self) -> None:
        self._observer: Observer | None = None
        self._size: Size = (0, 0)
        self._footage_s = 0.0
        self._on_people, self._elsewhere, self._boxes = _Sample(5), _Sample(5), _Sample(4)

    def add(self, image: Image, time_s: float, boxes: Boxes) -> None:
        """Raises InputError for a picture of another size than the first."""
        height, width = image.shape[:2]
        if self._observer is None:
            self._observer, self._size = Observer(working_size(width / height), fixed=True), (width, height)
        if (width, height) != self._size:
            raise InputError(
                f"the footage has pictures of {self._size[0]} x {self._size[1]} and of {width} x {height}: "
                "learn from one view of one camera at a time"
            )
        step = self._observer.observe(image, time_s, boxes)
        if step is not None:
            self._footage_s += step.duration_s
            self._add_movement(step)
            self._add_boxes(step.boxes, self._observer.size)

    def cut(self) -> None:
        """The next frame does not follow the last: it starts another clip or stretch."""
        if self._observer is not None:
            self._observer.cut()

    def finish(self) -> Usual:
        """Raises InputError if there was too little footage."""
        if self._observer is None or self._footage_s < LEAST_FOOTAGE_S - 1e-6:
            raise InputError(
                f"{self._footage_s:.1f} s of footage is too little to learn a view from: give at least "
                f"{LEAST_FOOTAGE_S:.0f} s at 1 fps or more, and if you can some minutes with people passing"
            )
        size = self._observer.size
        build = fit_build(self._boxes.rows, size)
        on_people, elsewhere = (kept.rows * (1, 1, 1, 1, kept.stride) for kept in (self._on_people, self._elsewhere))
        log_pace = fit_log_pace(on_people, elsewhere, build, size)
        return Usual(self._size[0] / self._size[1], round(self._footage_s, 3), log_pace, build)

    def _add_movement(self, step: Step) -> None:
        movement = step.movement.settled()
        log_speed, seconds = np.log(movement.speed_px_s), np.full(len(movement.span_s), step.duration_s)
        rows = np.column_stack((movement.midway_px, movement.heading_rad, log_speed, seconds))
        people = step.boxes[step.boxes[:, 4] >= PERSON_SCORE, None]
        on_people = ((movement.at_px >= people[..., :2]) & (movement.at_px <= people[..., 2:4])).all(axis=2).any(axis=0)
        self._on_people.add(rows[on_people])
        self._elsewhere.add(rows[~on_people])

    def _add_boxes(self, boxes: Floats, size: Size) -> None:
        uncut = (boxes[:, :2] > 2).all(axis=1) & (boxes[:, 2:4] < np.subtract(size, 2)).all(axis=1)
        near, far = np.hsplit(boxes[uncut & (boxes[:, 4] >= CONFIDENT_SCORE), :4], 2)
        self._boxes.add(np.column_stack(((near + far) / 2, far - near)))
