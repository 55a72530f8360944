"""Reads a text file that a user saved."""

import io
from collections.abc import Iterator
from pathlib import Path

import webencodings

from actors.errors import InputError

LARGEST_MB = 20  # twice a site file that scripts 100,000 people
_PIECE_BYTES = 1 << 16


def read_text(path: Path, largest_mb: int = LARGEST_MB) -> str:
    """UTF-8, or the UTF-16 that a byte-order mark announces. Every line end becomes a line feed."""
    try:
        return "".join(_pieces(path, largest_mb, "strict", largest_mb * 10**6 + 1))
    except UnicodeDecodeError as error:
        _require_plain(path, error.object.decode(error.encoding, "replace"))
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(f"{path}, line {line}: it is not UTF-8 text: save the file as UTF-8") from None


def read_lines(path: Path, largest_mb: int) -> Iterator[str]:
    """The same, a line at a time. Bytes of another code page become backslash escapes."""
    begun: list[str] = []
    for piece in _pieces(path, largest_mb, "backslashreplace", _PIECE_BYTES):
        whole, end, rest = piece.rpartition("\n")
        if end:
            yield from io.StringIO("".join([*begun, whole, end]))
            begun = []
        begun.append(rest)
    yield from io.StringIO("".join(begun))


def _pieces(path: Path, largest_mb: int, errors: str, piece_bytes: int) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(webencodings.IncrementalDecoder("utf-8", errors), translate=True)
    try:
        with path.open("rb") as file:
            size, so_far, ended = path.stat().st_size, 0, False
            while not ended:
                content = file.read(piece_bytes)
                so_far, ended = so_far + len(content), len(content) < piece_bytes
                if max(size, so_far) > largest_mb * 10**6:  # a pipe has no size to ask for
                    cure = "check that it is the right file, or split it"
                    raise InputError(f"{path} is larger than {largest_mb} MB: {cure}")
                _require_plain(path, text := decoder.decode(content, ended))
                yield text
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}): check the path") from None


def _require_plain(path: Path, text: str) -> None:
    if "\0" in text:
        cure = "check that it is the right file, and save it as UTF-8 text"
        raise InputError(f"{path} is not plain text: {cure}") from None
