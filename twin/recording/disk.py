"""Keeps a recording within its limit, off the last of the disk, and out of the way of the actors."""

import logging
import math
import shutil
import threading
import time
from collections import deque
from pathlib import Path
from typing import Literal

from twin.recording.header import Ending, Header
from twin.recording.writing import Entry, McapFile, Shown

RESERVE_BYTES = 100_000_000  # of the disk are left to the store of alerts

_SEGMENTS, _LONGEST_SEGMENT_BYTES = 10, 32_000_000
_MOST_FILES = 1000  # for a node that starts many times
_MOST_CHUNKS = 1000  # of a rotating file: each one's index waits in memory, and a quiet gateway's are tiny
_RETRY_S = 60.0
_MOST_WAITING = 20_000  # entries: some 20 MB, or two minutes at 8 frames a second
_MOST_WAITING_PICTURES = 30
_POLL_S, _CLOSING_S = 0.5, 10.0

log = logging.getLogger("ptz-twin")


def segments_in(folder: Path) -> list[Path]:
    """Oldest first. No other file of the folder is ever touched."""
    return sorted(folder.glob("[0-9]" * 8 + ".mcap"))


class Shelf:
    """One file that ends at the limit or, if `rotating`, a folder of them that loses its oldest. It never raises."""

    def __init__(self, path: Path, header: Header, limit_bytes: int, *, rotating: bool) -> None:
        self._path, self._header, self._limit_bytes, self._rotating = path, header, limit_bytes, rotating
        self._file_bytes = min(limit_bytes // _SEGMENTS, _LONGEST_SEGMENT_BYTES) if rotating else limit_bytes
        self._file: McapFile | None = None
        self._size = self._chunks = self._parts = self.lost = 0
        self._full = False
        self._now_s, self._retry_s = 0.0, -math.inf
        self.trouble: str | None = None

    def add(self, entry: Entry) -> None:
        self._now_s = entry.time_s
        try:
            if self._full:
                self._end_file()
            if not self._file and entry.time_s >= self._retry_s:
                self._begin()
            if not self._file:
                self.lost += 1
                return
            self._file.add(entry)
            if self._file.size != self._size:
                self._check(self._file)
        except OSError as error:
            self._fail(error)

    def sync(self) -> None:
        try:
            if self._file:
                self._file.sync()
                self._check(self._file)
        except OSError as error:
            self._fail(error)

    def close(self, now_s: float) -> None:
        self._now_s, self._retry_s = max(now_s, self._now_s), math.inf
        try:
            self._finish("finished")
        except OSError as error:
            self._fail(error)

    def _begin(self) -> None:
        path = self._path
        (path if self._rotating else path.parent).mkdir(parents=True, exist_ok=True)
        if self._rotating:
            older = segments_in(path)
            path = path / f"{int(older[-1].stem) + 1 if older else 1:08}.mcap"
            self._drop_oldest(older)
        if not self._has_room():
            return self._pause(f"less than {RESERVE_BYTES // 10**6} MB of the disk are free")
        self._file = McapFile(path, self._header.model_copy(update={"part": self._parts}))
        self._parts, self._size, self._chunks, self.trouble = self._parts + 1, self._file.size, 0, None

    def _drop_oldest(self, older: list[Path]) -> None:
        """For the disk's sake too, though never the newest: it may tell what went wrong."""
        sizes = [path.stat().st_size for path in older]
        while older and (
            sum(sizes) + self._file_bytes > self._limit_bytes
            or len(older) >= _MOST_FILES
            or (len(older) > 1 and not self._has_room())
        ):
            older.pop(0).unlink()
            del sizes[0]

    def _has_room(self) -> bool:
        return shutil.disk_usage(self._path if self._rotating else self._path.parent).free >= RESERVE_BYTES

    def _check(self, file: McapFile) -> None:
        """The next chunk and the index must fit too."""
        grown, self._size, self._chunks = file.size - self._size, file.size, self._chunks + 1
        if not self._has_room():
            self._finish("disk_full")
            self._pause("the disk is nearly full")
        else:
            self._full = self._size + 2 * grown + file.index_bytes(self._chunks + 2) >= self._file_bytes
            self._full |= self._rotating and self._chunks >= _MOST_CHUNKS

    def _end_file(self) -> None:
        self._full = False
        self._finish("continued" if self._rotating else "limit")
        if not self._rotating:
            self._pause(f"it has reached its limit of {self._limit_bytes / 1e6:g} MB")

    def _finish(self, why: Literal["finished", "continued", "limit", "disk_full"]) -> None:
        if self._file:
            self._file.finish(Ending(why=why, time_s=self._now_s, lost=self.lost))
            self._file = None

    def _fail(self, error: OSError) -> None:
        if self._file:
            self._file.abandon()
            self._file = None
        self._pause(f"{self._path} cannot be written ({error.strerror})")

    def _pause(self, reason: str) -> None:
        self._retry_s = max(self._now_s + _RETRY_S, self._retry_s) if self._rotating else math.inf
        if not self.trouble:
            log.warning("Recording %s at %.0f s: %s", "pauses" if self._rotating else "stops", self._now_s, reason)
        self.trouble = reason


class Courier:
    """Takes entries to a shelf on a thread of its own. It never makes its caller wait: what does not fit is lost."""

    def __init__(self, shelf: Shelf, sync_s: float) -> None:
        self._shelf, self._sync_s = shelf, sync_s
        self._waiting: deque[Entry] = deque()
        self._lost = self._pictures_in = self._pictures_out = 0
        self._closing, self._closed_s = threading.Event(), 0.0
        self._thread = threading.Thread(target=self._carry, name="recorder", daemon=True)
        self._thread.start()

    def add(self, entry: Entry) -> None:
        crowded = isinstance(entry, Shown) and self._pictures_in - self._pictures_out >= _MOST_WAITING_PICTURES
        if crowded or len(self._waiting) >= _MOST_WAITING:
            self._lost += 1
        else:
            self._pictures_in += isinstance(entry, Shown)
            self._waiting.append(entry)

    def close(self, now_s: float) -> None:
        """A disk that hangs is given up on."""
        self._closed_s = now_s
        self._closing.set()
        self._thread.join(_CLOSING_S)

    def _carry(self) -> None:
        due_s, unsynced, counted, last = time.monotonic() + self._sync_s, False, 0, False
        while not last:
            last = self._closing.wait(_POLL_S)
            for _ in range(len(self._waiting)):
                entry, unsynced = self._waiting.popleft(), True
                self._pictures_out += isinstance(entry, Shown)
                self._shelf.add(entry)
            if missed := self._lost - counted:
                if not counted:
                    log.warning("The recording has a gap: the disk is too slow")
                self._shelf.lost, counted = self._shelf.lost + missed, counted + missed
            if unsynced and time.monotonic() >= due_s:
                self._shelf.sync()
                due_s, unsynced = time.monotonic() + self._sync_s, False
        self._shelf.close(self._closed_s)
