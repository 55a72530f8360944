"""Keeps what may be a password out of all that is shown or saved."""

import re
from typing import Any

HIDDEN = "(hidden)"

_SECRET_NAME = re.compile(r"pass|secret|token|credential|auth|(?<![a-z])key(?![a-z])|apikey", re.IGNORECASE)


def without_secrets(value: Any, name: str = "", in_options: bool = False) -> Any:
    """Of a plug-in's `options`, any URL is hidden, and any text under a name such as `password` or `api_key`."""
    if isinstance(value, dict):
        path, inside = name if in_options else "", in_options or name == "options"
        return {key: without_secrets(inner, f"{path} {key}".strip(), inside) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_secrets(inner, name, in_options) for inner in value]
    secret = in_options and isinstance(value, str) and ("://" in value or _SECRET_NAME.search(name))
    return HIDDEN if secret else value


def without_urls(text: str) -> str:
    return re.sub(r"(?<![\w+])[\w+]+://\S+", HIDDEN, text)
