"""Reads a camera's address, and says what the capture process is to open."""

import re
import shutil
import ssl
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from pydantic import Field

from actors.errors import InputError
from actors.settings import ExistingFile, Settings
from hardware.address import options, with_secrets
from hardware.footage import open_footage
from twin.scenario.camera import Camera
from twin.scenario.devices import public_name

_NODE_THREADS = 2  # of the decoder: each holds back one frame, and has its own buffers


class Source(NamedTuple):
    name: str
    reader: str
    arguments: dict[str, Any]

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class _Network(Settings):
    timestamps: bool = True
    ca: ExistingFile | None = None


class _Picam(Settings):
    mode: str | None = Field(None, pattern=r"^\d+:\d+(:\d+(:[PU])?)?$")
    hflip: bool = False
    vflip: bool = False
    hdr: Literal["off", "auto", "single-exp"] | None = None


class _File(Settings):
    loop: bool = False


def read_source(address: str, node: Camera | None) -> Source:
    """With a node's settings, a local camera is asked for their size and rate."""
    scheme, rest = address.split("://", 1) if "://" in address else ("usb", address)
    scheme, (place, _, query), settings = scheme.lower(), rest.partition("?"), node or Camera()
    size = {"width": settings.width, "height": settings.height, "fps": settings.fps}
    if scheme == "usb":
        if not re.fullmatch(r"\d{0,3}|/.+", rest):
            raise InputError("that is no USB camera: write usb://0 or usb:///dev/video0")
        device = rest if rest.startswith("/") else int(rest or 0)
        return Source(address, "usb", {"device": device, **(size if node else dict.fromkeys(size, 0))})
    if scheme == "picam":
        return Source(f"picam://{place}", "picam", {"arguments": _rpicam_vid(place, query), **size})
    if scheme == "file":
        open_footage(path := Path(unquote(place)), settings.fps)  # so that a wrong path is refused at once
        loop = options(_File, query, str(path)).loop
        return Source(str(path), "file", {"path": str(path.absolute()), "loop": loop, "unstated_fps": settings.fps})
    if not re.match(r"[^/?#]", rest):
        raise InputError(f"{scheme}:// lacks the camera's host: write {scheme}://user:password@192.168.0.90/stream")
    url = with_secrets(f"{scheme}://{rest}")
    name = public_name(url)
    # The query is the camera's own, so ours follow a #. Any other # may be part of a password.
    url, query = ours.groups() if (ours := re.fullmatch(r"(.*)#((?:timestamps|ca)=[^#@]*)", url)) else (url, "")
    given = options(_Network, query, name)
    arguments = {
        "url": url,
        "timestamps": given.timestamps and scheme.startswith("rtsp"),  # MJPEG over HTTP has none
        "threads": _NODE_THREADS if node else 0,
        "ca_file": str(given.ca) if given.ca else ssl.get_default_verify_paths().cafile,
    }
    return Source(name, "network", arguments)


def _rpicam_vid(index: str, query: str) -> list[str]:
    if not re.fullmatch(r"\d?", index):
        raise InputError("that is no Pi camera: write picam://, or picam://1 for the second")
    arguments = ["--camera", index or "0"]
    for key, value in options(_Picam, query, "picam://").model_dump(exclude_defaults=True).items():
        arguments += [f"--{key}"] if value is True else [f"--{key}", value]
    if not (program := shutil.which("rpicam-vid")):
        raise InputError("picam:// needs rpicam-vid, which is not on the PATH: run sudo apt install rpicam-apps-lite")
    return [program, *arguments]
