"""A live camera, or a file played as one. Capture runs in a child process, since a read can hang for good."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import numpy as np

from hardware.cameras.handover import BEHIND, HEADER
from hardware.cameras.source import read_source
from twin.scenario.camera import Camera
from twin.watching.sources import Picture

_FIRST_FRAME_S, _NEXT_FRAME_S = 20.0, 5.0
_PIPE_BYTES = 1 << 20  # the most that Linux allows by default: a node's frame passes in one piece
_ONE_OF_EACH = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "MALLOC_ARENA_MAX"], "1")
# glibc would else put whole pictures on its heap, and the holes between them come to 35 MB at 1080p.
_NO_HOLES = {"MALLOC_MMAP_THRESHOLD_": str(1 << 20), "MALLOC_TRIM_THRESHOLD_": str(4 << 20)}
_CURES = {  # by what FFmpeg or rpicam-vid complains of
    rb"401 \(?Unauthorized": "check the user and the password",
    rb"404 \(?Not Found": "it has no stream there, so check the path",
    b"Connection refused": "nothing listens there, so check the port and that streaming is switched on",
    rb"(?i)certificate": "its certificate is not trusted, so save it as PEM and end the address with #ca=FILE",
    b"Failed to resolve": "its name is not known, so check the host",
    b"no cameras available": "no camera module is found, so check its ribbon cable",
    BEHIND.encode(): "it falls behind, so use a smaller stream, or add #timestamps=false if its clock is wrong",
}
_ANY_CURE = "check the address, the login and the cable"


class Stream:
    """Each read gets the newest frame, however slow the reader. For a node it is scaled down to its width."""

    def __init__(self, source: str, node: Camera | None = None) -> None:
        self._source, self._width = read_source(source, node), node.width if node else 0
        self._frame_s = 1 / node.fps if node else 0
        self.name, self.cure, self.ended = self._source.name, _ANY_CURE, False
        self._child: subprocess.Popen[bytes] | None = None
        self._complaints: threading.Thread | None = None
        self._last_number = self._earlier_frames = 0
        self._closed, self._reading = False, threading.Lock()

    def read(self) -> Picture | None:
        with self._reading:
            if self._closed or self.ended:
                return None
            until_s = time.monotonic() + (_NEXT_FRAME_S if self._child else _FIRST_FRAME_S) + 2 * self._frame_s
            # The address is no argument of the child, which `ps` would show.
            opening = "" if self._child else json.dumps([*self._source[1:], self._width]) + "\n"
            picture = None
            with suppress(OSError):
                picture = self._fetch(self._child or self._start(), f"{opening}\n".encode(), until_s)
            if picture is None:
                self._stop()
            return picture

    def close(self) -> None:
        self._closed = True
        self._kill()
        with self._reading:
            self._stop()

    def _fetch(self, child: subprocess.Popen[bytes], request: bytes, until_s: float) -> Picture | None:
        assert child.stdin and child.stdout
        if self._closed:
            return None
        child.stdin.write(request)
        child.stdin.flush()
        number, came_s, height, width, size = HEADER.unpack(_receive(child.stdout, HEADER.size, until_s))
        data = _receive(child.stdout, size, until_s)
        if not number:
            if self._source.reader == "file":
                self.ended, self.cure = True, data.decode()
            return None
        rows = np.frombuffer(data, np.uint8).reshape(height, -1)[:, : 3 * width]
        self._last_number, self.cure = self._earlier_frames + number, _ANY_CURE
        return Picture(self._last_number, came_s, np.ascontiguousarray(rows).reshape(height, width, 3))

    def _start(self) -> subprocess.Popen[bytes]:
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", "-m", "hardware.capture"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pipesize=_PIPE_BYTES,
            env={**os.environ, **_ONE_OF_EACH, **_NO_HOLES},
            start_new_session=True,  # so that any program that it starts can be killed with it
        )
        self._complaints = threading.Thread(target=self._diagnose, args=(child.stderr,), daemon=True)
        self._complaints.start()
        return child

    def _diagnose(self, complaints: IO[bytes]) -> None:
        """They are never passed on, since they could quote the password."""
        for line in complaints:
            for sign, cure in _CURES.items():
                if re.search(sign, line):
                    self.cure = cure

    def _kill(self) -> None:
        if child := self._child:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

    def _stop(self) -> None:
        self._kill()
        child, self._child, self._earlier_frames = self._child, None, self._last_number
        if child and self._complaints:
            with suppress(OSError), child:
                self._complaints.join()


def _receive(pipe: IO[bytes], size: int, until_s: float) -> bytearray:
    """The watchdog: raises `OSError` unless all of it has come by then."""
    left = memoryview(data := bytearray(size))
    while left:
        ready = select.select([pipe], [], [], max(until_s - time.monotonic(), 0))[0]
        if not (ready and (count := os.readv(pipe.fileno(), [left]))):
            raise TimeoutError
        left = left[count:]
    return data
