"""A session in a process of its own, so that a display answers at once however hard it works."""

import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from twin.control.brake import Brake
from twin.control.overview import Setting
from twin.control.player import Asked, Refused, Shown
from twin.control.session import Outcome, Session

_BULKY = ("picture", "panorama", "timeline", "seen")
_CLOSING_S = 60.0  # for devices to stop, and a long run to be judged and saved
_MOST_PRINTED_BYTES = 1 << 16


@dataclass(frozen=True, slots=True)
class Failed:
    """`reason` is one line for `bad_input`, and else a traceback."""

    reason: str
    bad_input: bool = False


class Thrift:
    """One at each end. What is bulky and has not changed is not sent again, and so stays the same object."""

    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def packed(self, news: object) -> object:
        if not isinstance(news, Shown):
            return news
        last, self._last = self._last, {name: getattr(news.overview, name) for name in _BULKY}
        same: dict[str, Any] = {name: ... for name in last if last[name] is self._last[name]}
        return replace(news, overview=replace(news.overview, **same))

    def unpacked(self, news: object) -> object:
        if not isinstance(news, Shown):
            return news
        self._last |= {name: value for name in _BULKY if (value := getattr(news.overview, name)) is not ...}
        return replace(news, overview=replace(news.overview, **self._last))


class Remote:
    """`opener` is pickled, as a `partial` of `open_session` can be. No `ps` shows a password that is in it.

    `tell` is called on a thread of its own, with the `Setting` and then each `Shown`, `Refused` or `Failed`.
    """

    def __init__(self, opener: Callable[[], Session], tell: Callable[[object], None]) -> None:
        self.outcome, self.printed = Outcome(), ""
        self.failure: Failed | None = None
        self.closed, self._opened, self._closing = False, False, threading.Lock()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        self._socket, far = socket.socketpair()
        self._connection = Connection(self._socket.dup().detach())
        self._launch(far)
        self._connection.send(opener)
        self._listener = threading.Thread(target=self._listen, args=(tell,), name="session", daemon=True)
        self._listener.start()

    def post(self, asked: Asked) -> None:
        with suppress(OSError):  # the listener tells of a worker that has gone
            self._connection.send(asked)

    def hang_up(self) -> None:
        """Ends the session without waiting. A signal's handler may call it."""
        self.closed = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Waits until the devices have stopped and the run is saved. Then `outcome` and `printed` are there."""
        self.hang_up()
        with self._closing:
            if not self._output.closed:
                self._reap()
                self._listener.join()
                with self._socket, self._connection, self._output as output:
                    output.seek(max(output.seek(0, 2) - _MOST_PRINTED_BYTES, 0))
                    self.printed = output.read().decode(errors="replace")

    def _launch(self, far: socket.socket) -> None:
        with far:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "twin.control.worker", str(far.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[far.fileno()],
                process_group=0,  # out of reach of the terminal's signals, so that it always gets to tidy up
            )

    def _reap(self) -> None:
        if not self._opened:
            self._worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._worker.wait(_CLOSING_S)
        self._worker.kill()
        self._worker.wait()

    def _listen(self, tell: Callable[[object], None]) -> None:
        thrift, news, brake = Thrift(), None, None
        while not isinstance(news, Outcome | Failed):
            try:
                news = thrift.unpacked(self._connection.recv())
            except (EOFError, OSError):
                if brake:
                    brake.apply()
                killed = Failed("The process that held the run was killed. It may have run out of memory.")
                news = Outcome() if self.closed and not self._opened else killed
            brake = news if isinstance(news, Brake) else brake
            self._opened |= isinstance(news, Setting)
            self.outcome = news if isinstance(news, Outcome) else self.outcome
            self.failure = news if isinstance(news, Failed) else None
            if not self.closed and isinstance(news, Setting | Shown | Refused | Failed):
                tell(news)
