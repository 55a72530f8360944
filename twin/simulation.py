"""One run of a scenario: real actors on simulated devices in a rendered world."""

import math
import time
from pathlib import Path

from actors.actor import Move, Turn
from actors.errors import InputError
from actors.link.lora import REGIONS
from twin.assembly.linking import twin_key
from twin.assembly.node import node_software
from twin.devices.radio import Air
from twin.fast.limits import require_rates_for
from twin.fast.optics import FastOptics
from twin.field.fitting import node_named, simulated
from twin.power.sky import Sky
from twin.recording.commands import CommandLog, FaultAdded, PersonAdded, Steered
from twin.recording.recorder import LIMIT_MB, Recorder
from twin.rig import leftovers
from twin.rig.accounts import Accounts
from twin.rig.faults import Faults
from twin.rig.gateway import GatewayRig
from twin.rig.monitor import Monitor
from twin.rig.node import Rig
from twin.rig.snapshot import Snapshot
from twin.rig.stage import Optics, RenderedOptics, Stage
from twin.runtime.clock import Clock, Enough, WallClock
from twin.runtime.station import Observer, Progress, Station
from twin.scenario.faults import Fault
from twin.scenario.limits import require_renderable
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scoring.agenda import Agenda
from twin.scoring.events import Event, ReceivedAlert
from twin.scoring.latecomers import admit
from twin.scoring.post import Post
from twin.scoring.referee import Referee
from twin.scoring.result import Result
from twin.world import World
from twin.world.people.incidents import with_incidents

_PROGRESS_STEPS = 1000
_SETTLING_S = 10.0  # for a head to get back to its patrol, and for tracks to end; assumed


