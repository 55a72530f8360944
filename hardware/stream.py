"""A live camera: USB, RTSP or MJPEG over HTTP. Capture runs in a child process, since a read can hang for good."""

import os
import re
import struct
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np

from actors.arrays import Image

HEADER = struct.Struct("<QII")  # the frame's number, height and width; its pixels follow
_FIRST_FRAME_S, _NEXT_FRAME_S = 15.0, 5.0


class Stream:
    """Each read is answered with a frame taken after it, so pictures are never stale, however slow the reader."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.name = public_name(source)
        self._child: subprocess.Popen[bytes] | None = None
        self._last_number = self._earlier_frames = 0
        self._closed = False

    def read(self) -> tuple[int, Image] | None:
        if self._closed:
            return None
        timeout_s = _NEXT_FRAME_S if self._child else _FIRST_FRAME_S
        request = b"\n" if self._child else f"{self._source}\n\n".encode()  # not an argument, which `ps` would show
        child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        watchdog = threading.Timer(timeout_s, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            child.stdin.write(request)
            child.stdin.flush()
            number, height, width = HEADER.unpack(child.stdout.read(HEADER.size))
            image = np.frombuffer(child.stdout.read(height * width * 3), np.uint8).reshape(height, width, 3)
        except (OSError, ValueError, struct.error):
            self._stop()
            return None
        finally:
            watchdog.cancel()
        self._last_number = self._earlier_frames + number
        return self._last_number, image

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        child, self._child, self._earlier_frames = self._child, None, self._last_number
        if child:
            with suppress(OSError), child:
                child.kill()


def public_name(source: str) -> str:
    """Only the scheme and the host: cameras take passwords in the path and the query too."""
    if "://" not in source:
        return source
    host = re.fullmatch(r"(\w+://)(?:[^/?#]*@)?([\w.-]+|\[[\w:]+\])(:\d+)?(?:[/?#][^@]*)?", source)
    return "".join(host.groups("")) if host else f"the {source.partition(':')[0]} camera"


def _start() -> subprocess.Popen[bytes]:
    # Over UDP a busy link loses parts of pictures. The child's messages could quote the password.
    environment = {"OPENCV_FFMPEG_CAPTURE_OPTIONS": "rtsp_transport;tcp", **os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "hardware.capture"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    )
