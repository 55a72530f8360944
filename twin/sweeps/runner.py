"""Does the runs that a folder does not hold yet, and keeps each as it ends."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Protocol

from actors.disk_cache import replacing
from actors.errors import InputError
from twin.sweeps.crew import Answer, Crew
from twin.sweeps.figures import Run, Tally
from twin.sweeps.parcel import Parcel

RUNS = "runs"
MOST_JOBS = 512


class Outcome(NamedTuple):
    run: Run
    tally: Tally | None


class _Place(Protocol):
    def submit(self, parcel: Parcel, seed: int) -> Future[Answer]: ...
    def answer(self, future: Future[Answer]) -> Answer: ...
    def close(self) -> None: ...


class _Cores:
    def __init__(self, jobs: int, at_once: int) -> None:
        self._crew, self._threads = Crew(), ThreadPoolExecutor(jobs)
        self._crew.prepare(min(jobs, at_once))

    def submit(self, parcel: Parcel, seed: int) -> Future[Answer]:
        return self._threads.submit(self._crew.run, parcel, seed)

    def answer(self, future: Future[Answer]) -> Answer:
        return future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._crew.close()


class Runner:
    """A run's file is named by all that decides it, so a stale one is never found. Failures are not kept."""

    def __init__(self, folder: Path, place: _Place) -> None:
        self._folder, self._place = folder, place

    def run(self, orders: Sequence[tuple[Parcel, int]], done: Callable[[], None] = lambda: None) -> list[Outcome]:
        """Each order is a design and a seed. `done` is called once for each."""
        files = [run_file(parcel, seed) for parcel, seed in orders]
        outcomes: dict[str, Outcome] = {}
        waiting: dict[Future[Answer], tuple[str, int]] = {}
        for file, (parcel, seed) in dict(zip(files, orders, strict=True)).items():
            with suppress(OSError, ValueError, KeyError, TypeError):
                outcomes[file] = _outcome(file, seed, (self._folder / file).read_text())
            if file not in outcomes:
                waiting[self._place.submit(parcel, seed)] = file, seed
        for _ in range(len(files) - len(waiting)):
            done()
        for future in as_completed(waiting):
            (file, seed), (summary, error) = waiting.pop(future), self._place.answer(future)
            if summary:
                self.keep(file, summary)
            outcomes[file] = _outcome(file, seed, summary) if summary else Outcome(Run(seed, error=error), None)
            done()
        return [outcomes[file] for file in files]

    def keep(self, file: str, text: str) -> None:
        try:
            with replacing(self._folder / file) as saved:
                saved.write(text.encode())
        except OSError as error:
            raise InputError(f"cannot write in {self._folder} ({error.strerror}): choose another --out") from None


def run_file(parcel: Parcel, seed: int) -> str:
    return f"{RUNS}/{parcel.digest}-{seed}.json"


def _outcome(file: str, seed: int, text: str) -> Outcome:
    summary = json.loads(text)
    return Outcome(Run(seed, file, summary["digest"]), Tally.of(summary))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def running(out: Path | None, jobs: int | None, scheduler: Any, expected: int) -> Iterator[Runner]:
    """With no `out`, runs are kept only meanwhile. `expected` says how many workers are worth starting early."""
    if jobs is not None and (scheduler or not 1 <= jobs <= MOST_JOBS):
        raise InputError(f"--jobs is for this machine: give it from 1 to {MOST_JOBS}, and without --scheduler")
    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(TemporaryDirectory()))
        place: _Place
        if scheduler:
            from twin.sweeps.cluster import Cluster

            place = Cluster(scheduler)
        else:
            place = _Cores(jobs or cores(), 0 if (folder / RUNS).exists() else expected)
        yield Runner(folder, stack.enter_context(closing(place)))
