"""The folder for what is slow to make and safe to delete."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("PTZ_TWIN_CACHE") or user_cache_path("ptz-twin")) / name


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only when it is whole, so that runs can share the cache."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def trim(folder: Path, most_bytes: int) -> None:
    """Of the arrays in it, the oldest go first."""
    files = [(path.stat(), path) for path in folder.iterdir() if path.suffix in (".npy", ".npz", ".part")]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        total += status.st_size
        if total > most_bytes:
            path.unlink(missing_ok=True)
