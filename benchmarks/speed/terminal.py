"""Runs a command in a pseudo-terminal, and reads all that it draws, as a terminal would."""

import os
import pty
import termios
from contextlib import suppress

from benchmarks.speed.meter import PTZ_TWIN

_ROWS, _COLUMNS = 48, 160


def in_terminal(meter, *words):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (_ROWS, _COLUMNS))

    def attend(child):
        os.close(theirs)
        drawn = bytearray()
        with suppress(OSError), os.fdopen(ours, "rb", 0) as screen:  # Linux ends a terminal with an error
            while chunk := screen.read(1 << 16):
                drawn += chunk
        child.wait()
        return drawn.decode(errors="replace"), ""

    colours = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    return meter.process(
        [*PTZ_TWIN, *words], attend=attend, env=os.environ | colours, start_new_session=True, **streams
    )
