"""`ptz-twin report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui.commands.options import Overwrite


def report(
    folder: Annotated[Path, Argument(help="The --out folder of a run, a sweep or a plan.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: report.html in that folder]")] = None,
    pictures: Annotated[bool, Option(help="Show the incidents as the cameras saw them.")] = True,
    overwrite: Overwrite = False,
) -> None:
    """Write one HTML file about a run, a sweep or a plan, to read, print or send on."""
    from tui.display import progress_bar
    from tui.text import console
    from twin.report.page import write_report

    with progress_bar("Writing") as progress:
        path = write_report(folder, out, overwrite=overwrite, pictures=pictures, progress=progress)
    console.print(f"The report is {path}", soft_wrap=True)
