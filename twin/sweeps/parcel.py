"""A design as plain data, with all that its result depends on: the settings, the user's files and the code."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from os.path import isfile
from pathlib import Path
from typing import Any, Self

import actors
import twin
from actors.errors import InputError

_LIBRARIES = ("numpy", "onnxruntime", "opencv-python-headless", "scipy", "simpy", "trimesh")
_CODE = (".py", ".toml", ".json", ".onnx")
_NO_PART_IN_A_RUN = {"planning", "report", "sweeps"}


@dataclass(frozen=True, slots=True)
class Parcel:
    """`files` has the digest of each file by its absolute path, and `folder` is where relative paths start.

    It holds no device's address or password.
    """

    tree: dict[str, Any]
    files: dict[str, str]
    folder: str
    digest: str

    def moved(self, place: Callable[[str], str]) -> Self:
        """With every absolute path that it holds put elsewhere."""

        def move(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: move(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [move(inner) for inner in value]
            is_path = isinstance(value, str) and not self.files.keys().isdisjoint((value, value.rpartition(":")[0]))
            return place(value) if is_path else value

        files = {place(path): digest for path, digest in self.files.items()}
        return type(self)(move(self.tree), files, place(self.folder), self.digest)

    def changed_file(self) -> str | None:
        return next((path for path, was in self.files.items() if not isfile(path) or file_digest(path) != was), None)  # noqa: PTH113


def file_digest(path: str) -> str:
    try:
        status = Path(path).stat()
        return _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}), which the scenario names: check its rights") from None


@lru_cache(maxsize=4096)
def _file_digest(path: str, *stamps: int) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """Of the twin's own source and networks, and the versions of the libraries that decide a result."""
    parts = [version(name) for name in _LIBRARIES]
    for home in (Path(actors.__file__).parent, Path(twin.__file__).parent):
        paths = sorted(path for path in home.rglob("*") if path.suffix in _CODE)
        parts += [file_digest(str(p)) for p in paths if p.relative_to(home).parts[0] not in _NO_PART_IN_A_RUN]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:20]
