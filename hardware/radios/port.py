"""A module's serial port and pins, and waiting on them by deadlines."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hardware.radios.pins import Pin, open_pin
from hardware.serial_line import SerialLine

_READ_S = 0.1
_RESET_S = 0.15  # REYAX asks for 100 ms at least


class ClosedError(Exception):
    """Ends any wait once the port is closed."""


class ModulePort(ABC):
    """Every wait takes in what the module says meanwhile. `_wake` is for any thread, and the rest for one."""

    def __init__(self, path: str, baud: int) -> None:
        self._line, self._closed = SerialLine(path, baud), threading.Event()
        self._inbox: queue.SimpleQueue[bytes | ConnectionError] = queue.SimpleQueue()
        self._pins: list[Pin] = []

    @abstractmethod
    def _took(self, data: bytes) -> None:
        """Take in bytes from the module, without waiting for more."""

    def _wake(self) -> None:
        self._inbox.put(b"")

    def _pin(self, name: str) -> Pin:
        self._pins.append(open_pin(name, self._line))
        return self._pins[-1]

    def _pulse(self, reset: Pin) -> None:
        reset.set(False)
        try:
            self._rest(_RESET_S)
        finally:
            reset.set(True)

    def _until(self, done: Callable[[], object], within_s: float) -> bool:
        deadline_s = time.monotonic() + within_s
        while not done():
            if (left_s := deadline_s - time.monotonic()) <= 0:
                return False
            self._take_in(left_s)
        return True

    def _rest(self, for_s: float) -> None:
        self._until(lambda: False, for_s)

    def _take_in(self, within_s: float) -> None:
        if self._closed.is_set():
            raise ClosedError
        with suppress(queue.Empty):
            if isinstance(data := self._inbox.get(timeout=within_s), ConnectionError):
                raise data
            self._took(data)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """A second thread reads the port, so that the first can wait for bytes and for packets to send at once."""
        over = threading.Event()
        self._inbox = queue.SimpleQueue()

        def read() -> None:
            try:
                while not over.is_set():
                    if data := self._line.read(_READ_S):
                        self._inbox.put(data)
            except ConnectionError as error:
                self._inbox.put(error)

        reader = threading.Thread(target=read, name="radio port", daemon=True)
        reader.start()
        try:
            yield
        finally:
            over.set()
            reader.join()
            self._line.close()
