"""What fast mode has no rates for."""

from collections.abc import Iterator

from actors.errors import InputError
from twin.fast.rates import Rates, load_rates
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.scenario.software import Detector

REFUSED_FAULTS = ("frozen_camera", "covered_camera", "stuck_head")
"""A node notices these in its pixels."""


def require_rates_for(scenario: Scenario) -> None:
    if keys := list(dict.fromkeys(_beyond(scenario, load_rates()))):
        more = f" and {len(keys) - 4} more" * (len(keys) > 4)
        without = "do without" + " (--set 'nuisances=[]')" * bool(scenario.nuisances)
        raise InputError(f"fast mode cannot model {', '.join(keys[:4])}{more}: {without}, or set fast = false")


def _beyond(scenario: Scenario, rates: Rates) -> Iterator[str]:
    found = {
        "`site.panorama`": scenario.site.panorama,
        "`objects`": scenario.objects,
        'pacing = "wall"': scenario.pacing == "wall",
    }
    yield from (key for key, there in found.items() if there)
    yield from (f'the nuisance "{nuisance.kind}"' for nuisance in scenario.nuisances)
    yield from (f'the fault "{fault.kind}"' for fault in scenario.faults if fault.kind in REFUSED_FAULTS)
    for node in scenario.nodes:
        yield from (f"`nodes.{node.name}.{key}`{how}" for key, how in _beyond_in(node, rates))


def _beyond_in(node: Node, rates: Rates) -> Iterator[tuple[str, str]]:
    usual = Detector()
    found = {
        "detector.kind": node.detector.kind != usual.kind,
        "detector.model": node.detector.model != usual.model,
        "detector.nms_overlap": node.detector.nms_overlap != usual.nms_overlap,
        "appearance.model": node.appearance.model not in ("builtin", "none"),
        "search": node.search.kinds,
        "usual": node.usual,
    }
    yield from ((key, "") for key, there in found.items() if there)
    for key in ("noise", "night_noise"):
        if getattr(node.camera, key) > rates.most_noise:
            yield f"camera.{key}", f" above {rates.most_noise:g}"
