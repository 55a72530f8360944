"""The parts of a scenario that a session shows, with no need of the world."""

import cv2

from actors.geometry import Point
from twin.control.overview import GroundPlan, Mast, Wall
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.scenario.site import Building, Paving
from twin.scenario.spans import fence_spans


def ground_plan(scenario: Scenario) -> GroundPlan:
    site = scenario.site
    return GroundPlan(
        fences=tuple(Wall((span.start, span.end), span.height_m) for span in fence_spans(site)),
        buildings=tuple(Wall(_outline(building), building.size[2]) for building in site.buildings),
        paths=(*(path.path for path in site.paths), *map(_outline, site.paving)),
        trees=tuple(tree.at for tree in site.trees),
        zones=scenario.zones,
    )


def mast_of(node: Node, devices: dict[str, str]) -> Mast:
    radio, share = node.radio, node.radio.band.duty_cycle
    board = devices.get("board") or node.board.rpartition("/")[2]
    return Mast(node.at, board, f"{radio.region} SF{radio.sf}", share * 3600 if share < 1 else None, devices)


def _outline(thing: Building | Paving) -> tuple[Point, ...]:
    corners = cv2.boxPoints((thing.at, thing.size[:2], -thing.heading_deg)).tolist()
    return tuple((x, y) for x, y in [*corners, corners[0]])
