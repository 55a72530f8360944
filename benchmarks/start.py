"""Seconds from typing `ptz-twin run` to its first tracks: `python -m benchmarks.start [NAME...]`. It needs Linux.

Each start is a new process held to one core, timed by the wall clock from its spawning: with nothing compiled and
nothing baked, as after installing; with nothing baked, as for a new site; and with both cached. A cell gives the median
and the worst of the repeats, and then the median CPU time. The last column is the share of the wall clock for which
other programs held the core: above a few per cent, the machine is too busy for these figures.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from importlib.metadata import entry_points
from pathlib import Path
from statistics import median
from typing import NamedTuple

import tomlkit

from benchmarks.speed import sites

CASES = ("After installing", "A new site", "A cached one")
RANDOM_SITES = {"day": sites.yard, "night": sites.night, "objects": sites.strewn}

# The command itself, ended when its first frame has been drawn, searched and tracked.
FIRST_FRAME = """
import os, time
from tui import cli

def run(**given):
    from actors.messages import Tracks
    from twin.scoring.referee import Referee

    def stop(referee, now_s, node, message):
        if isinstance(message, Tracks):
            queued_s = int(open("/proc/self/schedstat").read().split()[1]) / 1e9
            os.write(1, b"%f %f %f" % (time.monotonic(), time.process_time(), queued_s))
            os._exit(0)

    Referee.__call__ = stop
    app(**given)

app, cli.app = cli.app, run
cli.main()
"""


class Start(NamedTuple):
    wall_s: float
    cpu_s: float
    queued_s: float


def start(scenario, compiled, baked):
    folders = {"NUMBA_CACHE_DIR": compiled, "PTZ_TWIN_CACHE": baked}
    usual = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    spawned_s = time.monotonic()
    said = subprocess.check_output([sys.executable, "-c", FIRST_FRAME, "run", scenario, "--json"], env=usual | folders)
    seen_s, cpu_s, queued_s = map(float, said.split())
    return Start(seen_s - spawned_s, cpu_s, queued_s)


def each_case(scenario):
    with tempfile.TemporaryDirectory() as folder:
        return [start(scenario, f"{folder}/numba", f"{folder}/{cache}") for cache in ("first", "second", "second")]


def row(name, scenario, repeats):
    rounds, cells = [each_case(scenario) for _ in range(repeats)], []
    for starts in zip(*rounds, strict=True):
        walls_s, cpus_s, _ = zip(*starts, strict=True)
        cells.append(f"{median(walls_s):.2f}, {max(walls_s):.2f}; {median(cpus_s):.2f}")
    wall_s, _, queued_s = map(sum, zip(*(each for starts in rounds for each in starts), strict=True))
    return f"| {name} | {' | '.join(cells)} | {queued_s / wall_s:.0%} |"


def main():
    known = [*sorted(entry_points(group="ptz_twin.scenarios").names), *RANDOM_SITES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"or a site file; by default: {', '.join(known)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the random sites")
    parser.add_argument("--nodes", type=int, default=1, help="on the random sites")
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"Seed {asked.seed}\n\n| Scenario | {' | '.join(CASES)} | Kept waiting |\n{'|---' * 5}|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in asked.names or known:
            if name in RANDOM_SITES:
                path = Path(folder, f"{name}.toml")
                path.write_text(tomlkit.dumps(RANDOM_SITES[name](asked.seed, sites.Size(nodes=asked.nodes))))
                print(row(f"A random site: {name}", path, asked.repeats), flush=True)
            else:
                print(row(f"`{name}`", name, asked.repeats), flush=True)


if __name__ == "__main__":
    main()
