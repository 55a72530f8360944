"""Refuses a design before any run, for all that its runs would refuse it."""

from functools import lru_cache

from actors.errors import InputError
from twin.assembly.linking import twin_key
from twin.assembly.node import node_software
from twin.fast.limits import require_rates_for
from twin.scenario.limits import require_renderable
from twin.scenario.scenario import Scenario
from twin.sweeps.designs import NESTED
from twin.world import World
from twin.world.layout import require_outdoors

_OF_THE_PEOPLE = {"seed", "duration", "start_time", "location", "site", "zones", "people", "incidents", "traffic"}


def require_runnable(scenario: Scenario) -> None:
    """All that a run would refuse before its first frame, but for a bake."""
    if scenario.pacing == "wall":
        raise InputError('pacing = "wall" gives another result each time: set pacing = "simulated"')
    if scenario.fast:
        require_rates_for(scenario)
    require_renderable(scenario.site, scenario.nodes, fast=scenario.fast)
    _require_actable(scenario.model_dump_json(include=_OF_THE_PEOPLE, exclude_unset=True))
    outer = NESTED.set(True)
    try:
        for node in scenario.nodes:
            node_software(scenario, node, twin_key(scenario, node))
            require_outdoors(scenario.site, node.at)
    finally:
        NESTED.reset(outer)


@lru_cache(maxsize=64)
def _require_actable(without_nodes: str) -> None:
    """Designs mostly share their people, who may take long to act out."""
    World.of(Scenario.model_validate_json(without_nodes))
