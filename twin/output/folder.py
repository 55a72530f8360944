"""A folder of results that never loses an earlier file and never holds a half-written one."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from actors.errors import InputError


@contextmanager
def staged(
    folder: Path, names: Sequence[str], *, overwrite: bool, inputs: Iterable[str | Path] = (), live: bool = False
) -> Iterator[Path]:
    """A place to write these files, which move to `folder` only if all goes well. No other file is touched.

    A `live` run writes in place, so that its files can be followed, and survive whatever ends it.
    """
    sources = {Path(path).resolve() for path in inputs}
    for path in (folder / name for name in names):
        if path.resolve() in sources or path.is_dir():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'an input'}: choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists: choose another place, or add --overwrite")
    new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stage = tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)
    except OSError as error:
        raise InputError(f"cannot write in {folder} ({error.strerror}): choose another place") from None
    if live:
        stage.cleanup()
        for name in names:
            (folder / name).unlink(missing_ok=True)
        yield folder
        return
    try:
        with stage as place:
            yield Path(place)
            for path in list(Path(place).iterdir()):
                path.replace(folder / path.name)
    except BaseException:
        if new:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def staged_file(path: Path, *, overwrite: bool, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    with staged(path.parent, [path.name], overwrite=overwrite, inputs=inputs) as place:
        yield place / path.name


def to_json(value: Any, indent: int | None = None) -> str:
    """Numbers keep four decimals, which is finer than anything that is measured."""
    text = json.dumps(value, default=lambda number: number.item())
    return json.dumps(json.loads(text, parse_float=lambda digits: round(float(digits), 4)), indent=indent)
