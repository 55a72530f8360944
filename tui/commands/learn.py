"""`ptz-twin learn`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui.commands.options import Changes, Overwrite


def learn(
    videos: Annotated[list[str], Argument(help="Ordinary footage of one view. VIDEO@FIRST-LAST takes those frames.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where the learned view goes.")],
    changes: Changes = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn what is usual in a fixed view, for `watch --usual` or a node's `usual`."""
    import twin
    from tui import display
    from tui.text import console
    from twin.scenario.loading import read_changes

    notes: list[str] = []
    with display.progress_bar("Learning") as progress:
        frames = twin.learn(
            videos, out, changes=read_changes(changes or []), overwrite=overwrite, progress=progress, note=notes.append
        )
    for note in notes:
        console.print(note, style="yellow", soft_wrap=True)
    use = f"ptz-twin watch VIDEO --usual {shlex.quote(str(out))} --out DIR"
    console.print(f"Learned from {frames} frames. Use it with: {use}", soft_wrap=True)
