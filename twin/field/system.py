"""What a service asks of the operating system: the time, a log, and systemd's watchdog."""

import ctypes
import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, tzinfo

from actors.messages import CalendarTime
from actors.ports import Reply
from twin.runtime.clock import WallClock
from twin.wording import harmless

log = logging.getLogger("ptz-twin")

_UNSYNCHRONISED_US = 16_000_000  # the kernel's largest error, and what timedatectl goes by
_UNSURE_S, _SURE_S = 10.0, 600.0
_SYSLOG_LEVELS = {logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}


def is_synchronised() -> bool:
    """A Pi has no clock of its own, and boots with the time at which it last stopped."""
    timex = (ctypes.c_long * 64)()  # modes, offset, frequency, largest error and more; with no modes it is only read
    return bool(ctypes.CDLL(None).ntp_adjtime(timex) >= 0 and timex[3] < _UNSYNCHRONISED_US)


def keep_time(clock: WallClock, tell: Reply, zone: tzinfo | None, unsure: str, *, trusted: bool = False) -> None:
    """Tells the time now and then, while the system is sure of it. `unsure` is logged when it is not."""

    def look(was_sure: bool) -> None:
        if sure := trusted or is_synchronised():
            tell(CalendarTime(datetime.now(zone), clock.wall_s()))
        if sure != was_sure:
            log.warning("The system's clock is synchronised now" if sure else unsure)
        clock.after(_SURE_S if sure else _UNSURE_S, look, sure)

    clock.after(0, look, True)


def notify(state: str) -> None:
    """As sd_notify(3). Without systemd there is nobody to tell."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)


def feed_watchdog(clock: WallClock, well: Callable[[], bool] = lambda: True) -> None:
    """From the clock's own thread, so that systemd restarts a process in which that is stuck."""
    period_s = float(os.environ.get("WATCHDOG_USEC", 60e6)) / 1e6 / 4

    def feed() -> None:
        if well():
            notify("WATCHDOG=1")
        clock.after(period_s, feed)

    clock.after(0, notify, "READY=1")
    clock.after(0, feed)


class _Lines(logging.Formatter):
    """The journal adds the time itself, and reads a level from the start of each line."""

    def format(self, record: logging.LogRecord) -> str:
        journal = os.environ.get("JOURNAL_STREAM") and not sys.stderr.isatty()
        start = f"<{_SYSLOG_LEVELS[record.levelno]}>" if journal else self.formatTime(record, "%Y-%m-%d %H:%M:%S ")
        return start + harmless(record.getMessage())


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
