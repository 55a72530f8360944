"""Starts a session on a simulation or on real devices."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from twin.control.ground_plan import ground_plan, mast_of
from twin.control.overview import Ability, Setting
from twin.control.session import Outcome
from twin.control.under_way import Run, UnderWay
from twin.scenario.faults import OF_THE_SITE, FaultKind
from twin.scenario.incidents import Incidents
from twin.scenario.loading import changed
from twin.scenario.scenario import Scenario
from twin.scoring.wording import score_text
from twin.wording import counted

if TYPE_CHECKING:
    from twin.live.result import LiveResult
    from twin.scoring.result import Result

_OPEN_ENDED_S = 30 * 86400

Keeper = Callable[[bool], Path | None]
"""Is told whether any command was given, and says where the run is kept."""


def start_simulation(scenario: Scenario, out: Path | None, keeper: Keeper, **saving: Any) -> UnderWay:
    from twin.fast.limits import REFUSED_FAULTS
    from twin.running import saved_simulation

    with ExitStack() as stack:
        run, result = stack.enter_context(saved_simulation(scenario, out, **saving))
        abilities: set[Ability] = {"steer", "intrude", "fault"}
        abilities |= set() if scenario.pacing == "wall" else {"pace"}
        kinds = (kind for kind in get_args(FaultKind) if not (scenario.fast and kind in REFUSED_FAULTS))
        faults = tuple((kind, kind not in OF_THE_SITE) for kind in kinds)
        setting = replace(_setting(run, "simulation", abilities, run.duration_s), faults=faults)
        return UnderWay(run, setting, stack.pop_all(), lambda: _outcome(result(), keeper))


def start_hardware(
    scenario: Scenario, node: str | None, keys: str | Path | None, out: Path | None, keeper: Keeper, **saving: Any
) -> UnderWay:
    """With a real camera and no `duration`, it goes on until it is closed."""
    from twin.live.trial import saved_bench

    filmed = any(each.devices.camera for each in scenario.nodes if node in (None, each.name))
    if open_ended := filmed and scenario.duration is None:
        scenario = changed(scenario, {"duration": _OPEN_ENDED_S})
    with ExitStack() as stack:
        run, result = stack.enter_context(saved_bench(scenario, node, keys, out, **saving))
        abilities: set[Ability] = {"steer", "intrude"} if run.world else {"steer"}
        setting = _setting(run, "hardware", abilities, None if open_ended else run.duration_s)
        run.start()
        return UnderWay(run, setting, stack.pop_all(), lambda: _outcome(result(), keeper))


def _setting(run: Run, source: Any, abilities: set[Ability], end_s: float | None) -> Setting:
    scenario = run.scenario
    masts = {node.name: mast_of(node, node.devices.real) for node in scenario.nodes if node.name in run.stations}
    zones = [zone.name for zone in scenario.zones if zone.units == "m" and not zone.ignore]
    intrusions = (*((kind, None) for kind in Incidents().kinds(scenario.site)), *(("zone_entry", z) for z in zones))
    return Setting(
        scenario.name,
        scenario.seed,
        source,
        scenario.fast,
        start_s=0.0,
        end_s=end_s,
        start_moment=scenario.start_moment,
        plan=ground_plan(scenario),
        masts=masts,
        abilities=frozenset(abilities),
        intrusions=intrusions if "intrude" in abilities else (),
    )


def _outcome(result: "Result | LiveResult", keeper: Keeper) -> Outcome:
    unscored = f"{counted(len(result.alerts), 'alert')} from a real camera, not scored"
    score = unscored if result.events is None else score_text(result.events, result.false_alerts or 0)
    return Outcome(result.summary(), score, keeper(bool(result.commands)))
