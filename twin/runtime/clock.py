"""The two ways for time to pass: as fast as the events allow, or with the wall clock."""

import math
import queue
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import simpy

Enough: TypeAlias = Callable[[], bool]
"""Is asked between events whether to break off."""


class Clock:
    """Simulated time. Events at the same instant happen in the order in which they were scheduled."""

    def __init__(self) -> None:
        self._env = simpy.Environment()
        self._stopped = False

    @property
    def now_s(self) -> float:
        return self._env.now

    def after(self, delay_s: float, action: Callable[..., None], *arguments: Any) -> None:
        self._env.timeout(delay_s).callbacks.append(lambda _: action(*arguments))

    def soon(self, action: Callable[..., None], *arguments: Any) -> None:
        """The way in for devices. On the wall clock, any thread may call it."""
        self.after(0, action, *arguments)

    def stop(self) -> None:
        self._stopped = True

    def run(self, until_s: float = math.inf, enough: Enough | None = None) -> None:
        """Until that time, a `stop`, the last event or `enough`. Another call carries on, unless it was stopped."""
        while not self._stopped and self._env.peek() <= until_s and self._env.peek() < math.inf:
            self._env.step()
            if enough and self.now_s < until_s and enough():
                return
        while not self._stopped and self.now_s < until_s < math.inf:  # again if SimPy's sum rounds down
            self._env.run(until_s)


class WallClock(Clock):
    """The same events, each held until its time. `worst_lag_s` is the latest that any has been.

    `simpy.rt` would sleep through what other threads report, so this waits on their inbox instead.
    """

    def __init__(self) -> None:
        super().__init__()
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._zero_s = time.monotonic()
        self.worst_lag_s = 0.0

    def wall_s(self) -> float:
        """The present on this clock, for any thread."""
        return time.monotonic() - self._zero_s

    def soon(self, action: Callable[..., None], *arguments: Any) -> None:
        self._inbox.put(partial(action, *arguments))

    def run(self, until_s: float = math.inf, enough: Enough | None = None) -> None:
        """The wall clock starts with the first call, and goes on between calls."""
        if not self.now_s:
            self._zero_s = time.monotonic()
        reached: list[bool] = []
        self.after(max(min(until_s, 1e12) - self.now_s, 0), reached.append, True)
        while not (self._stopped or reached or (enough and self.now_s and enough())):
            try:
                action = self._inbox.get(timeout=min(max(self._env.peek() - self.wall_s(), 0), 1.0))
            except queue.Empty:
                if (lag_s := self.wall_s() - self._env.peek()) >= 0:
                    self.worst_lag_s = max(self.worst_lag_s, lag_s)
                    self._env.step()
            else:
                self.after(max(self.wall_s() - self.now_s, 0), action)
