"""Reads back the JSON that a command saved."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from actors.errors import InputError

_Saved = TypeVar("_Saved")


def read_saved(path: Path, version: int, kind: type[_Saved], command: str) -> _Saved:
    try:
        tree = json.loads(path.read_bytes(), parse_constant=_refuse)
        if (found := int(tree["format"])) == version:
            return TypeAdapter(kind).validate_python(tree)
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}): give the folder of a finished {command}") from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError(f"{path} is damaged, or is not from `ptz-twin {command}`: run that again") from None
    cure = f"upgrade it, or run `ptz-twin {command}` again"
    raise InputError(f"{path} has format {found}, and this ptz-twin reads {version}: {cure}")


def _refuse(constant: str) -> Any:
    raise ValueError(constant)
