"""The process that holds a session for a `Remote`. However its display goes, it tidies up and ends."""

import gc
import logging
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

from actors.errors import InputError
from twin.control.player import Asked, Player, Refused
from twin.control.remote import Failed, Thrift
from twin.control.session import Session

_NICENESS = 5  # on one core, a simulation gives way to the keys


def serve(connection: Connection, opened: Callable[[Session, Callable[[], None]], None] | None = None) -> None:
    """The first thing to come is what opens the session. `opened` is given that, and a way to end it."""
    asked: queue.SimpleQueue[Asked | None] = queue.SimpleQueue()
    opener: Callable[[], Session] = connection.recv()
    thrift = Thrift()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                asked.put(connection.recv())
        asked.put(None)

    # A thread sends, so that a display that has stopped reading does not stop the clock of a real head.
    with ThreadPoolExecutor(1, "sender") as sender:

        def tell(news: object) -> None:
            sender.submit(connection.send, thrift.packed(news))

        threading.Thread(target=listen, name="listener", daemon=True).start()
        logging.getLogger("ptz-twin").addHandler(warnings := _Warnings(tell))
        try:
            with opener() as session:
                if opened:
                    opened(session, lambda: asked.put(None))
                tell(session.brake)
                tell(session.setting)
                Player(session, asked, tell).play()
                tell(session.close())
        except InputError as error:
            tell(Failed(str(error), bad_input=True))
        except Exception:
            tell(Failed(traceback.format_exc()))
        logging.getLogger("ptz-twin").removeHandler(warnings)


class _Warnings(logging.Handler):
    def __init__(self, tell: Callable[[object], None]) -> None:
        super().__init__(logging.WARNING)
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)
        self._tell(Refused(record.getMessage()))


def _settle_in(session: Session, end: Callable[[], None]) -> None:
    """From now on a signal ends the session between two events, with its result."""
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda *_: end())
    if "pace" in session.setting.abilities:
        os.nice(_NICENESS)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # as the command does, for the same quicker start
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError):
        serve(Connection(int(sys.argv[1])), _settle_in)
    gc.freeze()  # and end