class Simulation:
    """One run, built and ready. Either `run` it, or `advance` it bit by bit and ask for the `result` at any point.

    Add to `observers` to see every message, and each command that is given on the way.
    """

    def __init__(self, scenario: Scenario) -> None:
        self._started_s = time.perf_counter()
        self.scenario = scenario = with_incidents(simulated(scenario))
        if scenario.fast:
            require_rates_for(scenario)
        require_renderable(scenario.site, scenario.nodes, fast=scenario.fast)
        self._clock = clock = WallClock() if scenario.pacing == "wall" else Clock()
        self.world = World.of(scenario)
        self.duration_s = self.world.duration_s
        # Software first: a wrong model or plug-in is refused before the slow bake.
        keys = [twin_key(scenario, node) for node in scenario.nodes]
        software = [node_software(scenario, node, key) for node, key in zip(scenario.nodes, keys, strict=True)]
        leftovers.make_room(self.duration_s)
        self.viewpoints = {node.name: self.world.viewpoint(node.at, node.camera.infrared_m) for node in scenario.nodes}
        leftovers.note(self.viewpoints.values(), scenario.fast)
        self._monitor = Monitor()
        self.observers: list[Observer] = [self._monitor]
        self.commands = CommandLog()
        self._air = Air(clock, scenario.channel, REGIONS[scenario.nodes[0].radio.region].frequency_hz, scenario.seed)
        sky = Sky(scenario.weather, scenario.start_moment, scenario.location)
        self._optics = self._chosen_optics()
        stage = Stage(scenario, clock, self.world, sky, self._air, self._optics, self.observers)
        self.rigs = {node.name: Rig(stage, node, key) for node, key in zip(scenario.nodes, keys, strict=True)}
        self.gateway = GatewayRig(scenario, keys, self._air, self.observers)
        posts = [self._post(rig) for rig in self.rigs.values()]
        self._referee = Referee(Agenda(scenario, self.world), self.world, posts)
        self.observers.insert(0, self._referee)
        self.album = self._referee.album
        self._accounts = {name: Accounts(stage, rig) for name, rig in self.rigs.items()}
        for rig, programs in zip(self.rigs.values(), software, strict=True):
            rig.start(programs)
        self.gateway.boot()
        self._faults = Faults(stage, self.rigs, self.gateway)
        for fault in scenario.faults:
            self._faults.add(fault)
        self._last_guest_s = 0.0

    @property
    def now_s(self) -> float:
        return min(self._clock.now_s, self.duration_s)

    @property
    def finished(self) -> bool:
        return self.now_s >= self.duration_s

    @property
    def stations(self) -> dict[str, Station]:
        return {name: rig.station for name, rig in self.rigs.items()}

    def run(self, progress: Progress | None = None) -> Result:
        self.finish(progress)
        return self.result()

    def finish(self, progress: Progress | None = None) -> None:
        """To the end, from wherever it has got to."""
        while not self.finished:
            self.advance(self.duration_s / _PROGRESS_STEPS if progress else self.duration_s)
            if progress:
                progress(self.now_s, self.duration_s)

    def advance(self, seconds: float, enough: Enough | None = None) -> None:
        """Never past the end. How a run is cut into steps makes no difference to it."""
        if not seconds >= 0:
            raise InputError(f"a run cannot advance by {seconds} s: give a time from 0")
        self._clock.run(min(self.now_s + seconds, self.duration_s), enough)

    def add_fault(self, fault: Fault) -> None:
        """One whose `start` has passed begins now, and lasts its whole duration."""
        self._faults.add(fault)
        self.commands.announce(self.now_s, FaultAdded(fault), self.observers)

    def add_person(self, person: Person) -> None:
        """They are scored like any other. One whose `start` has passed comes in a second."""
        person, left_s = admit(person, self.now_s, self.world, self._referee.agenda)
        self._last_guest_s = max(self._last_guest_s, left_s)
        self.commands.announce(self.now_s, PersonAdded(person), self.observers)
        self._attend()
        for rig in self.rigs.values():
            rig.look_again()

    def steer(self, node: str, command: Move | Turn | None) -> None:
        """Takes a node's head from its patrol, until `None` hands it back."""
        self.rigs[node_named(self.scenario, node).name].station.helm.take(command)
        self.commands.announce(self.now_s, Steered(node, command), self.observers)
        self._attend()

    def record(self, path: str | Path, *, pictures: bool = False, limit_mb: float = LIMIT_MB) -> Recorder:
        """Call it before the first `advance`, and `close` what it returns."""
        cameras = {name: rig.camera for name, rig in self.rigs.items() if pictures}
        recorder = Recorder(path, self.scenario, limit_mb=limit_mb, cameras=cameras)
        recorder.attach([*self.stations.values(), self.gateway.station], self.observers)
        return recorder

    def snapshot(self) -> Snapshot:
        nodes = {name: rig.snapshot(self._referee.frames[name], self._monitor) for name, rig in self.rigs.items()}
        return Snapshot(self.now_s, nodes, tuple(self._faults.active))

    def verdict(self) -> tuple[list[Event], list[ReceivedAlert]]:
        """As if the run ended now."""
        return self._referee.verdict(self.now_s, self._faults.outages)

    def result(self) -> Result:
        """Of the run so far."""
        now_s, referee = self.now_s, self._referee
        if not now_s:
            raise InputError("a run that has not begun has no result: call `advance` or `run` first")
        nodes = [
            self._accounts[name].result(referee.frames[name], referee.alerts_raised(name), self._margin_db(rig))
            for name, rig in self.rigs.items()
        ]
        events, alerts = self.verdict()
        return Result(
            self.scenario,
            simulated_s=now_s,
            wall_s=time.perf_counter() - self._started_s,
            frames=sum(node.frames for node in nodes),
            events=events,
            alerts=alerts,
            false_alerts=sum(alert.event is None for alert in alerts),
            troubles=list(self._monitor.troubles),
            airtime_s=sum(node.airtime_s for node in nodes),
            energy_wh=sum(node.energy_wh for node in nodes),
            nodes=nodes,
            fast=self.scenario.fast,
            lag_s=self._clock.worst_lag_s if isinstance(self._clock, WallClock) else None,
            digest=referee.digest,
            commands=list(self.commands),
        )

    def _attend(self) -> None:
        """Fast mode skips frames by the script, which knows nothing of commands."""
        if isinstance(self._optics, FastOptics):
            held = any(station.helm.held for station in self.stations.values())
            self._optics.attend(math.inf if held else max(self._last_guest_s, self.now_s) + _SETTLING_S)

    def _chosen_optics(self) -> Optics:
        if self.scenario.fast:
            return FastOptics(self.scenario, self._clock, self.world, self.viewpoints)
        return RenderedOptics(self.scenario, self._clock, self.viewpoints)

    def _post(self, rig: Rig) -> Post:
        viewpoint, camera = self.viewpoints[rig.node.name], rig.camera
        pixels, margin_db = None if self.scenario.fast else camera.pixels, self._margin_db(rig)
        return Post(rig.node, viewpoint, camera.true_view, camera.shot_at, rig.downtime, margin_db, pixels=pixels)

    def _margin_db(self, rig: Rig) -> float:
        return self._air.margin_db(rig.radio, self.gateway.radio)
