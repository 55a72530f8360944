"""A folder of results that never loses an earlier file and never holds a half-written one."""

import errno
import filecmp
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from actors.disk_cache import cache_folder
from actors.errors import InputError
from twin.output.leftovers import leftovers
from twin.output.names import written_by

_PARTIAL = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@contextmanager
def staged(
    folder: Path,
    names: Sequence[str],
    *,
    overwrite: bool,
    inputs: Iterable[str | Path] = (),
    live: bool = False,
    whole: bool = False,
) -> Iterator[Path]:
    """A place to write these files, which move to `folder` only if all goes well. No input is touched.

    A `live` run writes in place, so that its files can be followed, and survive whatever ends it.
    The `leftovers` of what is replaced are removed. If the files make a `whole`, so is any that was not written again.
    """
    sources = {Path(path).resolve() for path in inputs}
    try:
        _require_free(folder, names, overwrite, sources)
        new = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=_PARTIAL, dir=folder))
    except OSError as error:
        why = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write in {folder} ({why}): choose another place") from None
    try:
        if live:
            stage.rmdir()
            earlier = [folder / name for name in names]
            _remove([*leftovers(earlier), *earlier], sources)
        yield folder if live else stage
    except BaseException as error:
        shutil.rmtree(stage, ignore_errors=True)
        for path in new:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise InputError(f"cannot write in {folder} ({error.strerror}): make room, or write elsewhere") from None
        raise
    if not live:
        _move_in(stage, names if whole else (), overwrite, sources)


def destination(place: Path) -> Path:
    """The folder in which what is written in this place will lie. What is in the cache may go anywhere: the root."""
    if place.is_relative_to(cache_folder("sessions")):
        return Path(place.anchor)
    return place.parent if place.name.startswith(_PARTIAL) else place


def _require_free(folder: Path, names: Sequence[str], overwrite: bool, sources: set[Path]) -> None:
    earlier = written_by(lambda name: (folder / name).exists())
    if earlier and written_by(names.__contains__) not in (earlier, None):
        raise InputError(f"{folder} holds the results of `{earlier}`: choose another --out")
    for path in (folder / name for name in names):
        if path.resolve() in sources or path.is_dir():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'an input'}: choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists: choose another place, or add --overwrite")


def _move_in(stage: Path, whole: Sequence[str], overwrite: bool, sources: set[Path]) -> None:
    folder, written = stage.parent, [path.name for path in stage.iterdir()]
    if not overwrite and (taken := next((name for name in written if (folder / name).exists()), None)):
        raise InputError(f"something else wrote {folder / taken} meanwhile, so these results are in {stage}")
    replaced = (folder / name for name in written if not _same(folder / name, stage / name))
    stale = [*(folder / name for name in whole), *leftovers(replaced)] if overwrite else []
    for name in written:
        (stage / name).replace(folder / name)
    stage.rmdir()
    _remove((path for path in stale if path.name not in written), sources)


def _same(old: Path, new: Path) -> bool:
    return old.is_file() and filecmp.cmp(old, new, shallow=False)


def _remove(paths: Iterable[Path], sources: set[Path]) -> None:
    for path in paths:
        if path.resolve() not in sources:
            path.unlink(missing_ok=True)


@contextmanager
def staged_file(path: Path, *, overwrite: bool, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    with staged(path.parent, [path.name], overwrite=overwrite, inputs=inputs) as place:
        yield place / path.name


def to_json(value: Any, indent: int | None = None) -> str:
    """Numbers keep four decimals, which is finer than anything that is measured."""
    text = json.dumps(value, default=lambda number: number.item())
    return json.dumps(json.loads(text, parse_float=lambda digits: round(float(digits), 4)), indent=indent)
