"""The public API: describe a scenario, `run` it, or `watch` real footage with the same actors.

Each name is imported when it is first used, so that a deployed node loads no world code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from actors.errors import InputError as InputError
    from actors.schedule import Location as Location
    from actors.zone import Zone as Zone
    from twin.control.opening import open_session as open_session
    from twin.field.provision import provision as provision
    from twin.live.trial import run_live as run_live
    from twin.mapping.survey import coverage as coverage
    from twin.network.crowd import run_radios as run_radios
    from twin.network.crowd import scatter as scatter
    from twin.network.survey import fit_path_loss as fit_path_loss
    from twin.planning.brief import Brief as Brief
    from twin.planning.plan import plan as plan
    from twin.planning.results import read_plan as read_plan
    from twin.recording.reader import open_recording as open_recording
    from twin.recording.recorder import Recorder as Recorder
    from twin.recording.replay import replay as replay
    from twin.report.page import write_report as write_report
    from twin.running import run as run
    from twin.scenario.channel import Channel as Channel
    from twin.scenario.faults import Fault as Fault
    from twin.scenario.gateway import Gateway as Gateway
    from twin.scenario.incidents import Incidents as Incidents
    from twin.scenario.loading import load as load
    from twin.scenario.node import Node as Node
    from twin.scenario.nuisances import Nuisance as Nuisance
    from twin.scenario.objects import Thing as Thing
    from twin.scenario.people import Person as Person
    from twin.scenario.power import Battery as Battery
    from twin.scenario.power import MotionSensor as MotionSensor
    from twin.scenario.power import Panel as Panel
    from twin.scenario.power import Power as Power
    from twin.scenario.radio import Radio as Radio
    from twin.scenario.scenario import Scenario as Scenario
    from twin.scenario.site import Site as Site
    from twin.scenario.traffic import Replay as Replay
    from twin.scenario.traffic import Traffic as Traffic
    from twin.scenario.weather import Weather as Weather
    from twin.scoring.result import Result as Result
    from twin.simulation import Simulation as Simulation
    from twin.sweeps.results import read_sweep as read_sweep
    from twin.sweeps.sweep import sweep as sweep
    from twin.watching.learn import learn as learn
    from twin.watching.watch import watch as watch

_HOMES = {
    "Battery": "twin.scenario.power",
    "Brief": "twin.planning.brief",
    "Channel": "twin.scenario.channel",
    "Fault": "twin.scenario.faults",
    "Gateway": "twin.scenario.gateway",
    "Incidents": "twin.scenario.incidents",
    "InputError": "actors.errors",
    "Location": "actors.schedule",
    "MotionSensor": "twin.scenario.power",
    "Node": "twin.scenario.node",
    "Nuisance": "twin.scenario.nuisances",
    "Panel": "twin.scenario.power",
    "Person": "twin.scenario.people",
    "Power": "twin.scenario.power",
    "Radio": "twin.scenario.radio",
    "Recorder": "twin.recording.recorder",
    "Replay": "twin.scenario.traffic",
    "Result": "twin.scoring.result",
    "Scenario": "twin.scenario.scenario",
    "Simulation": "twin.simulation",
    "Site": "twin.scenario.site",
    "Thing": "twin.scenario.objects",
    "Traffic": "twin.scenario.traffic",
    "Weather": "twin.scenario.weather",
    "Zone": "actors.zone",
    "coverage": "twin.mapping.survey",
    "fit_path_loss": "twin.network.survey",
    "learn": "twin.watching.learn",
    "load": "twin.scenario.loading",
    "open_recording": "twin.recording.reader",
    "open_session": "twin.control.opening",
    "plan": "twin.planning.plan",
    "provision": "twin.field.provision",
    "read_plan": "twin.planning.results",
    "read_sweep": "twin.sweeps.results",
    "replay": "twin.recording.replay",
    "run": "twin.running",
    "run_live": "twin.live.trial",
    "run_radios": "twin.network.crowd",
    "scatter": "twin.network.crowd",
    "sweep": "twin.sweeps.sweep",
    "watch": "twin.watching.watch",
    "write_report": "twin.report.page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'twin' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
