"""A folder of results that never loses an earlier one and never holds a half-written file."""

import glob
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from actors.errors import InputError

RESULT_FILES = (
    *("summary.json", "alerts.jsonl", "detections.txt", "tracks.txt", "scores.csv", "video.mp4"),
    *(f"video-{'[0-9]' * digits}.mp4" for digits in range(1, 5)),
)


@contextmanager
def staged(folder: Path, replaces: Sequence[str], *, overwrite: bool, live: bool = False) -> Iterator[Path]:
    """A place to write files, which move to `folder` only if all goes well. `replaces` are glob patterns.

    A `live` run writes in place, so that its files can be followed, and survive whatever ends it.
    """
    earlier = sorted(path for pattern in replaces for path in folder.glob(pattern))
    if earlier and not overwrite:
        raise InputError(f"{earlier[0]} already exists: choose another place, or add --overwrite")
    new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stage = tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)
    except OSError as error:
        raise InputError(f"cannot write in {folder} ({error.strerror}): choose another place") from None
    try:
        with stage as place:
            if not live:
                yield Path(place)
            written = [path.replace(folder / path.name) for path in list(Path(place).iterdir())]
    except BaseException:
        if new:
            with suppress(OSError):
                folder.rmdir()
        raise
    for path in set(earlier) - set(written):
        path.unlink()
    if live:
        yield folder


@contextmanager
def staged_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the name of a file")
    with staged(path.parent, [glob.escape(path.name)], overwrite=overwrite) as place:
        yield place / path.name


def to_json(value: Any, indent: int | None = None) -> str:
    """Numbers keep four decimals, which is finer than anything that is measured."""
    return json.dumps(json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4)), indent=indent)
