"""What all of a report's plots share."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from actors.extras import needing

with needing("report"):
    from matplotlib import style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, VERMILION, AMBER, GREEN = "#0072B2", "#C44E00", "#E69F00", "#009E73"  # after Okabe and Ito
_PANEL_IN = (4.6, 2.7)  # it stays legible at a phone's width

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, so that a name may be in any script
    "svg.hashsalt": "ptz-twin",
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8A939C",
    "xtick.color": "#4A545E",
    "ytick.color": "#4A545E",
    "legend.frameon": False,
}


class Plot(NamedTuple):
    """`svg` is in base64."""

    title: str
    svg: str
    note: str = ""


@contextmanager
def styled() -> Iterator[None]:
    """Whatever the user's own matplotlibrc says."""
    with warnings.catch_warnings(), style.context(_STYLE, after_reset=True):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panel(height_in: float = _PANEL_IN[1], *, labelled: bool = False) -> Axes:
    """With fixed margins, which take a third of the time of fitted ones. They leave room for `labelled` axes."""
    left, bottom = 0.11 + 0.03 * labelled, (0.35 + 0.2 * labelled) / height_in
    axes = Figure(figsize=(_PANEL_IN[0], height_in)).add_axes((left, bottom, 0.95 - left, 1 - bottom - 0.3 / height_in))
    axes.grid(color="#E3E7EB")
    axes.set_axisbelow(True)
    return axes


def svg_of(axes: Axes) -> str:
    file, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return base64.b64encode(file.getvalue()).decode()
