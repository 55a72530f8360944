"""Fills in the templates. Every text is escaped, and loses any URL, which may hold a password, and any folder."""

import re
from importlib.metadata import version
from typing import Any

from actors.extras import needing
from twin import wording
from twin.report.items import OUTCOMES
from twin.scoring.wording import DELAY_STAGES, FAST_MODE
from twin.secrecy import without_folders, without_urls

with needing("report"):
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup, escape


def render(kind: str, shown: dict[str, Any], **functions: object) -> str:
    """`functions` are for every template and macro."""
    pages = Environment(
        loader=PackageLoader("twin.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_fit_to_show,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "coded": _coded,
        "counted": wording.counted,
        "span": wording.span,
        "spoken": wording.spoken,
        "place": wording.place_text,
    }
    pages.globals |= {"OUTCOMES": OUTCOMES, "STAGES": DELAY_STAGES, "FAST_MODE": FAST_MODE} | functions
    return pages.get_template(f"{kind}.html").render(shown, kind=kind, version=version("ptz-twin"))


def _fit_to_show(value: object) -> object:
    """Base64 may look like a path, so a template passes it through `escape`, which makes it `Markup`."""
    if type(value) is not str:
        return value
    return wording.harmless(without_folders(without_urls(value)))


def _coded(text: str) -> Markup:
    """What is between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_fit_to_show(text)))))
