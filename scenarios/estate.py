"""Twenty nodes on one gateway, in fast mode: sixteen look along a fence, and four watch what is inside it."""

from itertools import pairwise

import numpy as np

from actors.geometry import bearing_deg
from twin import Scenario

_CORNERS = ((-60, -60), (-60, 60), (60, 60), (60, -60), (-60, -60))  # clockwise
_POSTS_A_SIDE, _INSET = 4, 0.9  # the posts stand 6 m inside the fence


def _fence_nodes() -> list[dict[str, object]]:
    """Each looks towards the next, turned outwards so that the fence crosses its view."""
    nodes: list[dict[str, object]] = []
    for side, (start, end) in zip(("west", "north", "east", "south"), pairwise(np.array(_CORNERS)), strict=True):
        pan_deg = bearing_deg(*(end - start)) - 20
        for post in range(_POSTS_A_SIDE):
            x, y = (start + (end - start) * post / _POSTS_A_SIDE) * _INSET
            patrol = {"kind": "fixed", "pan_deg": pan_deg, "tilt_deg": -14}
            nodes.append({"name": f"{side}-{post + 1}", "at": (x, y, 5), "camera": {"fov_deg": 50}, "patrol": patrol})
    return nodes


_INNER_NODES = (
    {"name": "gate", "at": (6, -42, 5), "patrol": {"kind": "fixed", "pan_deg": -160, "tilt_deg": -15}},
    {"name": "forecourt", "at": (0, 8, 6), "board": "pi5", "patrol": {"kind": "fixed", "pan_deg": 180}},
    {"name": "stores", "at": (30, 10, 5), "patrol": {"kind": "fixed", "pan_deg": 0, "tilt_deg": -15}},
    {"name": "garden", "at": (-30, 20, 5), "board": "pi3", "patrol": {"kind": "fixed", "pan_deg": -90}},
)

scenario = Scenario.model_validate(
    {
        "name": "estate",
        "fast": True,
        "duration": "15min",
        "site": {
            "fences": [_CORNERS],
            "gates": [{"at": (0, -60), "width_m": 4}],
            "buildings": [{"at": (0, 16), "size": (24, 14, 9)}, {"at": (30, 34), "size": (12, 8, 4)}],
            "trees": [(-25, -20), (-35, -30), (22, -25), (35, -15), (-20, 40), (12, 44), (-44, 34)],
            "paving": [{"at": (0, -3), "size": (26, 20), "surface": "gravel"}],
            "paths": [{"path": [(0, -70), (0, -10)], "width_m": 4}, {"path": [(-100, -70), (100, -70)], "width_m": 5}],
        },
        "zones": [{"name": "Stores", "polygon": [(26, 22), (34, 22), (34, 28), (26, 28)]}],
        "nodes": [*_fence_nodes(), *_INNER_NODES],
        "gateway": {"at": (0, 16, 12)},
        "people": [
            {"does": "fence_jump", "start": "2s", "path": [(-66, -8), (-50, -6)]},
            {"does": "loitering", "start": "2min", "at": (-2, -56), "duration": "40s"},
            {"does": "gathering", "start": "4min", "at": (0, -6), "count": 5},
            {"does": "fence_jump", "start": "6min", "path": [(19, 66), (20, 50)]},
            {"start": "6min20s", "path": [(20, 50), (20, 25), (30, 25), (42, 25)]},
            {"does": "running", "start": "6min55s", "path": [(42, 25), (56, 12), (56, -10)]},
            {"does": "circling", "start": "9min", "at": (-44, 20)},
            {"does": "fence_jump", "start": "11min", "path": [(66, -46), (50, -45)]},
            {"does": "dispersion", "start": "13min", "at": (0, -6), "count": 5},
        ],
        "traffic": [{"routes": [[(-40, -70), (40, -70)], [(0, -70), (0, -12), (-16, 4)]], "per_hour": 12}],
    }
)
