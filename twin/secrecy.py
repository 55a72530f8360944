"""Keeps what may be a password out of all that is shown or saved."""

import re
from collections.abc import Iterator
from typing import Any

from actors.settings import has_url

HIDDEN = "(hidden)"

_SECRET_NAME = re.compile(
    r"pass|pwd|psk|secret|token|credential|auth|bearer|cookie|keys?(?![a-z])|(?-i:[kK]ey[A-Z])", re.IGNORECASE
)
_SHORTEST_SECRET = 4  # to hide a shorter one wherever it occurs would garble a message, and give it away
# The folders of a path that starts at a root or a home, or climbs. One with a space in its name is followed by more.
_FOLDERS = re.compile(
    r"""(?<![^\s=(\[,'"`])(?:~|\.\.|[A-Za-z]:)?[/\\](?:[^\s/\\,;'"`]+(?: [^\s/\\,:;'"`=]+){0,3}[/\\])+"""
)


def without_secrets(value: Any, name: str = "", in_options: bool = False) -> Any:
    """Of a plug-in's `options`, any URL is hidden, and any text under a name such as `password` or `api_key`."""
    if isinstance(value, dict):
        path, inside = name if in_options else "", in_options or name == "options"
        return {key: without_secrets(inner, f"{path} {key}".strip(), inside) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_secrets(inner, name, in_options) for inner in value]
    secret = in_options and isinstance(value, str) and (has_url(value) or _SECRET_NAME.search(name))
    return HIDDEN if secret else value


def without_urls(text: str) -> str:
    return re.sub(r"(?<![\w+])[\w+]+://\S+", HIDDEN, text) if has_url(text) else text


def without_folders(text: str) -> str:
    """A file keeps its name. Where it lies would tell a reader the names of the user and of their other work."""
    return _FOLDERS.sub("…/", text)


def without_secrets_of(tree: Any, text: str) -> str:
    """For a plug-in's error, which may quote any of its options."""
    for secret in sorted(_hidden_in(tree, without_secrets(tree)), key=len, reverse=True):
        text = text.replace(secret, HIDDEN) if len(secret) >= _SHORTEST_SECRET else text
    return without_urls(text)


def _hidden_in(value: Any, shown: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _hidden_in(value[key], shown[key])
    elif shown == HIDDEN:
        yield value
