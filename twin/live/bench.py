"""One node on the wall clock: its real devices, and simulated ones in place of the rest."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from actors.actor import Message, Move, Turn
from actors.errors import InputError
from actors.link.lora import REGIONS
from actors.messages import CalendarTime
from actors.ports import Camera, Radio, Store
from twin.assembly.linking import KEY_BYTES, twin_key
from twin.assembly.node import node_software
from twin.devices.head import SimulatedHead
from twin.devices.node_board import board_of
from twin.devices.radio import Air
from twin.field.drivers import open_devices, open_store
from twin.live.board import BoardGauges, PricedCamera
from twin.live.narrowing import alone, provisioned
from twin.live.radio import Apart, Receipts
from twin.live.result import CountedRadio, LiveResult, Tally
from twin.power.sky import Sky
from twin.recording.commands import CommandLog, PersonAdded, Steered
from twin.recording.recorder import Recorder
from twin.rig.gateway import GatewayRig
from twin.rig.monitor import Monitor
from twin.rig.snapshot import NodeSnapshot, Snapshot
from twin.runtime.clock import Enough, WallClock
from twin.runtime.station import Devices, Observer, Software, Station
from twin.runtime.store import MemoryStore
from twin.scenario.faults import Fault
from twin.scenario.node import Node
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scoring.events import Event, ReceivedAlert
from twin.streams import stream

if TYPE_CHECKING:  # with a real camera, no world code is loaded
    from twin.live.judging import Judge
    from twin.world import Viewpoint, World

_USUAL_S = 60.0  # with a real camera and no `duration`


class Bench:
    """`stack` closes the devices. Add to `observers` before `start`."""

    def __init__(
        self, scenario: Scenario, node: Node, keys: Path | None, stack: ExitStack, recorder: Recorder | None
    ) -> None:
        self.scenario, self._node, self._tally = scenario, node, Tally()
        self._alone, self._monitor = alone(scenario, node), Monitor()
        self.clock = clock = WallClock()
        self.duration_s, self.observers = scenario.duration or _USUAL_S, list[Observer]([self._tally, self._monitor])
        self.commands = CommandLog()
        self.judge: Judge | None = None
        self._gateway: GatewayRig | None = None
        self._margin_db: float | None = None
        self._keeps_alerts = bool(keys and node.devices.radio)
        self._software, store = self._link(keys, stack, recorder)
        head = SimulatedHead(clock, node.head, node.patrol.pose, stream(scenario.seed, node.name, "head"))
        real = stack.enter_context(open_devices(node, clock, self._publish, head.pose_at))
        air_c = Sky(scenario.weather, scenario.start_moment, scenario.location).air_c
        board = None if real.board else board_of(node, clock, air_c, self._overheat)
        if real.camera:
            self.camera: Camera = PricedCamera(real.camera, board) if board else real.camera
        else:
            from twin.live.scene import RealAim, SceneCamera

            scene = SceneCamera(clock, scenario, node, RealAim(real.head) if real.head else head, board)
            self.camera = stack.enter_context(closing(scene))
        self._radio = CountedRadio(real.radio or self._simulated_radio())
        if not real.camera:
            from twin.live import judging

            self.judge = judging.Judge(self._alone, scene, self._margin_db, real_head=bool(real.head))
            self.duration_s = scene.duration_s
            self.observers.append(self.judge.referee)
        self._board, self._pose_at = board, (real.head or head).pose_at
        gauges = BoardGauges(board) if board else real.gauges
        devices = Devices(self.camera, real.head or head, real.board or board, self._radio, gauges, store)
        self.station = Station(node.name, clock, devices, self.observers)
        self.stations = {node.name: self.station}
        if recorder:
            recorder.attach([self.station, *([self._gateway.station] if self._gateway else [])], self.observers)

    @property
    def now_s(self) -> float:
        return self.clock.now_s

    @property
    def finished(self) -> bool:
        return self.now_s >= self.duration_s - 1e-6

    @property
    def world(self) -> "World | None":
        return self.judge.world if self.judge else None

    @property
    def viewpoints(self) -> "dict[str, Viewpoint]":
        return {self._node.name: self.judge.viewpoint} if self.judge else {}

    def start(self) -> None:
        if self._gateway:
            self._gateway.boot()
        else:
            self.observers.append(Receipts(self.observers[:]))
        self.station.boot(self._software)
        self.station.publish(CalendarTime(self.scenario.start_moment))

    def advance(self, seconds: float, enough: Enough | None = None) -> None:
        self.clock.run(min(self.now_s + seconds, self.duration_s), enough)

    def steer(self, node: str, command: Move | Turn | None) -> None:
        """Takes the head from the patrol, until `None` hands it back."""
        self.stations[node].helm.take(command)
        self.commands.announce(self.now_s, Steered(node, command), self.observers)

    def add_person(self, person: Person) -> None:
        if not self.judge:
            raise InputError("nobody can be added to a real camera's picture: walk past it")
        self.commands.announce(self.now_s, PersonAdded(self.judge.admit(person, self.now_s)), self.observers)

    def add_fault(self, fault: Fault) -> None:
        raise InputError("real devices take no simulated fault: `ptz-twin emulate` can unplug and silence its own")

    def snapshot(self) -> Snapshot:
        tally, now_s, name = self._tally, self.now_s, self._node.name
        vitals, busy_s = self._board.glance() if self._board else (tally.vitals, self.station.jobs_s)
        link = self._monitor.outboxes[name], self._radio.airtime_s, self._monitor.standing(name)
        node = NodeSnapshot("running", vitals, None, None, self._pose_at(now_s), tally.frames, *link, busy_s)
        return Snapshot(now_s, {name: node}, ())

    def verdict(self) -> tuple[list[Event] | None, list[ReceivedAlert]]:
        """As if the run ended now. A real camera has no events."""
        return self.judge.referee.verdict(self.now_s) if self.judge else (None, self._tally.alerts)

    def result(self, notes: Sequence[str]) -> LiveResult:
        tally, now_s, name = self._tally, self.clock.now_s, self._node.name
        events, alerts = self.verdict()
        left = f"{len(tally.waiting)} alert(s) wait in the node's store, and go to the gateway at its next start."
        return LiveResult(
            self.scenario,
            name,
            self._node.devices.real,
            seconds=now_s,
            frames=tally.frames,
            fps=max(tally.frames - 1, 0) / max(now_s - tally.first_frame_s, 1e-3),
            render_s=self.judge.scene.render_s / max(tally.frames, 1) if self.judge else None,
            events=events,
            alerts=alerts,
            false_alerts=None if events is None else sum(alert.event is None for alert in alerts),
            waiting=list(tally.waiting.values()),
            troubles=self._monitor.troubles,
            device_news=tally.news,
            packets=self._radio.packets,
            airtime_s=self._radio.airtime_s,
            peak_c=tally.peak_c,
            throttled=tally.throttled,
            lag_s=self.clock.worst_lag_s,
            cpu_s_by_stage=dict(self.station.cpu_s),
            notes=[*notes, *[left] * bool(tally.waiting and self._keeps_alerts)],
            commands=list(self.commands),
        )

    def _link(self, keys: Path | None, stack: ExitStack, recorder: Recorder | None) -> tuple[Software, Store]:
        """So that no nonce comes twice, a real radio counts in the deployed node's store, or has a key of its own."""
        if not self._node.devices.radio:
            return node_software(self._alone, self._node, twin_key(self.scenario, self._node)), MemoryStore()
        key, store = secrets.token_bytes(KEY_BYTES), None
        if keys:
            folder, tell = provisioned(self.scenario, self._node, keys), partial(self.clock.soon, self._publish)
            key, store = folder.key, stack.enter_context(closing(open_store(folder.store_path, tell)))
        software = node_software(self.scenario, self._node, key)
        uplink = recorder.uplink(self._node, key) if recorder else software.actors["uplink"]
        return Software({**software.actors, "uplink": Apart(uplink)}, software.jobs), store or MemoryStore()

    def _simulated_radio(self) -> Radio:
        node, site = self._node, self._alone
        air = Air(self.clock, site.channel, REGIONS[node.radio.region].frequency_hz, site.seed)
        radio = air.add_node(node.name, node.at, node.radio)
        self._gateway = GatewayRig(site, [twin_key(site, node)], air, self.observers)
        self._margin_db = air.margin_db(radio, self._gateway.radio)
        return radio

    def _publish(self, message: Message) -> None:
        self.station.publish(message)

    def _overheat(self) -> None:
        raise InputError(f"the simulated board overheated after {self.clock.now_s:.0f} s: give the node some `cooling`")
