"""What a video's container says of its own length, and the signs that it was never finished."""

import re
from pathlib import Path

import av

_TS_PACKET_BYTES = (188, 192)


def claimed_s(stream: av.VideoStream) -> float:
    """How long the file says that its picture lasts. 0 if it does not say."""
    container = stream.container
    assert isinstance(container, av.container.InputContainer)
    ticks = stream.frames if container.format.name == "avi" else stream.duration
    if ticks and stream.time_base:
        return float(ticks * stream.time_base)
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):  # Matroska's
        return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3])
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def is_torn(path: Path, kind: str) -> bool:
    """Whether it ends within a packet, an element or a box. `kind` is FFmpeg's name for the container."""
    if kind == "mpegts":
        return all(path.stat().st_size % size for size in _TS_PACKET_BYTES)
    if kind.startswith("matroska"):
        return _ends_within_an_element(path)
    return any(not whole for name, whole in _boxes(path) if name in (b"moof", b"mdat"))


def lacks_index(path: Path) -> bool:
    return bool(boxes := _boxes(path)) and (b"moov", True) not in boxes


def _ends_within_an_element(path: Path) -> bool:
    """Of Matroska. An element of unknown size, as in a file that was never closed, is entered and not skipped."""
    at, end = 0, path.stat().st_size
    with path.open("rb") as file:
        while at < end and (head := file.read(12).ljust(12, b"\x80"))[0] >= 0x10:
            name_bytes = 9 - head[0].bit_length()  # RFC 8794: a number's leading zeros give its length
            size_bytes = 9 - head[name_bytes].bit_length()
            unknown = (1 << 7 * size_bytes) - 1
            size = int.from_bytes(head[name_bytes : name_bytes + size_bytes]) & unknown
            at += name_bytes + size_bytes + (0 if size == unknown else size)
            file.seek(min(at, end))
    return at > end


def _boxes(path: Path) -> set[tuple[bytes, bool]]:
    """The names of an MP4's or a MOV's outer boxes, each with whether it is whole. Other files have none."""
    found, at, end = set[tuple[bytes, bool]](), 0, path.stat().st_size
    with path.open("rb") as file:
        while at < end and (head := file.read(16)) and (at or head[4:8] == b"ftyp"):
            size = int.from_bytes(head[:4])
            at += (int.from_bytes(head[8:]) if size == 1 else size) or end - at  # 1: in 64 bits; 0: to the end
            found.add((head[4:8], at <= end))
            file.seek(min(at, end))
    return found
