"""The child process of `hardware.stream`. It reads the source's address, then sends a frame for each line."""

import os
import sys
import threading

import cv2

from hardware.stream import HEADER


def _open(source: str) -> cv2.VideoCapture:
    device = source.removeprefix("usb://")
    if "://" in device:
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG)
    return cv2.VideoCapture(int(device)) if device.isdecimal() else cv2.VideoCapture(device)


def main() -> None:
    source, wanted = sys.stdin.readline().strip(), threading.Event()
    # Whatever a driver prints must not land among the pixels.
    frames = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def listen() -> None:
        for _ in sys.stdin:
            wanted.set()
        os._exit(0)  # the parent is gone, and the main thread may be stuck in a read

    threading.Thread(target=listen, daemon=True).start()
    capture, number = _open(source), 0
    while capture.grab():  # every frame is taken, or the driver would queue old ones
        number += 1
        if wanted.is_set() and (image := capture.retrieve()[1]) is not None:
            wanted.clear()
            frames.write(HEADER.pack(number, *image.shape[:2]) + image.tobytes())
            frames.flush()
    os._exit(1)


if __name__ == "__main__":
    main()
