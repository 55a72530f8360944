"""CPU seconds from typing `ptz-twin run` to its first frame, imports included: `python -m benchmarks.start [NAME...]`.

Each built-in scenario starts in a new process three times: with nothing compiled and nothing baked, as after
installing; with nothing baked, as for a new site; and with both cached.
"""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points

CASES = {"after installing": "first", "new site": "second", "cached site": "second"}


# The command itself, ended when its first frame has been drawn, searched and tracked.
FIRST_FRAME = """
import os, time
from tui import cli

def run(**given):
    from actors.messages import Tracks
    from twin.scoring.referee import Referee

    def stop(referee, now_s, node, message):
        if isinstance(message, Tracks):
            os.write(1, b"%f" % time.process_time())
            os._exit(0)

    Referee.__call__ = stop
    app(**given)

app, cli.app = cli.app, run
cli.main()
"""


def first_frame_s(name, **folders):
    command = [sys.executable, "-c", FIRST_FRAME, "run", name, "--json"]
    usual = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    return float(subprocess.check_output(command, env=usual | folders))


def main():
    for name in sys.argv[1:] or sorted(entry_points(group="ptz_twin.scenarios").names):
        with tempfile.TemporaryDirectory() as folder:
            times_s = {
                case: first_frame_s(name, NUMBA_CACHE_DIR=f"{folder}/numba", PTZ_TWIN_CACHE=f"{folder}/{cache}")
                for case, cache in CASES.items()
            }
        print(f"{name}:", ", ".join(f"{case} {time_s:.1f} s" for case, time_s in times_s.items()), flush=True)


if __name__ == "__main__":
    main()
