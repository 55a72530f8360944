"""A site from above, on matplotlib axes that are in metres."""

import numpy as np

from actors.extras import needing
from actors.geometry import Point
from twin.mapping.places import Bounds
from twin.scenario.scenario import Scenario
from twin.scenario.site import Site
from twin.scenario.spans import fence_spans
from twin.wording import shortened
from twin.world.layout import footprint

with needing("plots"):
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection, PatchCollection, PolyCollection
    from matplotlib.patches import Circle

BUILT, ZONE, INK, LAMP = "#6B6B6B", "#B0006D", "#111111", "#FFD500"
MOST_NAMES = 24

_PAVED, _TREE = "#E2E0DB", "#2F6B2F"
_CROWN_SHARE = 0.3  # of a tree's height


def draw_site(axes: Axes, scenario: Scenario, *, named: bool, lamps: bool) -> None:
    site = scenario.site
    axes.add_collection(PolyCollection([*map(footprint, site.buildings)], facecolor=BUILT, edgecolor=INK, lw=0.5))
    spans = fence_spans(site)
    widths = [2.2 if span.solid else 1.0 for span in spans]
    axes.add_collection(LineCollection([(span.start, span.end) for span in spans], color=INK, linewidths=widths or 1))
    crowns = [Circle(tree.at, _CROWN_SHARE * tree.height_m) for tree in site.trees]
    axes.add_collection(PatchCollection(crowns, facecolor=f"{_TREE}40", edgecolor=_TREE, lw=0.6))
    for lamp in site.lamps if lamps else ():
        axes.plot(*lamp.at, "o", color=LAMP, markeredgecolor=INK, markeredgewidth=0.6, markersize=6)
    zones = [zone for zone in scenario.zones if zone.units == "m" and not zone.ignore]
    for zone in zones:
        axes.plot(*np.transpose(zone.outline), "--", color=ZONE, lw=1.2)
        if named and len(zones) <= MOST_NAMES:
            label(axes, zone.name, (np.mean(zone.outline[1:], axis=0)[0], np.max(zone.outline, axis=0)[1]), ZONE)
    mounts = np.transpose([node.at[:2] for node in scenario.nodes])
    axes.plot(*mounts, "^", color="white", markeredgecolor=INK, zorder=5)
    for node in scenario.nodes if named and len(scenario.nodes) <= MOST_NAMES else ():
        label(axes, node.name, node.at[:2])


def draw_ground(axes: Axes, site: Site) -> None:
    """Paving and paths, under all else."""
    patches = [*map(footprint, site.paving)]
    for path in site.paths:
        starts, ends = np.array(path.path[:-1]), np.array(path.path[1:])
        along = (ends - starts) / np.hypot(*(ends - starts).T)[:, None]
        aside = along[:, ::-1] * (path.width_m / 2, -path.width_m / 2)
        patches += list(np.stack([starts - aside, starts + aside, ends + aside, ends - aside], axis=1))
    axes.add_collection(PolyCollection(patches, color=_PAVED, lw=0, zorder=0.5))


def draw_gateway(axes: Axes, scenario: Scenario, bounds: Bounds) -> bool:
    """Whether it is on the map."""
    (west, south, east, north), (x, y, _) = bounds, scenario.gateway.at
    axes.plot(x, y, "*", color="white", markeredgecolor=INK, markersize=14, zorder=6)
    return west <= x <= east and south <= y <= north


def label(axes: Axes, text: str, at: Point, colour: str = INK, *, below: bool = False) -> None:
    axes.annotate(
        shortened(text, 24),
        at,
        xytext=(0, -13 if below else 6),
        textcoords="offset points",
        ha="center",
        fontsize=7.5,
        color=colour,
        parse_math=False,
        bbox={"facecolor": "white", "alpha": 0.7, "pad": 0.5, "lw": 0},
        zorder=7,
    ).set_in_layout(False)
