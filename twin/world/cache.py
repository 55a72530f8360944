"""Bakes kept on disk. The cache only ever saves time: a run goes on if it is damaged, full or read-only."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import reduce
from pathlib import Path
from tokenize import TokenError
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from actors.disk_cache import cache_folder, replacing, trim
from actors.geometry import Point3
from twin.scenario.site import Site
from twin.world.panorama import Depth, Panorama

FORMAT = 3  # Raise it with any change to how a site looks or is stored.
MOST_BYTES = 1_500_000_000  # About twenty bakes. Those used least recently go first.
MOST_DEPTH_BYTES = 400_000_000  # About a hundred of fast mode's, which hold depth alone.

_LONGEST_WAIT_S = 300.0  # for another process's bake: it may have been suspended
_UNREADABLE = (OSError, ValueError, LookupError, EOFError, TypeError, SyntaxError, TokenError)  # what damage can raise
_LAYERS = ("colour", *Depth._fields)
_URI = rb'"uri"\s*:\s*"(?!data:)([^"\0]+)"'
_REFERENCES = {".gltf": _URI, ".glb": _URI, ".obj": rb"mtllib[ \t]+([^\n\0]+)", ".mtl": rb"map_Kd[ \t]+([^\n\0]+)"}


def baked(site: Site, mount: Point3, *, depth_only: bool = False) -> Panorama:
    """The site as seen from a mount. Of processes that want the same one at once, one bakes and the rest wait."""
    folder, key = cache_folder("depths" if depth_only else "bakes"), _key(site, mount)
    path = folder / f"{key}.npy"
    with suppress(*_UNREADABLE):
        return _load(path, mapped=not depth_only)
    from filelock import FileLock  # A run on a cached site imports none of these.

    from twin.world.baking.bake import bake
    from twin.world.baking.depth import bake_depth

    with ExitStack() as turn:
        with suppress(OSError):  # Keys share 256 locks, since a lock's file is never removed.
            turn.enter_context(FileLock(cache_folder("locks") / key[:2], timeout=_LONGEST_WAIT_S))
        with suppress(*_UNREADABLE):
            return _load(path, mapped=not depth_only)
        panorama = bake_depth(site, mount) if depth_only else bake(site, mount)
        with suppress(OSError):
            _save(panorama, path)
            trim(folder, MOST_DEPTH_BYTES if depth_only else MOST_BYTES)
    return panorama


def _key(site: Site, mount: Point3) -> str:
    plan = site.model_dump_json(exclude={"model": True, "lamps": {"__all__": {"lumens", "hours"}}})
    digest = hashlib.sha256(repr((FORMAT, plan, *map(float, mount))).encode())
    for path in model_files(site.model) if site.model else ():
        with suppress(OSError), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def model_files(path: Path) -> Iterator[Path]:
    """A model's own file, then the buffers, materials and pictures that it names."""
    yield path
    if pattern := _REFERENCES.get(path.suffix.lower()):
        with suppress(OSError):
            for name in re.findall(pattern, path.read_bytes()):
                named = path.parent / unquote(name.decode(errors="replace").strip())
                is_library = (path.suffix.lower(), named.suffix.lower()) == (".obj", ".mtl")
                yield from model_files(named) if is_library else [named]


def _load(path: Path, *, mapped: bool) -> Panorama:
    """A checksum catches any damage. Processes share what is mapped, but it holds a file open: too many for depths."""
    record = np.load(path, mmap_mode="c" if mapped else None)  # Compiled loops take only writable arrays.
    colour, *depth = layers = [np.asarray(record[name]) for name in _LAYERS]
    if record["checksum"] != _checksum(layers):
        raise ValueError(f"{path} is damaged")
    with suppress(OSError):
        path.touch()
    return Panorama(colour, Depth(*depth))


def _save(panorama: Panorama, path: Path) -> None:
    layers: list[NDArray[Any]] = [panorama.colour, *panorama.depth]
    fields = [(name, layer.dtype, layer.shape) for name, layer in zip(_LAYERS, layers, strict=True)]
    record = np.array((*layers, _checksum(layers)), np.dtype([*fields, ("checksum", np.uint32)], align=True))
    with replacing(path) as file:
        np.save(file, record)


def _checksum(layers: Sequence[NDArray[Any]]) -> int:
    return reduce(lambda so_far, layer: zlib.crc32(layer.data, so_far), layers, 0)
