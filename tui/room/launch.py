"""Runs the room in this terminal. However it ends, every session is closed and the terminal is left as it was."""

import asyncio
import gc
import os
import signal
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from actors.errors import InputError
from tui.room.app import Room, Wishes
from tui.text import console, status
from twin.control.opening import open_session
from twin.control.remote import Remote
from twin.output.numbering import RUNS
from twin.wording import clock_time, counted

_GIVING_UP_S = 5.0


def launch(source: str | None, wishes: Wishes, options: Mapping[str, Any]) -> int:
    """`options` are those of `open_session`, for the first thing that opens. Returns the exit status."""

    def connect(source: str, first: bool, tell: Callable[[object], None]) -> Remote:
        return Remote(partial(open_session, source, runs=RUNS, **options if first else {}), tell)

    gc.freeze()  # or a full collection would go through every import while a key waits
    room = Room(source, wishes, connect)
    try:
        asyncio.run(_run(room))
    finally:
        for remote in room.remotes:
            remote.close()
    for remote in room.remotes:
        _say_farewell(remote)
    return 1 if any(remote.failure for remote in room.remotes) else room.return_code or 0


async def _run(room: Room) -> None:
    """Textual waits for ever on a terminal that has gone, so the sessions are told first, and the wait has an end."""
    loop, watchdog = asyncio.get_running_loop(), threading.Timer(_GIVING_UP_S, os._exit, [1])
    watchdog.daemon = True

    def end(*_: object) -> None:
        for remote in room.remotes:
            remote.hang_up()
        if not (watchdog.ident or watchdog.finished.is_set()):
            watchdog.start()
            loop.call_soon_threadsafe(room.exit)

    signal.signal(signal.SIGHUP, end)  # even where it was ignored: nobody could stop the head any more
    for ending in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, end)
    try:
        await room.run_async()
    finally:
        watchdog.cancel()


def _say_farewell(remote: Remote) -> None:
    summary, saved_in = remote.outcome.summary, remote.outcome.saved_in
    if remote.printed:
        status.print(remote.printed.rstrip(), soft_wrap=True)
    if remote.failure and remote.failure.bad_input:
        raise InputError(remote.failure.reason)
    if remote.failure:
        status.print(remote.failure.reason, soft_wrap=True)
    if summary:
        digest = f", digest {summary['digest']}" if "digest" in summary else ""
        after = clock_time(summary.get("simulated_s") or summary["seconds"])
        given = f", {counted(len(summary['commands']), 'command')}" * bool(summary["commands"])
        console.print(f"{summary['scenario']}, seed {summary['seed']}: {remote.outcome.score}", style="bold")
        console.print(f"{after}, {counted(summary['frames'], 'frame')}{given}{digest}", style="dim")
        for note in (note for note in summary.get("notes", ()) if note not in remote.printed):
            console.print(note, style="dim")
    if saved_in:
        console.print(f"Saved in {saved_in}", soft_wrap=True)
