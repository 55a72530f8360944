"""`ptz-twin init`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from tui.commands.options import Overwrite


def init(
    path: Annotated[Path, Argument(help="The file to write.")] = Path("site.toml"), overwrite: Overwrite = False
) -> None:
    """Write a commented site file to start from."""
    from scenarios.template import write_site_file

    written = write_site_file(path, overwrite=overwrite)
    print(f"Wrote {written}. Edit it, then: ptz-twin run {shlex.quote(str(written))}")
