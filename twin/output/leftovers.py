"""Knows the report and the videos of earlier results, which would mislead if they stayed beside new ones.

Each is known by its digest, never by its name alone. So a user's own file stays, and so does one that was edited.
"""

import filecmp
import hashlib
import json
from contextlib import suppress
from pathlib import Path

REPORT, EXHIBITS = "report.html", "exhibits.json"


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


def videos_in(folder: Path) -> dict[str, str]:
    """The digest of each, by its name."""
    return {path.name: _digest(path) for path in sorted(folder.glob("*.mp4"))}


def leftovers(folder: Path, stage: Path) -> list[Path]:
    """What tells of the results in `folder` that those in `stage` are about to replace, and is not replaced itself."""
    found = []
    for new in stage.glob("*.json"):
        if (old := folder / new.name).is_file() and not filecmp.cmp(old, new, shallow=False):
            found += report_on(old, folder) + (_videos_listed_in(old) if old.name == EXHIBITS else [])
    return [path for path in found if not (stage / path.name).exists()]


def _videos_listed_in(exhibits: Path) -> list[Path]:
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        listed = dict(json.loads(exhibits.read_bytes())["videos"])
        videos = (path for path in exhibits.parent.glob("*.mp4") if path.name in listed)
        return [path for path in videos if _digest(path) == listed[path.name]]
    return []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
