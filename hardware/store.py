"""The store of a real node or gateway: one SQLite file."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from actors.errors import InputError

_VERSION = 1


class SqliteStore:
    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path)
            [[version]] = self._db.execute("PRAGMA user_version")
            if version > _VERSION:
                raise InputError(f"{path} was written by a newer ptz-twin (format {version}): upgrade to open it")
            self._db.executescript(f"""
                PRAGMA synchronous = EXTRA;
                CREATE TABLE IF NOT EXISTS store (actor TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (actor, key));
                PRAGMA user_version = {_VERSION};
            """)
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot be used as a store ({error}): give another path") from None

    def read(self, actor: str) -> Mapping[str, str]:
        return dict(self._db.execute("SELECT key, value FROM store WHERE actor = ?", (actor,)))

    def write(self, actor: str, changes: Mapping[str, str | None]) -> None:
        with self._db:
            for key, value in changes.items():
                if value is None:
                    self._db.execute("DELETE FROM store WHERE actor = ? AND key = ?", (actor, key))
                else:
                    self._db.execute("REPLACE INTO store VALUES (?, ?, ?)", (actor, key, value))

    def close(self) -> None:
        self._db.close()
