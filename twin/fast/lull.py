"""Finds the stretches in which a node has nobody to look at, and keeps its books while they are skipped."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twin.devices.board import SimulatedBoard
from twin.devices.head import SimulatedHead

_FRAMES, _MOVING_S, _TRAVEL_DEG = " frames", " moving_s", " travel_deg"  # beside the kinds of work
_RENEW_S = 3 * 3600.0  # a patrol may change its ways with the light
_SHORTEST_PAUSE_S = 0.5
_BYSTANDER_PAUSE_S = 2.0  # while anyone is on the site, so that a miss can be told to be `never_in_view`


@dataclass(frozen=True, slots=True)
class Habit:
    """How a lull is skipped, in seconds.

    It takes `settle` for tracks to end, and `sample` to learn what an empty scene costs.
    Then frames come every `pause`, until a random `lead` before somebody does.
    """

    settle: float
    sample: float
    pause: float
    lead: tuple[float, float]


STILL = Habit(settle=4, sample=30, pause=60, lead=(1, 4))
MOVING = Habit(settle=4, sample=90, pause=10, lead=(5, 15))


class Lull:
    """`next_near_s` tells when someone is next within the node's reach, and `next_about_s` anywhere on the site."""

    def __init__(
        self,
        habit: Habit,
        board: SimulatedBoard,
        head: SimulatedHead,
        next_near_s: Callable[[float], float],
        next_about_s: Callable[[float], float],
        rng: np.random.Generator,
    ) -> None:
        self._habit, self._board, self._head, self._rng = habit, board, head, rng
        self._next_near_s, self._next_about_s = next_near_s, next_about_s
        self._near_s = self._wake_s = -math.inf
        self._quiet_s: float | None = None
        self._frames, self.skipped_frames = 0, 0.0
        self._sampled: dict[str, float] = {}
        self._sampled_s, self._owed_s, self._renew_s = 0.0, habit.sample, _RENEW_S
        self._last: tuple[float, dict[str, float]] | None = None
        self._skipping = False

    def pause_s(self, now_s: float) -> float:
        """Asked before each frame: how long to hold it back."""
        self._frames += 1
        near_s = self._next_near_s(now_s)
        if near_s <= now_s or self._quiet_s is None:
            self._quiet_s = now_s
        if now_s - self._quiet_s < self._habit.settle or self._board.throttled:
            self._resume(now_s)
            return 0.0
        if near_s != self._near_s:
            self._near_s, self._wake_s = near_s, near_s - self._rng.uniform(*self._habit.lead)
        if now_s >= self._renew_s:
            self._renew(now_s)
        deserted_s = max(self._next_about_s(now_s) - now_s, _BYSTANDER_PAUSE_S)
        pause_s = min(self._habit.pause, self._wake_s - now_s, deserted_s)
        skip = self._owed_s <= 0 and pause_s >= _SHORTEST_PAUSE_S
        if self._skipping and not skip:
            self._resume(now_s)
        elif skip or self._owed_s > 0:
            self._book(now_s)
        if skip and not self._skipping:
            self._board.carry({kind: self._sampled.get(kind, 0) / self._sampled_s for kind in self._board.worked})
            self._skipping = True
        if not skip and self._owed_s <= 0:
            self._last = None
        return pause_s if skip else 0.0

    def stop(self, now_s: float) -> None:
        """The node goes off, or has to attend."""
        self._resume(now_s)
        self._quiet_s = None

    def _resume(self, now_s: float) -> None:
        if self._skipping:
            self._book(now_s)
            self._board.carry({})
        self._skipping, self._last = False, None

    def _renew(self, now_s: float) -> None:
        """What was learned so far counts half."""
        self._sampled = {key: amount / 2 for key, amount in self._sampled.items()}
        self._sampled_s, self._owed_s, self._renew_s = self._sampled_s / 2, self._habit.sample, now_s + _RENEW_S

    def _book(self, now_s: float) -> None:
        """Since the last frame: learn what an empty scene costs, or make up for what was skipped."""
        if self._last:
            seconds, before = now_s - self._last[0], self._last[1]
            spent = {key: total - before.get(key, 0.0) for key, total in self._totals(now_s).items()}
            if self._skipping:
                share = seconds / self._sampled_s
                frames, moving_s, travel_deg = (
                    self._sampled[key] * share - spent[key] for key in (_FRAMES, _MOVING_S, _TRAVEL_DEG)
                )
                self.skipped_frames += frames
                self._head.credit(moving_s, travel_deg)
            else:
                self._sampled = {key: self._sampled.get(key, 0.0) + amount for key, amount in spent.items()}
                self._sampled_s, self._owed_s = self._sampled_s + seconds, self._owed_s - seconds
        self._last = now_s, self._totals(now_s)

    def _totals(self, now_s: float) -> dict[str, float]:
        motion = {_MOVING_S: self._head.moving_s(now_s), _TRAVEL_DEG: self._head.travel_deg(now_s)}
        return {_FRAMES: self._frames, **motion, **self._board.worked}
