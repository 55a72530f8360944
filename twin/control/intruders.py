"""Finds an intruder a place where a camera is looking."""

import math
from contextlib import suppress
from typing import Any

from actors.errors import InputError
from actors.geometry import Point, Point3, View
from twin.control.requests import Intrusion
from twin.scenario.incidents import Incidents
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.streams import stream
from twin.wording import spoken
from twin.world.people.incident_places import Ground

_NEAREST_M, _FARTHEST_M = 3.0, 22.0  # at zoom 1, where a person is still 40 px tall
_SHARE_OF_WIDTH = 0.3  # to each side of the middle


def intruder(scenario: Scenario, wish: Intrusion, mount: Point3, view: View, start_s: float, index: int) -> Person:
    """`index` is their place among the people. With no room in the view, they come anywhere on the site."""
    rng = stream(scenario.seed, "intruder", index)
    for area in (_in_view(mount, view, _SHARE_OF_WIDTH, 0.85, 0.3), _in_view(mount, view, 0.5, 1, 0), None):
        with suppress(InputError, ValueError):
            keys: dict[str, Any] = {"does": wish.does, "zone": wish.zone, "area": area}
            table = Incidents(**keys)
            table.require_places_in(scenario.site, scenario.zones, "")
            return Ground(scenario, table, "").place(table.kinds(scenario.site)[0], start_s, index, rng)
    raise InputError(f"the site has no place for {spoken(wish.does)}: choose another kind of intruder")


def _in_view(mount: Point3, view: View, half_width: float, low: float, high: float) -> list[Point]:
    """The ground under a part of the picture, whose edges are given as shares of its width and height."""
    corners = []
    for across, down in ((-1, low), (1, low), (1, high), (-1, high)):
        east, north, up = view.rays((view.width * (0.5 + across * half_width), view.height * down)).tolist()
        level = math.hypot(east, north)
        range_m = min(max(mount[2] * level / max(-up, 1e-6), _NEAREST_M), _FARTHEST_M * view.pose.zoom)
        corners.append((mount[0] + east / level * range_m, mount[1] + north / level * range_m))
    return corners
