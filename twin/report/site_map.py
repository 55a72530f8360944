"""The site from above, with where the cameras looked and what happened."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from actors.arrays import Floats
from actors.geometry import Point, View
from actors.tracking.mount import STATURE_M
from twin.mapping.places import Bounds, bounds_around, landmarks
from twin.mapping.site_plan import draw_gateway, draw_ground, draw_site, label
from twin.output.exhibits import Look
from twin.report.figures import AMBER, BLUE, VERMILION, panel, svg_of
from twin.report.items import Item, Outcome
from twin.report.run import SavedRun
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.scoring.sight import needed_px

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKS: dict[Outcome, tuple[str, str, float]] = {
    "caught": ("o", BLUE, 8),
    "alert": ("o", BLUE, 8),
    "false": ("D", AMBER, 7),
    "waiting": ("X", VERMILION, 10),
    "missed": ("X", VERMILION, 10),
}
_SOMETIMES, _MOSTLY = "#D1EADD", "#8CCDAD"
_LABEL = (0.07, 0.045)  # its width and height, as shares of the map's width
_CELLS, _RAYS, _MOST_NUMBERED, _MOST_MARKS = 360, 16, 40, 1000


class SiteMap(NamedTuple):
    """`drawn` names what is on it, for the legend."""

    svg: str
    drawn: set[str]
    gateway_m: float | None


def site_map(run: SavedRun, items: Sequence[Item]) -> SiteMap | None:
    scenario, points = run.scenario, [item.at for item in items]
    nodes = [node for node in scenario.nodes if run.summary.node in ("", node.name)] if scenario else []
    looks = {
        node.name: run.looks.get(node.name) or [Look(node.patrol.pose, 1)] * (node.patrol.kind == "fixed")
        for node in nodes
    }
    if scenario is None and not points:
        return None
    west, south, east, north = bounds_around(points + (landmarks(scenario) if scenario else []))
    spare_m = max(north - south - (east - west), 0) / 2  # a page has room for a square
    west, south, east, north = bounds = west - spare_m, south, east + spare_m, north
    axes, keys = panel(min(max(3.9 * (north - south) / (east - west), 2.5), 4.2) + 0.65), set[str]()
    axes.grid(False)
    axes.spines[:].set_visible(True)
    axes.tick_params(labelsize=8)
    gateway_m = None
    if scenario:
        draw_ground(axes, scenario.site)
        keys = _draw_views(axes, nodes, looks, bounds) | _keys(scenario)
        draw_site(axes, scenario, named=True, lamps=True)
        if draw_gateway(axes, scenario, bounds):
            keys.add("gateway")
        else:
            gateway_m = min(math.dist(node.at[:2], scenario.gateway.at[:2]) for node in scenario.nodes)
    _draw_items(axes, items, east - west)
    axes.set(xlim=(west, east), ylim=(south, north), aspect="equal")
    return SiteMap(svg_of(axes), keys, gateway_m)


def _keys(scenario: Scenario) -> set[str]:
    site, zones = scenario.site, [zone for zone in scenario.zones if zone.units == "m" and not zone.ignore]
    there = {"fence": site.fences, "zone": zones, "building": site.buildings, "tree": site.trees, "lamp": site.lamps}
    return {"node", *(key for key, things in there.items() if things)}


def _draw_views(axes: "Axes", nodes: Sequence[Node], looks: dict[str, list[Look]], bounds: Bounds) -> set[str]:
    """Shades each place by the largest share of any one node's frames that had it in view."""
    west, south, east, north = bounds
    scale, best = _CELLS / np.array([east - west, north - south]), np.zeros((_CELLS + 1, _CELLS + 1), np.float32)
    for node in nodes:
        shares, total = np.zeros_like(best), sum(look.frames for look in looks[node.name])
        for pose, frames in looks[node.name]:
            outline = _footprint(node, View(node.camera.width, node.camera.height, node.camera.fov_deg, pose))
            corners = (((outline - (west, south)) * scale).clip(-1e5, 1e5) * 16).round().astype(np.int32)
            shares += cv2.fillPoly(np.zeros_like(best), [corners], frames / max(total, 1), shift=4)
        best = np.maximum(best, shares)
    for colour, seen in ((_SOMETIMES, best > 0), (_MOSTLY, best >= 0.5)):
        smooth = cv2.GaussianBlur(seen.astype(np.float32), (0, 0), 1.2)
        if smooth.max() > 0.5:
            axes.contourf(smooth, [0.5, 2], colors=colour, alpha=0.7, extent=(west, east, south, north), zorder=0.6)
    return {key for key, seen in (("sometimes", (best > 0) & (best < 0.5)), ("mostly", best >= 0.5)) if seen.any()}


def _footprint(node: Node, view: View) -> Floats:
    """Where someone's waist is in the picture, out to the range at which they are large enough to find."""
    corners = [(0, view.height), (view.width, view.height), (view.width, 0), (0, 0), (0, view.height)]
    rays = view.rays(np.concatenate([np.linspace(start, end, _RAYS) for start, end in pairwise(corners)]))
    flat, drop_m = np.hypot(*rays.T[:2]).clip(1e-9), max(node.at[2] - STATURE_M / 2, 0.1)
    reach_m = STATURE_M * view.focal_px / needed_px(view)
    ranges_m = drop_m / np.maximum(-rays[:, 2] / flat, drop_m / reach_m)
    outline: Floats = rays[:, :2] * (ranges_m / flat)[:, None] + node.at[:2]
    return outline


def _draw_items(axes: "Axes", items: Sequence[Item], width_m: float) -> None:
    shrink = 1 if len(items) <= _MOST_NUMBERED else 0.65
    for outcome, (marker, colour, size) in _MARKS.items():
        places = list(dict.fromkeys(item.at for item in items if item.outcome == outcome))
        if places := places[:: len(places) // _MOST_MARKS + 1]:
            axes.plot(*np.transpose(places), marker, color=colour, ms=size * shrink, mec="white", mew=0.7, zorder=8)
    near: defaultdict[Point, list[int]] = defaultdict(list)
    for item in items if len(items) <= _MOST_NUMBERED else ():
        crowded = (at for at in near if (np.abs(np.subtract(at, item.at)) < np.multiply(_LABEL, width_m)).all())
        near[next(crowded, item.at)].append(item.number)
    for at, numbers in near.items():
        label(axes, ",".join(map(str, numbers[:3])) + "…" * (len(numbers) > 3), at, below=True)
