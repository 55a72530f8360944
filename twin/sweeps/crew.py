"""Worker processes, each on one thread. A crash takes one run with it, and nothing else.

They start afresh and never import the caller's script, so that needs no main guard.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from twin.sweeps.parcel import Parcel

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
# At the usual threshold of 700, collections add a sixth to the time that imports take.
_WORK = "import gc; gc.set_threshold(50_000); from twin.sweeps.worker import main; main()"
_ATTEMPTS = 2  # The first death may be no fault of the run's: the system kills when it is short of memory.


class Answer(NamedTuple):
    """A run's summary as JSON, or why there is none."""

    summary: str | None = None
    error: str | None = None


class Crew:
    """Any number of threads may `run` at once, and each gets a process."""

    def __init__(self) -> None:
        self._lock, self._closed = threading.Lock(), False
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []

    def prepare(self, count: int) -> None:
        """Lets some load their libraries while the caller is busy."""
        with self._lock:
            self._idle += [self._start() for _ in range(count - len(self._all))]

    def run(self, parcel: Parcel, seed: int) -> Answer:
        status = 0
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                worker = self._idle.pop() if self._idle else self._start()
            assert worker.stdin and worker.stdout
            try:
                pickle.dump((parcel, seed), worker.stdin)
                worker.stdin.flush()
                answer: Answer = pickle.load(worker.stdout)
            except (OSError, ValueError, EOFError, pickle.UnpicklingError):
                status = _end(worker)
                continue
            with self._lock:
                self._idle.append(worker)
            return answer
        how = f"signal {-status}" if status < 0 else f"status {status}"
        return Answer(error=f"its process ended twice, with {how}: a crash, or too little memory for this many --jobs")

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.kill()
            _end(worker)

    def _start(self) -> subprocess.Popen[bytes]:
        """In a session of its own, so that Ctrl-C reaches only the caller."""
        environment = os.environ | dict.fromkeys((*_ONE_THREAD, "OPENCV_FOR_THREADS_NUM"), "1")
        environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
        command, pipe = [sys.executable, "-P", "-c", _WORK], subprocess.PIPE
        self._all.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True))
        return self._all[-1]


def _end(worker: subprocess.Popen[bytes]) -> int:
    for pipe in filter(None, (worker.stdin, worker.stdout)):
        with suppress(OSError):
            pipe.close()
    return worker.wait()
