"""`ptz-twin tui`."""

import math
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from actors.errors import InputError
from tui.commands.device_options import BoardName, CameraUrl, HeadUrl, Keys, NodeName, Pictures, RadioUrl, Simulated
from tui.commands.options import Changes, Duration, Overwrite, Seed, finite

_LOCAL_KB_S, _REMOTE_KB_S = 600.0, 40.0


def tui(
    source: Annotated[
        str | None, Argument(metavar="[SCENARIO or RUN]", help="What to open. With none, there is a list to pick from.")
    ] = None,
    seed: Seed = None,
    duration: Duration = None,
    changes: Changes = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the run and its recording here.")] = None,
    pictures: Pictures = False,
    record_mb: Annotated[
        float | None, Option(metavar="MB", callback=finite, help="The most that the recording may take.")
    ] = None,
    overwrite: Overwrite = False,
    camera: CameraUrl = None,
    head: HeadUrl = None,
    radio: RadioUrl = None,
    board: BoardName = None,
    node: NodeName = None,
    keys: Keys = None,
    simulated: Simulated = False,
    run: Annotated[int | None, Option(min=1, help="Which start of a recorded node. The default is the last.")] = None,
    speed: Annotated[str, Option(metavar="N", help="Times real time, or max.")] = "1",
    paused: Annotated[bool, Option("--paused", help="Start paused.")] = False,
    quit_at_end: Annotated[bool, Option("--quit-at-end", help="Quit when the run has ended.")] = False,
    graphics: Annotated[
        bool | None, Option(help="Use Sixel or Kitty graphics if there are any. Usual, but for SSH and tmux.")
    ] = None,
    kb_per_s: Annotated[
        float | None, Option(metavar="KB", callback=finite, help="The most to send: 40 over SSH, and else 600.")
    ] = None,
) -> None:
    """Watch and steer a simulation or real devices, or play a recording, in a control room."""
    remote = any(name in os.environ for name in ("SSH_CONNECTION", "SSH_TTY"))
    kb_per_s = (_REMOTE_KB_S if remote else _LOCAL_KB_S) if kb_per_s is None else kb_per_s
    if not kb_per_s >= 1:
        raise InputError(f"--kb-per-s {kb_per_s:g} is too little to draw anything: give 1 or more")
    times = _speed(speed)
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        raise InputError("the control room needs a terminal: use `ssh -t`, or else `ptz-twin run`")
    if not sys.stderr.encoding.lower().startswith("utf"):
        raise InputError(f"the control room needs UTF-8, and this terminal has {sys.stderr.encoding}: set LANG=C.UTF-8")
    from tui.room.app import Wishes
    from tui.room.graphics import ask_terminal
    from tui.room.launch import launch
    from twin.control.player import Pace
    from twin.scenario.loading import read_changes

    if graphics is None:  # an answer that comes late would be taken for keys, and tmux answers for itself
        graphics = not (remote or any(name in os.environ for name in ("TMUX", "STY", "NO_COLOR")))
    options: dict[str, object] = {
        "changes": read_changes(changes or []),
        "seed": seed,
        "duration": duration,
        "node": node,
        "run": run,
    }
    options |= {"devices": {"camera": camera, "head": head, "radio": radio, "board": board}}
    options |= {"simulated": simulated, "keys": keys, "out": out, "pictures": pictures}
    options |= {"record_mb": record_mb, "overwrite": overwrite}
    wishes = Wishes(Pace(times, paused), node, kb_per_s * 1000, ask_terminal() if graphics else None, quit_at_end)
    raise Exit(launch(source, wishes, options))


def _speed(text: str) -> float:
    try:
        speed = math.inf if text.lower() == "max" else float(text.lower().rstrip("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise InputError(f"--speed {text}: give a number above 0, or max")
    return speed
