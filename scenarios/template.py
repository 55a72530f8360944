"""`init`: hands out the commented site file."""

import shutil
from pathlib import Path

from twin.output.folder import staged_file


def write_site_file(path: Path, *, overwrite: bool = False) -> Path:
    """Given a folder, writes site.toml in it."""
    path = path / "site.toml" if path.is_dir() else path
    with staged_file(path, overwrite=overwrite) as place:
        shutil.copyfile(Path(__file__).with_name("site.toml"), place)
    return path
