"""Bakes kept on disk. The cache only ever saves time: a run goes on if it is damaged, full or read-only."""

import hashlib
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from actors.geometry import Point3
from twin.scenario.site import Site
from twin.world.panorama import Depth, Panorama

FORMAT = 1  # Raise it with any change to how a site looks or is stored.
MOST_BYTES = 1_500_000_000  # About twenty bakes. Those used least recently go first.


def baked(site: Site, mount: Point3) -> Panorama:
    """The site as seen from a mount."""
    folder = Path(os.environ.get("PTZ_TWIN_CACHE") or user_cache_path("ptz-twin")) / "bakes"
    path = folder / f"{_key(site, mount)}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return _load(path)
    from twin.world.baking.bake import bake  # Importing trimesh takes longer than loading a bake.

    panorama = bake(site, mount)
    with suppress(OSError):
        _save(panorama, path)
        _trim(folder)
    return panorama


def _key(site: Site, mount: Point3) -> str:
    digest = hashlib.sha256(repr((FORMAT, site.model_dump_json(exclude={"model"}), *map(float, mount))).encode())
    if site.model:
        from twin.world.scenery.model import model_digest

        digest.update(model_digest(site.model))
    return digest.hexdigest()[:32]


def _load(path: Path) -> Panorama:
    """The archive's checksums catch any damage."""
    with path.open("rb") as file, np.load(file) as arrays:
        panorama = Panorama(arrays["colour"], Depth(*(arrays[name] for name in Depth._fields)))
    with suppress(OSError):
        path.touch()
    return panorama


def _save(panorama: Panorama, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, colour=panorama.colour, **panorama.depth._asdict())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _trim(folder: Path) -> None:
    files = [(path.stat(), path) for path in folder.iterdir() if path.suffix in (".npz", ".part")]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)
