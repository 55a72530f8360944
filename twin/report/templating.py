"""Fills in the templates. Every text is escaped, and loses any URL, since that may hold a password."""

import re
from importlib.metadata import version
from typing import Any

from actors.extras import needing
from twin import wording
from twin.planning import wording as plan_wording
from twin.report.designs import cell
from twin.report.items import OUTCOMES
from twin.scoring.wording import DELAY_STAGES, FAST_MODE
from twin.secrecy import without_urls
from twin.sweeps.results import as_text

with needing("report"):
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup, escape


def render(kind: str, shown: dict[str, Any]) -> str:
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
        "cell": cell,
        "as_text": as_text,
    }
    pages.globals |= {"OUTCOMES": OUTCOMES, "STAGES": DELAY_STAGES, "FAST_MODE": FAST_MODE, "words": plan_wording}
    return pages.get_template(f"{kind}.html").render(shown, kind=kind, version=version("ptz-twin"))


def _fit_to_show(value: object) -> object:
    return wording.harmless(without_urls(value)) if type(value) is str else value


def _coded(text: str) -> Markup:
    """What is between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(_fit_to_show(text))))
