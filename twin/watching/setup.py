"""Which node's settings apply to a source, and what that node knows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actors.errors import InputError
from actors.messages import Frame
from twin.assembly.knowledge import Knowledge
from twin.field.fitting import node_named
from twin.scenario.loading import changed, load
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario


def choose_node(
    site: Scenario | str | Path | None, name: str | None, changes: Mapping[str, Any]
) -> tuple[Scenario, Node, Knowledge]:
    """A change is to the node, as in "detector.skip_still", unless its key is the site's, as in "zones"."""
    scenario = Scenario() if site is None else site if isinstance(site, Scenario) else load(site)
    if site is None and name not in (None, scenario.nodes[0].name):
        raise InputError(f"--node {name} names a node of a site file: give that file with --site")
    index, count = scenario.nodes.index(node_named(scenario, name)), len(scenario.nodes)
    for_site = {key: value for key, value in changes.items() if key.partition(".")[0] in Scenario.model_fields}
    scenario = changed(scenario, for_site)
    if len(scenario.nodes) != count:
        raise InputError("--set nodes=... would change which node is meant: change that node's own keys")
    node = changed(scenario.nodes[index], {key: value for key, value in changes.items() if key not in for_site})
    node = node.or_fixed()  # `watch` turns no head.
    location = scenario.location if scenario.location.model_fields_set & {"latitude_deg", "longitude_deg"} else None
    if "tilt_deg" in node.patrol.model_fields_set and not {"at", "landmarks"} & node.model_fields_set:
        raise InputError("a tilt places nothing without the lens's height: also give `at`, as in --set at=[0,0,5]")
    mounted = "at" in node.model_fields_set and node.patrol.kind == "fixed"
    return scenario, node, Knowledge(scenario.zones, location, mount_known=mounted)


def require_ground(node: Node, known: Knowledge) -> None:
    """A zone in metres cannot be found in a picture whose place in the site is unknown."""
    for zone in known.zones:
        if zone.units == "m" and not (known.mount_known or node.landmarks):
            raise InputError(
                f'zone "{zone.name}" is in metres, but this view is not placed in the site: give the node `at` and a '
                'fixed `patrol`, or `landmarks`; or draw the zone with units = "px"'
            )


def require_zones_in_picture(known: Knowledge, frame: Frame) -> None:
    width, height = frame.view.width, frame.view.height
    for zone in known.zones:
        if zone.units == "px":
            across, down = zip(*zone.outline, strict=True)
            if min(across) > width or min(down) > height or max(across) < 0 or max(down) < 0:
                raise InputError(f'zone "{zone.name}" lies outside the {width} x {height} picture: redraw it')
