"""`init`: hands out the commented site file."""

import shutil
from pathlib import Path

from actors.errors import InputError
from twin.output.folder import staged_file


def write_site_file(path: Path, *, overwrite: bool = False) -> Path:
    """Given a folder, writes site.toml in it."""
    path = path / "site.toml" if path.is_dir() else path
    if path.suffix.lower() == ".py":
        raise InputError(f"{path} would be taken for a script, and `init` writes TOML: name it {path.stem}.toml")
    with staged_file(path, overwrite=overwrite) as place:
        shutil.copyfile(Path(__file__).with_name("site.toml"), place)
    return path
