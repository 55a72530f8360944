"""Knows the report, the videos and the windows of earlier results, which would mislead if they stayed beside new ones.

Each is known by its digest, never by its name alone. So a user's own file stays, and so does one that was edited.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from twin.output.names import EXHIBITS, REPORT, SUMMARY

_LISTS = {EXHIBITS: "videos", SUMMARY: "extras"}  # where `run` and `watch` keep the digests


def sealed(page: bytes, source: Path) -> bytes:
    """With a last line that ties it to the results that it was written from."""
    return page + f"\n<!-- {hashlib.sha256(source.read_bytes() + page).hexdigest()} -->".encode()


def report_on(source: Path, folder: Path) -> list[Path]:
    """The folder's report, if it is just as it was written from these results."""
    with suppress(OSError):
        page = (folder / REPORT).read_bytes()
        if page == sealed(page.rpartition(b"\n")[0], source):
            return [folder / REPORT]
    return []


def digests(paths: Iterable[Path]) -> dict[str, str]:
    """Of each file, by its name."""
    return {path.name: _digest(path) for path in sorted(paths)}


def leftovers(replaced: Iterable[Path]) -> list[Path]:
    """What lies beside these results, and tells of them."""
    results = [path for path in replaced if path.suffix == ".json" and path.is_file()]
    return [path for old in results for path in (*report_on(old, old.parent), *_listed_in(old))]


def _listed_in(results: Path) -> list[Path]:
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        key = _LISTS[results.name]
        listed = dict(json.loads(results.read_bytes())[key])
        beside = (path for path in results.parent.iterdir() if path.name in listed)
        return [path for path in beside if _digest(path) == listed[path.name]]
    return []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
