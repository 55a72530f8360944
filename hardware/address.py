"""A device's URL: its options, and its password, which no message may repeat."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

from pydantic import BaseModel, ValidationError

from actors.errors import InputError
from twin.scenario.devices import public_name
from twin.scenario.mistakes import explain
from twin.text_file import read_text

PLACEHOLDER = re.compile(r"\{(env|file):([^{}]+)\}")

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Address:
    """`name` is fit to show."""

    name: str
    scheme: str
    host: str
    port: int | None
    path: str = field(repr=False)
    user: str = field(repr=False)
    password: str = field(repr=False)
    query: str = field(repr=False)


def parse(url: str) -> Address:
    url = with_secrets(url)
    try:
        parts = urlsplit(url)
        port, host = parts.port, parts.hostname or ""
        if parts.fragment or (parts.netloc and "@" in parts.path + parts.query) or (parts.netloc and not host):
            raise ValueError
        host.encode("idna")
    except ValueError:
        raise InputError(
            "a device's address cannot be read: write scheme://user:password@host:port, "
            "with any of / ? # @ [ ] in the password as %2F %3F %23 %40 %5B %5D"
        ) from None
    path, user, password = (unquote(part or "") for part in (parts.path, parts.username, parts.password))
    if not (path + unquote(parts.query)).isprintable():
        raise InputError("a device's address has a character that cannot be shown: type it again")
    shown_path = "" if "@" in path else path  # with a slash too few, the login is taken for the path
    name = public_name(url, "device") if host else shown_path or parts.scheme
    return Address(name, parts.scheme, host, port, path, user, password, parts.query)


def options(model: type[_Model], query: str, name: str) -> _Model:
    """A query, checked against a model. A key with no value is true."""
    given: dict[str, str] = {}
    for pair in filter(None, query.split("&")):
        key, equals, value = map(unquote, pair.partition("="))
        if key in given:
            raise InputError(f"{name}: `{key}` is given twice: leave one out")
        given[key] = value if equals else "true"
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error, model)}") from None


def serial_path(address: Address) -> str:
    if address.host or not address.path.startswith("/") or address.path == "/" or not address.path.isprintable():
        raise InputError(f"the URL names no serial port: write three slashes, as in {address.scheme}:///dev/ttyUSB0")
    return address.path


def loopback(address: Address) -> tuple[str, int]:
    """Where an emulator may listen. Port 0 means any that is free."""
    host = "127.0.0.1" if address.host in ("", "localhost") else address.host
    if not re.fullmatch(r"127(\.\d{1,3}){3}", host):
        raise InputError(f"{address.name}: an emulator listens on loopback only: give 127.0.0.1")
    return host, address.port or 0


def with_secrets(url: str) -> str:
    """Fills in each {env:NAME} and {file:PATH}."""

    def secret(match: re.Match[str]) -> str:
        kind, source = match.groups()
        text = os.environ.get(source) if kind == "env" else read_text(Path(source)).rstrip("\r\n")
        if not text:
            raise InputError(f"{match[0]} in a device's address is empty or not set: put the password there")
        return quote(text, safe="", errors="surrogateescape")

    return PLACEHOLDER.sub(secret, url)
