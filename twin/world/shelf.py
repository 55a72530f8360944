"""Arrays kept on disk. That only ever saves time: a run goes on if the cache is damaged, full or read-only."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from actors.disk_cache import cache_folder, replacing, trim

Arrays: TypeAlias = Sequence[NDArray[Any]]

_LONGEST_WAIT_S = 300.0  # for another process's work: it may have been suspended
_UNREADABLE = (OSError, ValueError, LookupError, EOFError, TypeError, SyntaxError, TokenError)  # what damage can raise


def key_of(facts: object, files: Iterable[Path] = ()) -> str:
    """It changes with any of the facts, and with what any of the files holds."""
    digest = hashlib.sha256(repr(facts).encode())
    for path in files:
        with suppress(OSError), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


class Shelf:
    """One folder of the cache. Beyond `most_bytes`, what was used least recently goes.

    Processes share what is `mapped`, but it holds a file open for as long as it is used.
    """

    def __init__(self, name: str, most_bytes: int, *, mapped: bool = False) -> None:
        self.name, self.most_bytes, self._mapped = name, most_bytes, mapped

    def get(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        """Of processes that want the same at once, one makes it and the rest wait. `make` must use no shelf."""
        path = cache_folder(self.name) / f"{key}.npy"
        with suppress(*_UNREADABLE):
            return self._load(path)
        from filelock import FileLock  # It takes 25 ms, which a run on a cached site is spared.

        with ExitStack() as turn:
            with suppress(OSError):  # Keys share 256 locks, since a lock's file is never removed.
                turn.enter_context(FileLock(cache_folder("locks") / key[:2], timeout=_LONGEST_WAIT_S))
            with suppress(*_UNREADABLE):
                return self._load(path)
            arrays = make()
            with suppress(OSError):
                _save(arrays, path)
                trim(path.parent, self.most_bytes)
        return arrays

    def _load(self, path: Path) -> Arrays:
        record = np.load(path, mmap_mode="c" if self._mapped else None)  # Compiled loops take only writable arrays.
        *arrays, checksum = (np.asarray(record[name]) for name in record.dtype.names)
        if checksum != _checksum(arrays):
            raise ValueError(f"{path} is damaged")
        with suppress(OSError):
            path.touch()
        return arrays


def _save(arrays: Arrays, path: Path) -> None:
    fields = (*arrays, np.array(_checksum(arrays), np.uint64))
    record = np.array(fields, np.dtype([("", field.dtype, field.shape) for field in fields], align=True))
    with replacing(path) as file:
        np.save(file, record)


def _checksum(arrays: Arrays) -> int:
    """Of their types and shapes too, which the file's header gives. It is five times as fast as zlib's."""
    digest = xxhash.xxh3_64(repr([(array.dtype.str, array.shape) for array in arrays]).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.intdigest()
