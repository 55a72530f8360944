"""A coverage map as a picture."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from actors.extras import needing
from twin.mapping.results import HOURS, Cover, Coverage, Hour
from twin.mapping.site_plan import BUILT, INK, LAMP, MOST_NAMES, ZONE, draw_gateway, draw_site, label

with needing("plots"):
    from matplotlib import colormaps
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.colors import BoundaryNorm, Colormap, ListedColormap
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

_UNSEEN = "#F0F0F0"
_COLOURS = {  # After Okabe and Ito's, which the colour-blind can tell apart.
    Cover.CLEAR: "#4DBD9D",
    Cover.MARGINAL: "#C4E8DA",
    Cover.TOO_SMALL: "#F7E9A0",
    Cover.HIDDEN: "#E58A45",
    Cover.TOO_DARK: "#5B6FA8",
    Cover.BLURRED: "#9ED2F2",
    Cover.UNDER_THE_MAST: "#DFA9C7",
    Cover.BEYOND_END_STOPS: "#BDBDBD",
    Cover.NEVER_IN_VIEW: _UNSEEN,
}
_PANEL_IN, _LEGEND_COLUMNS = 4.45, 11
_PX_PER_M = (0, 5, 14, 25, 40, 62, 125, 250)  # 25, 62 and 125 are IEC 62676-4's to detect, observe and recognise
_REVISIT_S = (0, 1, 2, 5, 10, 20, 40, 80)


def draw(coverage: Coverage, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may be in any script.
        figure_of(coverage).savefig(path, dpi=110, pil_kwargs={"compress_level": 3})


def figure_of(coverage: Coverage) -> Figure:
    west, south, east, north = coverage.bounds
    panel_in = _PANEL_IN * min(max((north - south) / (east - west), 0.45), 1.3)
    figure, panels = _sheet(panel_in)
    title = f"{coverage.scenario.name}: coverage, in metres with north up"
    figure.suptitle(title, y=1 - 0.1 / figure.get_figheight(), parse_math=False, fontsize=14)
    for row, hour in zip(panels, HOURS, strict=True):
        _cover(row[0], coverage, hour)
        revisit_s = coverage.grids[hour].revisit_s
        _banded(row[1], coverage, revisit_s, _REVISIT_S, "YlOrRd", f"Longest wait for a look by {hour}, s")
    _banded(panels[0, 2], coverage, coverage.grids["day"].px_per_m, _PX_PER_M, "YlGnBu", "Pixels a metre")
    _radio(panels[1, 2], coverage)
    has_gateway = draw_gateway(panels[1, 2], coverage.scenario, coverage.bounds)
    for axes in panels.flat:
        draw_site(axes, coverage.scenario, named=axes is panels[0, 0], lamps=axes in panels[1, :2])
        axes.set(xlim=(west, east), ylim=(south, north))
        axes.tick_params(labelsize=8)
    figure.legend(handles=_legend(coverage, has_gateway), loc="lower center", ncols=_LEGEND_COLUMNS, frameon=False)
    return figure


def _sheet(panel_in: float) -> tuple[Figure, NDArray[Any]]:
    """With margins in inches, since matplotlib's own layout takes longer than all else that a map needs."""
    left, between, right, top, under, bottom = 0.7, 0.65, 0.65, 0.75, 0.45, 0.95
    width, height = left + 3 * _PANEL_IN + 2 * between + right, top + 2 * panel_in + under + bottom
    grid = {"left": left / width, "right": 1 - right / width, "wspace": between / _PANEL_IN}
    grid |= {"top": 1 - top / height, "bottom": bottom / height, "hspace": under / panel_in}
    figure = Figure(figsize=(width, height))
    return figure, figure.subplots(2, 3, sharex=True, sharey=True, gridspec_kw=grid)


def _cover(axes: Axes, coverage: Coverage, hour: Hour) -> None:
    colours = ListedColormap([_COLOURS.get(cover, BUILT) for cover in Cover])
    _image(axes, coverage, coverage.grids[hour].cover, colours, BoundaryNorm(range(len(Cover) + 1), len(Cover)))
    axes.set_title(f"Blind spots by {hour}", y=1)


def _banded(
    axes: Axes, coverage: Coverage, values: NDArray[np.float32], edges: tuple[float, ...], name: str, title: str
) -> None:
    """The last band has no upper end."""
    colours = ListedColormap(colormaps[name](np.linspace(0.08, 0.85, len(edges)))).with_extremes(bad=_UNSEEN)
    image = _image(axes, coverage, values, colours, BoundaryNorm(edges, len(edges), extend="max"))
    _explain(axes, image, title)


def _radio(axes: Axes, coverage: Coverage) -> None:
    edges = tuple(range(-10, 70, 10))
    colours = ListedColormap(["#D55E00", "#F2B48C", *colormaps["Blues"](np.linspace(0.08, 0.7, len(edges) - 1))])
    image = _image(axes, coverage, coverage.margin_db, colours, BoundaryNorm(edges, len(edges) + 1, extend="both"))
    _explain(axes, image, "Radio margin, dB")
    for node, found in list(zip(coverage.scenario.nodes, coverage.nodes, strict=True))[: MOST_NAMES * 2]:
        label(axes, f"{found.link_margin_db:+.0f}", node.at[:2])


def _explain(axes: Axes, image: AxesImage, title: str) -> None:
    axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0.08, 0.035, 0.84))).ax.tick_params(labelsize=8)
    axes.set_title(title, y=1)


def _image(
    axes: Axes, coverage: Coverage, values: NDArray[np.generic], colours: Colormap, norm: BoundaryNorm
) -> AxesImage:
    west, south, east, north = coverage.bounds
    return axes.imshow(
        values, colours, norm, origin="lower", extent=(west, east, south, north), interpolation="nearest"
    )


def _legend(coverage: Coverage, has_gateway: bool) -> list[Artist]:
    present = {value for layers in coverage.grids.values() for value in np.unique(layers.cover).tolist()}
    scenario, site = coverage.scenario, coverage.scenario.site
    marks = {
        "node": (True, Line2D([], [], ls="", marker="^", color="white", markeredgecolor=INK)),
        "gateway": (has_gateway, Line2D([], [], ls="", marker="*", ms=12, color="white", mec=INK)),
        "fence or wall": (site.fences, Line2D([], [], color=INK)),
        "zone": (scenario.zones, Line2D([], [], ls="--", color=ZONE)),
        "building": (site.buildings, Patch(facecolor=BUILT)),
        "lamp": (site.lamps, Line2D([], [], ls="", marker="o", color=LAMP, markeredgecolor=INK)),
    }
    handles: list[Artist] = [
        Patch(facecolor=colour, edgecolor="#999999", lw=0.5, label=cover.label)
        for cover, colour in _COLOURS.items()
        if cover in present
    ]
    for name, (there, mark) in marks.items():
        mark.set_label(name)
        handles += [mark] * bool(there)
    return handles
