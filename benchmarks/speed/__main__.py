"""Times every feature as users call it, at a usual size and at ten times that, on inputs made from a seed.

    PTZ_TWIN_DATA=FOLDER python -m benchmarks.speed [NAME...] [--seed N] [--profile] [--folder DIR]

It needs Linux, GNU time, ffmpeg, mediamtx and mosquitto. Each call is a child process on one core. Times are CPU
times with start-up, which is the same call on the least input. A ratio in brackets leaves start-up out, and is missing
where the usual work is lost in its noise. Time that grows over 15-fold is bold, and so is memory that grows by a tenth
with duration. A dash is an axis that the feature does not have.
The duration of a sweep, a plan or a study is its number of seeds or passes, of `fit` its rows, and of `calibrate` its
--seconds. The people of `run_radios` and `gateway` are alerts, and of `sampler-paper` windows or cut-outs.
The status is 1 if a command has no case, or if a case fails or does no work.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import traceback
from contextlib import nullcontext
from pathlib import Path

from typer.main import get_command

from benchmarks.speed import table
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import CASES
from benchmarks.speed.services import SERVICES
from tui.cli import app

_ROOT = Path(__file__).parents[2]
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "NUMBA_NUM_THREADS")
_OWN_TABLES = ("frame", "room")  # benchmarks of one frame's parts and of the control room's keys


def commands(group, before=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [before + name]


def measure(case, bench):
    """Whether it worked. A failure does not stop the other cases."""
    try:
        for row in case.rows(bench):
            print(row, flush=True)
    except Exception:
        print(f"FAILED: {case.name}\n{traceback.format_exc()}", file=sys.stderr, flush=True)
        return False
    return True


def main():
    cases = {case.name: case for case in (*CASES, *SERVICES)}
    if untimed := set(commands(get_command(app))) - {name for case in cases.values() for name in case.commands}:
        sys.exit(f"No case times {', '.join(sorted(untimed))}: add one to benchmarks/speed/cases.py")
    known = [*cases, *_OWN_TABLES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(known)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="by default a new one")
    parser.add_argument("--profile", action="store_true", help="print where each call spent its time; needs py-spy")
    parser.add_argument("--folder", type=Path, help="keep inputs, bakes and results here, to use them again")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(known):
        parser.error(f"there is no case {', '.join(unknown)}: choose from {', '.join(known)}")
    names = asked.names or known
    with nullcontext(asked.folder) if asked.folder else tempfile.TemporaryDirectory() as place:
        folder = Path(place).absolute()
        os.environ |= dict.fromkeys(_ONE_THREAD, "1") | {"PTZ_TWIN_CACHE": f"{folder}/cache", "PYTHONPATH": str(_ROOT)}
        bench = Bench(asked.seed, folder, asked.profile)
        print(f"Seed {asked.seed}\n\n{table.HEADER}", flush=True)
        failed = [name for name in names if name in cases and not measure(cases[name], bench)]
        for name in (name for name in names if name in _OWN_TABLES):
            words = ["-m", f"benchmarks.{name}", *["--seed", str(asked.seed)] * (name == "frame")]
            print(f"\n`python {' '.join(words)}`:\n", flush=True)
            if subprocess.run([sys.executable, *words], cwd=_ROOT).returncode:
                failed.append(name)
    print(f"\nAll of this took {sum(os.times()[:4]) / 60:.1f} minutes of CPU.")
    sys.exit(f"FAILED: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
