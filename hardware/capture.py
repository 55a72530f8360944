"""The child process of `hardware.stream`. It reads what to open as a line of JSON, then sends a frame for each line."""

import itertools
import json
import os
import signal
import sys
import threading
import time
from typing import BinaryIO

from hardware.cameras.handover import HEADER
from hardware.cameras.readers import READERS, Frames, Grabbed

_FRESH_S = 0.25


class _Newest:
    """Holds the newest frame, and hands it over once. After the last, it gives the reader's parting remark."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._frame: tuple[int, Grabbed] | None = None
        self._remark: str | None = None
        self._put_s = 0.0

    def fill(self, frames: Frames) -> None:
        try:
            for number in itertools.count(1):
                if grabbed := next(frames):
                    with self._changed:
                        self._frame, self._put_s = (number, grabbed), time.monotonic()
                        self._changed.notify()
        except StopIteration as end:
            with self._changed:
                self._remark = end.value or ""
                self._changed.notify()

    def take(self) -> tuple[int, Grabbed] | str:
        with self._changed:
            if time.monotonic() - self._put_s > _FRESH_S:
                self._frame = None
            self._changed.wait_for(lambda: self._frame or self._remark is not None)
            frame, self._frame = self._frame, None
            return frame or self._remark or ""


def _send(newest: _Newest, requests: threading.Semaphore, pipe: BinaryIO, width: int) -> None:
    """Only the frames that are sent are converted and scaled."""
    requests.acquire()
    while not isinstance(frame := newest.take(), str):
        sent = _write(pipe, *frame, width)
        del frame  # or it would be held while the next is decoded
        if sent:
            requests.acquire()
    remark = frame.encode(errors="replace")
    pipe.write(HEADER.pack(0, 0, 0, 0, len(remark)) + remark)
    pipe.flush()


def _write(pipe: BinaryIO, number: int, grabbed: Grabbed, width: int) -> bool:
    """Whether it had a picture."""
    if pixels := grabbed.pixels(width):
        rows = memoryview(pixels.rows)
        pipe.writelines([HEADER.pack(number, grabbed.came_s, pixels.height, pixels.width, rows.nbytes), rows])
        pipe.flush()
    return bool(pixels)


def main() -> None:
    reader, arguments, width = json.loads(sys.stdin.readline())
    # Whatever a driver prints must not land among the pixels.
    pipe, newest, requests = os.fdopen(os.dup(1), "wb"), _Newest(), threading.Semaphore(0)
    os.dup2(2, 1)

    def listen() -> None:
        for _ in sys.stdin:
            requests.release()
        os.killpg(os.getpid(), signal.SIGKILL)  # the parent is gone, and the main thread may be stuck in a read

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    threading.Thread(target=_send, args=(newest, requests, pipe, width), daemon=True).start()
    newest.fill(READERS[reader](**arguments))
    listener.join()


if __name__ == "__main__":
    main()
