"""Takes turns on a line: one packet, then its answer or a short wait. A stop jumps the queue."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from hardware.heads.lines import Line
from hardware.heads.wire import Lost, Report

_LISTEN_S = 0.02  # the longest that an order waits for an idle line
_STARVED_S = 0.3  # a question that has waited this long goes before orders
_REOPEN_S = 0.3
_CLOSE_S = 1.5


class Packet(NamedTuple):
    """`wait_s` is how long the line is left free for an answer. Without one it is sent again, if `tries` allows."""

    data: bytes
    wait_s: float
    tries: int = 1


class Conversation:
    """The base of a `Wire` on a line. Only its own thread touches the line. It calls `_hear` and `_framed` locked."""

    def __init__(self, line: Line, report: Report) -> None:
        self._line, self._report = line, report
        self._lock = threading.RLock()
        self._orders: deque[Packet] = deque()
        self._next_orders: Sequence[Packet] = ()
        self._questions: deque[Packet] = deque()
        self._awaited: Packet | None = None
        self._sent, self._sent_s, self._asked_s = b"", 0.0, 0.0
        self._closing, self._closed = threading.Event(), False
        self._line_works = False
        self._thread = threading.Thread(target=self._converse, name="head line", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_S)
        self._closed = True
        self._thread.join(_CLOSE_S)

    def _hear(self, data: bytes) -> None:
        raise NotImplementedError

    def _framed(self, data: bytes) -> bytes:
        return data

    def _order(self, packets: Sequence[Packet]) -> None:
        """They replace orders that have not begun."""
        with self._lock:
            self._next_orders = packets

    def _open_with(self, packets: Sequence[Packet]) -> None:
        """They count as begun, so that a later order follows them and cannot take their place."""
        with self._lock:
            self._orders, self._next_orders = deque(packets), ()

    def _interrupt(self, packets: Sequence[Packet]) -> None:
        with self._lock:
            self._orders, self._next_orders, self._awaited = deque(packets), (), None
            self._questions.clear()

    def _enquire(self, packets: Sequence[Packet]) -> None:
        with self._lock:
            if not self._questions:
                self._questions.extend(packets)
                self._asked_s = time.monotonic()

    def _answered(self) -> float:
        """Frees the line. Returns the likeliest time at which the head took its reading."""
        self._awaited, now_s = None, time.monotonic()
        return max((self._sent_s + now_s) / 2, now_s - 0.05)

    def _converse(self) -> None:
        while not self._closed:
            try:
                with self._lock:
                    if self._closing.is_set():
                        self._questions.clear()
                        if not (self._orders or self._awaited):
                            break
                    outgoing = self._next()
                if outgoing:
                    self._line.write(outgoing)
                data, self._line_works = self._line.read(_LISTEN_S), True
                if data:
                    with self._lock:
                        self._hear(data)
            except ConnectionError as error:
                self._line_works = False
                self._report(Lost(str(error)))
                if self._closing.is_set():
                    break
                self._closing.wait(_REOPEN_S)
        self._line.close()

    def _next(self) -> bytes:
        now_s = time.monotonic()
        if awaited := self._awaited:
            if now_s - self._sent_s < awaited.wait_s:
                return b""
            if awaited.tries > 1:  # the very same bytes, as Sony's sequence numbers require
                self._awaited, self._sent_s = awaited._replace(tries=awaited.tries - 1), now_s
                return self._sent
        starved = self._questions and now_s - self._asked_s > _STARVED_S
        if not (self._orders or starved):
            self._orders, self._next_orders = deque(self._next_orders), ()
        waiting = self._orders or self._questions
        self._awaited = waiting.popleft() if waiting else None
        if not self._awaited:
            return b""
        self._sent, self._sent_s = self._framed(self._awaited.data), now_s
        return self._sent
