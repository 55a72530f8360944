"""Reads a text file that a user saved."""

from pathlib import Path

import webencodings

from actors.errors import InputError

LARGEST_MB = 20  # twice a site file that scripts 100,000 people


def read_text(path: Path, largest_mb: int = LARGEST_MB, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that a byte-order mark announces. Every line end becomes a line feed."""
    try:
        with path.open("rb") as file:
            content = file.read(largest_mb * 10**6 + 1)  # a pipe has no size to ask for
        if len(content) > largest_mb * 10**6:
            raise InputError(f"{path} is larger than {largest_mb} MB: check that it is the right file, or split it")
        text: str = webencodings.decode(content, "utf-8", errors)[0]
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}): check the path") from None
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(f"{path}, line {line}: it is not UTF-8 text: save the file as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} is not plain text: check that it is the right file, and save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")
