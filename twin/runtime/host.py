"""This computer as a node's board: jobs take as long as they take."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from actors.ports import Done, Reply
from twin.runtime.clock import WallClock


class InstantBoard:
    """For stepped pacing: no time passes during a job, so no frame is dropped."""

    def run(self, task: Callable[[], Done], reply: Reply) -> None:
        reply(task().result)


class HostBoard:
    """For wall pacing: jobs run on a worker thread for each core, so that timers and devices are served meanwhile."""

    def __init__(self, clock: WallClock, workers: int | None = None) -> None:
        self._clock = clock
        self._worker = ThreadPoolExecutor(workers or os.cpu_count(), "jobs")
        self._started_s: dict[Future[Done], float] = {}

    @property
    def longest_job_s(self) -> float:
        """Of those in hand."""
        return self._clock.now_s - min(self._started_s.values(), default=self._clock.now_s)

    def run(self, task: Callable[[], Done], reply: Reply) -> None:
        def finish(future: Future[Done]) -> None:
            del self._started_s[future]
            reply(future.result().result)  # on the clock's thread, so that a job's failure stops the run

        future = self._worker.submit(task)
        self._started_s[future] = self._clock.now_s
        future.add_done_callback(partial(self._clock.soon, finish))  # a closure over it would make a cycle

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
