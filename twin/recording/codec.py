"""Messages and effects as strict JSON, and back to the bit. Reading builds only types that this module imports."""

import base64
import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import Any, get_args, get_type_hints
from zoneinfo import ZoneInfo

import numpy as np

import twin.assembly.node  # noqa: F401 - defines every actor's messages
from actors.actor import Effect, Message
from actors.settings import Settings
from twin.recording import commands  # noqa: F401

TYPE = "_type"

_MOST_LISTED = 100  # numbers of an array; a larger one, such as a descriptor, is a third the size in base64


def encode(value: object) -> str:
    try:
        return _STRICT(value)
    except ValueError:  # JSON has no infinity
        loose = json.dumps(value, default=_plain)
        return _STRICT(json.loads(loose, parse_constant=lambda word: {TYPE: "float", "value": word}))


def decode(text: str | bytes) -> Any:
    """A field that is absent takes its default. What is unknown raises `LookupError`, `TypeError` or `ValueError`."""
    return json.loads(text, object_hook=_typed)


@cache
def field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


def known_types() -> dict[str, type]:
    """Every message that has been defined, every effect, and all that their fields hold."""
    found: dict[str, type] = {}

    def add(hint: Any) -> None:
        if isinstance(hint, type) and issubclass(hint, Settings):
            found[hint.__name__] = hint
        elif isinstance(hint, type) and is_dataclass(hint) and hint.__name__ not in found:
            found[hint.__name__] = hint
            for inner in get_type_hints(hint).values():
                add(inner)
        for inner in get_args(hint):
            add(inner)

    others_last = sorted(descendants(Message), key=lambda kind: not kind.__module__.startswith(("actors.", "twin.")))
    for kind in (Effect, *others_last):
        add(kind)
    return found


def descendants(base: type[Message]) -> Iterator[type[Message]]:
    """Only those that their module holds: `slots=True` leaves a discarded copy of each class behind."""
    for child in base.__subclasses__():
        if getattr(sys.modules.get(child.__module__), child.__name__, None) is child:
            yield child
            yield from descendants(child)


def _plain(value: Any) -> Any:
    kind: type = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        plain = {TYPE: kind.__name__}
        for name in field_names(kind):
            plain[name] = getattr(value, name)
        return plain
    match value:
        case np.ndarray() if value.size <= _MOST_LISTED:
            return {TYPE: "array", "dtype": value.dtype.str, "shape": value.shape, "values": value.ravel().tolist()}
        case np.ndarray():
            return {TYPE: "array", "dtype": value.dtype.str, "shape": value.shape, "values": value.tobytes()}
        case np.generic():
            return value.item()
        case bytes():
            return {TYPE: "bytes", "base64": base64.b64encode(value).decode()}
        case datetime():
            return {TYPE: "datetime", "iso": value.isoformat(), "zone": getattr(value.tzinfo, "key", "")}
        case Settings():
            return {TYPE: kind.__name__, **value.model_dump(mode="json", exclude_unset=True)}
        case Mapping():
            return dict(value)
    raise TypeError(f"a {kind.__name__} cannot be recorded")


def _typed(plain: dict[str, Any]) -> Any:
    match plain.pop(TYPE, None):
        case None:
            return plain
        case "array":
            values, dtype = plain["values"], np.dtype(plain["dtype"])
            array = np.frombuffer(values, dtype).copy() if isinstance(values, bytes) else np.array(values, dtype)
            return array.reshape(plain["shape"])
        case "bytes":
            return base64.b64decode(plain["base64"])
        case "float":
            return float(plain["value"])
        case "datetime":
            moment = datetime.fromisoformat(plain["iso"])
            return moment.astimezone(ZoneInfo(plain["zone"])) if plain["zone"] else moment
        case name:
            return _type_named(name)(**{key: _frozen(v) if type(v) is list else v for key, v in plain.items()})


def _frozen(items: list[Any]) -> tuple[Any, ...]:
    return tuple([_frozen(item) if type(item) is list else item for item in items])


@cache
def _type_named(name: str) -> type:
    return known_types()[name]


_STRICT = json.JSONEncoder(check_circular=False, allow_nan=False, separators=(",", ":"), default=_plain).encode
