"""A scratch database, in which a table of any length is sorted and looked up in a few megabytes of memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actors.errors import InputError


class Spool(sqlite3.Connection):
    """What outgrows SQLite's cache goes to a temporary file with no name, which ends with it."""

    def __init__(self, source: Path) -> None:
        super().__init__("", check_same_thread=False)  # a job may run on a worker thread
        self._source = source
        self.execute("PRAGMA journal_mode = OFF")
        self.execute("PRAGMA cache_size = -512")  # in kB

    def __del__(self) -> None:
        self.close()

    @contextmanager
    def filling(self) -> Iterator[None]:
        try:
            with self:
                yield
        except sqlite3.OperationalError as error:
            cure = "set TMPDIR to a folder with more room"
            raise InputError(f"{self._source} could not be sorted ({error}): {cure}") from None
