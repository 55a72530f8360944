"""A table of trajectories in the place of camera, detector and tracker."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from actors.geometry import View
from actors.messages import Frame, Track, Tracks
from twin.trajectories import spool_trajectories

_OF_PEOPLE = "SELECT count(DISTINCT number(name)) = count(*), min(start_s) FROM people"
# Each sample with its person's last, in the order of play. A first sample is its own last.
_STEPS = """
CREATE TABLE steps AS
SELECT time_s, CASE WHEN ? THEN number(name) ELSE people.rowid END AS identity, x_m, y_m,
    lag(time_s, 1, time_s) OVER own AS before_s, lag(x_m, 1, x_m) OVER own, lag(y_m, 1, y_m) OVER own
FROM people JOIN samples USING (name)
WINDOW own AS (PARTITION BY name ORDER BY time_s) ORDER BY time_s, identity
"""
_MEDIAN_STEP = """
WITH moves AS (SELECT time_s - before_s AS step_s FROM steps WHERE time_s > before_s)
SELECT avg(step_s) FROM (
    SELECT step_s FROM moves ORDER BY step_s
    LIMIT (SELECT 2 - count(*) % 2 FROM moves) OFFSET (SELECT (count(*) - 1) / 2 FROM moves)
)
"""


class TrajectoryFrames:
    """People keep their numbers, or are numbered in order if they have names.

    A frame is one round of samples. Someone sampled later in the round is placed where they were at its start.
    """

    def __init__(self, path: Path) -> None:
        self._spool = spool = spool_trajectories(path)
        spool.create_function("number", 1, lambda name: int(name) if name.isdecimal() and len(name) < 19 else None)
        with spool.filling():
            [[numbered, start_s]] = spool.execute(_OF_PEOPLE)
            spool.execute(_STEPS, [numbered])
            [[period_s]] = spool.execute(_MEDIAN_STEP)
        self.start_s: float = start_s
        self._period_s: float = period_s or 1.0
        self.fps = 1 / self._period_s
        self.length = sum(1 for _ in self._rounds())

    def frames(self, step: int = 1) -> Iterator[Tracks]:
        """Frames 1, 1 + step, 1 + 2 step and so on."""
        for number, samples in islice(enumerate(self._rounds(), 1), 0, None, step):
            start_s, tracks = samples[0][0], {}
            for time_s, identity, x, y, before_s, from_x, from_y in samples:
                back = (time_s - start_s) / (time_s - before_s) if time_s > before_s else 0.0
                tracks[identity] = Track(identity, (x + (from_x - x) * back, y + (from_y - y) * back))
            yield Tracks(Frame(number, start_s, View(0, 0)), tuple(tracks[identity] for identity in sorted(tracks)))

    def _rounds(self) -> Iterator[list[Any]]:
        start_s, placed = self.start_s, dict[int, Any]()
        for sample in self._spool.execute("SELECT * FROM steps ORDER BY rowid"):
            time_s, identity, _, _, before_s, _, _ = sample
            if identity in placed or time_s - start_s > 0.95 * self._period_s:
                yield list(placed.values())
                start_s, placed = time_s, {}
            if time_s == start_s or time_s > before_s:  # a first sample cannot be traced back
                placed[identity] = sample
        yield list(placed.values())
