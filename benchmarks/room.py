"""Times `ptz-twin tui` through a real pseudo-terminal: from a key to its answer, and the bytes and CPU that it takes.

    python -m benchmarks.room            # keys, while the simulation runs flat out under a sweeping camera
    python -m benchmarks.room traffic    # bytes and CPU, at real time and paused

A key is answered when the update that shows its effect has been written to the terminal in full.
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pexpect
import psutil

SIZES = ((80, 24), (200, 50))
SWEEP = ("--set", "nodes.gate.patrol.kind=sweep", "--set", "nodes.gate.patrol.speed_deg_s=16")
BUSY = ("--duration", "2h", "--set", "traffic=[{per_hour=600, routes=[[[-14, 12], [14, 12]]]}]")
# Each key, what it brings to the screen, and whether the simulation's process has to answer first.
KEYS = (
    (" ", "Paused", False),
    (" ", "▶", False),
    ("3", "Map", False),
    ("1", "Timeline", False),
    ("?", "esc closes", False),
    ("\r ", "Paused", False),  # the first closes the help, which leaves no word of its own
    (" ", "▶", False),
    ("\x1b[C", "by hand", True),
    ("r", "back on patrol", True),
)
ROUNDS = 12
_UPDATE_ENDS = rb"\x1b\[1;1H"


@contextmanager
def room(size: tuple[int, int], *options: str, ssh: bool = False) -> Iterator[pexpect.spawn]:
    """Over SSH, COLORTERM is seldom passed on, so there are 256 colours."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("SSH_", "COLORTERM", "NO_COLOR"))}
    env |= {"TERM": "xterm-256color"} | ({"SSH_TTY": "yes"} if ssh else {"COLORTERM": "truecolor"})
    command = ["-m", "tui", "tui", "courtyard", "--no-graphics", *options]
    with tempfile.TemporaryDirectory() as scratch:
        child = pexpect.spawn(
            sys.executable, [*command, "--out", scratch], 120, 1 << 20, env=env, dimensions=size[::-1]
        )
        child.delaybeforesend = child.delayafterread = None
        try:
            child.expect(r"0:0[2-9]|0:[1-5]\d")
            yield child
        finally:
            child.send("\x03")
            child.expect(pexpect.EOF)


def drained(child: pexpect.spawn, seconds: float) -> int:
    count, until_s = 0, time.monotonic() + seconds
    while (left_s := until_s - time.monotonic()) > 0:
        with suppress(pexpect.TIMEOUT):
            count += len(child.read_nonblocking(1 << 20, left_s))
    return count


def answer_s(child: pexpect.spawn, key: str, shows: str) -> float:
    pattern, heard, sent_s = (
        re.compile(re.escape(shows.encode()) + b".*?" + _UPDATE_ENDS, re.DOTALL),
        b"",
        time.monotonic(),
    )
    child.send(key)
    while not pattern.search(heard):
        if time.monotonic() > sent_s + 120:
            raise TimeoutError(f"the key {key!r} did not bring {shows!r} to the screen")
        heard += child.read_nonblocking(1 << 20, 30)
    return time.monotonic() - sent_s


def keys() -> None:
    rng = random.Random(0)
    print("Size    Keys                   n  Median  95th  Worst (ms)")
    for size in SIZES:
        times_s: dict[bool, list[float]] = {False: [], True: []}
        with room(size, "--speed", "max", *SWEEP, *BUSY) as child:
            for key, shows, _ in KEYS:  # not timed: the first people may have their drawing code compiled
                answer_s(child, key, shows)
            for key, shows, far in KEYS * ROUNDS:
                drained(child, rng.uniform(0.05, 0.15))
                times_s[far].append(answer_s(child, key, shows))
        for far, each in times_s.items():
            figures = statistics.median(each), statistics.quantiles(each, n=20, method="inclusive")[-1], max(each)
            name = "through the simulation" if far else "of the display"
            print(f"{size[0]:3}x{size[1]}  {name:22}{len(each):3}", *(f"{1000 * s:6.0f}" for s in figures))


def traffic(seconds: float = 8.0) -> None:
    print("Size    Line   Camera    kB/s  Display CPU  MB | Paused: B/s  CPU of both")
    for size, ssh, sweeps in [
        (size, ssh, sweeps) for size in SIZES for ssh in (True, False) for sweeps in (False, True)
    ]:
        with room(size, *SWEEP * sweeps, ssh=ssh) as child:
            display = psutil.Process(child.pid)
            both = [display, *display.children()]
            drained(child, 3)
            for process in both:
                process.cpu_percent()
            playing = drained(child, seconds) / seconds / 1000, display.cpu_percent(), display.memory_info().rss / 1e6
            child.send(" ")
            drained(child, 3)
            for process in both:
                process.cpu_percent()
            paused = drained(child, 3) / 3, sum(process.cpu_percent() for process in both)
        line, camera = "SSH" if ssh else "local", "sweeping" if sweeps else "fixed"
        print(f"{size[0]:3}x{size[1]}  {line:6} {camera:8}", "{:5.1f} {:9.0f} % {:4.0f} |".format(*playing), end="")
        print("{:12.0f} {:8.1f} %".format(*paused), flush=True)


if __name__ == "__main__":
    traffic() if sys.argv[1:] == ["traffic"] else keys()
