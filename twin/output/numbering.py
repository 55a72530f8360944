"""Where a run goes that was given no folder."""

import itertools
from pathlib import Path

RUNS = Path("runs")


def unused_folder(parent: Path = RUNS) -> Path:
    return next(path for number in itertools.count(1) if not (path := parent / f"{number:03}").exists())
