"""The base of everything that a site file can set, and the value types that its keys share."""

import json
import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

LONGEST_S = 366 * 86400
FARTHEST_M = 100_000

_UNITS_S = {
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
_TERM = rf"(\d+(?:\.\d*)?|\.\d+)\s*({'|'.join(_UNITS_S)})(?![a-z])\s*"
_LONGEST_SHOWN = 80
_JOINERS = dict.fromkeys([0x200C, 0x200D])  # invisible, but part of Persian words and of emoji


class Settings(BaseModel):
    """Frozen once checked. An unknown key is an error, since it is nearly always a misspelt one."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _keywords_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return given | {key: _respelt(given[key], words) for key, words in _keywords(cls).items() if key in given}


@cache
def _keywords(model: type[Settings]) -> dict[str, tuple[str, ...]]:
    return {key: words for key, field in model.model_fields.items() if (words := tuple(_literals(field.annotation)))}


def _literals(annotation: Any) -> Iterator[str]:
    for argument in get_args(annotation):
        if isinstance(argument, str) and get_origin(annotation) is Literal:
            yield argument
        yield from _literals(argument)


def _respelt(value: Any, words: Collection[str]) -> Any:
    if isinstance(value, list | tuple):
        return [_respelt(item, words) for item in value]
    return keyword(value, words) if isinstance(value, str) else value


def keyword(text: str, words: Collection[str]) -> str:
    """The one of `words` that it spells, as "Fence jump" does "fence_jump". Any other text comes back as it is."""
    return text if text in words else next((word for word in words if _folded(word) == _folded(text)), text)


def _folded(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()


def listed(value: Any) -> Any:
    """One value stands for a list of one."""
    return (value,) if isinstance(value, str | int | float) else value


def has_url(value: object) -> bool:
    return bool(re.search(r"://|^[\w+]{2,}:/", str(value)))  # a path makes one slash of two


def quoted(value: object) -> str:
    """What a user wrote, as a message may repeat it: on one line, and never a URL, which may hold a password."""
    text = str(value)
    if has_url(text):
        return "a URL"
    shown = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
    return f'"{shown}"' if shown.isprintable() else json.dumps(shown)


def _seconds(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if not isinstance(value, str | bool):
        return value
    text = str(value).strip().lower()
    if re.fullmatch(f"(?:{_TERM})+", text):
        return sum(float(number) * _UNITS_S[unit] for number, unit in re.findall(_TERM, text))
    try:
        return float(text)
    except ValueError:
        raise ValueError(
            f'{quoted(value)} is no length of time: write one such as "20s", "1.5min" or "1h30min"'
        ) from None


def beside_site_file(path: Path, info: ValidationInfo) -> Path:
    """A relative path starts at the site file's folder, or else at the working folder. Backslashes part folders."""
    if re.search("[\0-\x1f]", str(path)):
        raise ValueError(f"a backslash in {quoted(path)} was read as an escape: write a path with forward slashes")
    folder: Path = (info.context or {}).get("folder", Path())
    spellings = (str(path), str(path).replace("\\", "/"))
    literal, parted = (folder / text for text in map(os.path.expanduser, spellings))  # Path's own may raise
    try:
        return (literal if literal.exists() else parted).absolute()
    except OSError as error:
        raise ValueError(f"{quoted(path)} cannot be looked for ({error.strerror}): check the path") from None


def existing_file(path: Path, info: ValidationInfo) -> Path:
    if not (found := beside_site_file(path, info)).is_file():
        if has_url(path):
            raise ValueError("a URL is no file: download it, and give its path")
        raise ValueError(f"there is no file {found}: check the path, which starts at the site file's folder")
    return found


def file_stamp(path: str | Path) -> tuple[int, int] | None:
    """Part of the key under which a file's contents are cached: it changes when the file does."""
    try:
        return (status := Path(path).stat()).st_mtime_ns, status.st_size
    except OSError:
        return None


def _visible(name: str) -> str:
    """One spelling for what looks the same: accents joined to their letters, and ordinary spaces."""
    if not name.isascii():
        name = "".join(" " if unicodedata.category(c) == "Zs" else c for c in unicodedata.normalize("NFC", name))
    if not (letters := name.translate(_JOINERS)).strip() or not letters.isprintable():
        raise ValueError("a name must be one line of visible text")
    return name


Name: TypeAlias = Annotated[str, Field(max_length=60), AfterValidator(_visible)]
Seconds: TypeAlias = Annotated[float, Field(ge=0, le=LONGEST_S), BeforeValidator(_seconds)]
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Metres: TypeAlias = Annotated[float, Field(ge=-FARTHEST_M, le=FARTHEST_M)]
Length: TypeAlias = Annotated[float, Field(gt=0, le=FARTHEST_M)]
Place: TypeAlias = tuple[Metres, Metres]
Mount: TypeAlias = tuple[Metres, Metres, Annotated[float, Field(ge=0.01, le=FARTHEST_M)]]
ExistingFile: TypeAlias = Annotated[Path, AfterValidator(existing_file)]
