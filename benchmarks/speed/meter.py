"""Runs a child process on one core, and says what it cost."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PTZ_TWIN = [sys.executable, "-m", "tui"]
_PROFILE_LINES = 25
_SAMPLES_A_SECOND = 40


class Failure(Exception):
    """A case failed, or did no work."""


class Cost(NamedTuple):
    """`work` counts what the case did, in its own unit: frames, rows or runs."""

    cpu_s: float
    wall_s: float
    peak_mb: float
    work: float = 0


class Outcome(NamedTuple):
    cost: Cost
    output: str
    folder: Path

    @property
    def summary(self):
        return json.loads(self.output)

    def did(self, work):
        return self.cost._replace(work=work)


class Meter:
    """Each child starts in a new folder under `folder`."""

    def __init__(self, folder, profile):
        self._folder, self._profile = folder, profile

    def new_folder(self):
        return Path(tempfile.mkdtemp(prefix="run-", dir=self._folder))

    def command(self, *words, statuses=(0,)):
        return self.process([*PTZ_TWIN, *words], statuses)

    def process(self, words, statuses=(0,), attend=subprocess.Popen.communicate, **streams):
        """`attend` is given the child, and returns its output and its errors once it has ended.

        GNU time stands in between, since Linux would count this process's memory towards the peak of its own child.
        """
        folder, words, core = self.new_folder(), list(map(str, words)), {max(os.sched_getaffinity(0))}
        timed = ["time", "--quiet", "-f", "%U %S %e %M", "-o", folder / ".cost", *words]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        options = {"cwd": folder, "text": True, "preexec_fn": lambda: os.sched_setaffinity(0, core)}
        with subprocess.Popen(timed, **streams, **options) as child, self.profiling(child.pid, shlex.join(words[2:])):
            output, errors = attend(child)
        if child.returncode not in statuses:
            raise Failure(f"{shlex.join(words)} ended with status {child.returncode}:\n{(output + errors)[-3000:]}")
        user_s, system_s, wall_s, peak_kb = map(float, (folder / ".cost").read_text().split())
        return Outcome(Cost(user_s + system_s, wall_s, peak_kb / 1024), output, folder)

    @contextmanager
    def profiling(self, pid, title):
        """If asked, samples a process and its children, and prints where they were. The stacks stay in a file."""
        if not self._profile:
            yield
            return
        stacks = self.new_folder() / "stacks.txt"
        options = ["--subprocesses", "--nonblocking", "--function", "--format", "raw", "--rate", str(_SAMPLES_A_SECOND)]
        spy = [shutil.which("py-spy"), "record", *options, "--output", stacks, "--pid", str(pid)]
        with subprocess.Popen(spy, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sampler:
            try:
                yield
            finally:
                sampler.send_signal(signal.SIGINT)
        print(f"\n{title}\n{_shares(stacks) if stacks.exists() else 'It was too short to sample.'}", file=sys.stderr)


def _shares(stacks):
    own, within, total = Counter(), Counter(), 0
    for stack, _, samples in (line.rpartition(" ") for line in stacks.read_text().splitlines()):
        frames, total = stack.split(";"), total + int(samples)
        own[frames[-1]] += int(samples)
        within.update(dict.fromkeys(frames, int(samples)))
    rows = (f"{n / total:6.1%} {within[frame] / total:6.1%}  {frame}" for frame, n in own.most_common(_PROFILE_LINES))
    return "\n".join([f"   own  in all, of {total} samples in {stacks}", *rows])
