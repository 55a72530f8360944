"""One node in the twin: its devices, its station, and the switch that turns them off and on."""

from dataclasses import replace

from actors.actor import Sleep
from actors.messages import CalendarTime, Vitals
from actors.ports import Reply
from actors.upkeep.notices import Motion
from twin.assembly.node import node_software
from twin.assembly.upkeep import wake_delay_s
from twin.devices.head import SimulatedHead
from twin.devices.node_board import board_of
from twin.power.motion import MotionSensors
from twin.power.supply import Supply
from twin.power.tally import Tally
from twin.rig.monitor import Monitor
from twin.rig.snapshot import NodeSnapshot
from twin.rig.stage import Stage
from twin.runtime.station import Devices, Software, Station
from twin.scenario.faults import FaultKind
from twin.scenario.node import Node
from twin.scoring.downtime import Downtime
from twin.scoring.result import State
from twin.streams import stream

_COOLING_CHECK_S = 10.0


class Rig:
    """A node that goes off loses its actors, timers and jobs. It boots with fresh software and its store.

    To its station, the rig itself is the gauges and the power switch.
    """

    def __init__(self, stage: Stage, node: Node, key: bytes) -> None:
        self._stage, self._clock, self.node, self._key = stage, stage.clock, node, key
        scenario, clock = stage.scenario, stage.clock
        self.head = SimulatedHead(clock, node.head, node.patrol.pose, stream(scenario.seed, node.name, "head"))
        self.board = board_of(node, clock, stage.sky.air_c, self._overheat, stepped=scenario.pacing == "stepped")
        self.camera = stage.optics.camera(node, self.head, self.board)
        self.radio = stage.air.add_node(node.name, node.at, node.radio)
        self.supply = Supply(clock, node.power, stage.sky, stage.world.duration_s, self.energy_j, self._on_supply)
        sensed = node.power.sleeps and node.power.motion_sensors
        self._sensors = MotionSensors(clock, node, stage.world, self._on_motion) if sensed else None
        self.state: State = "running"
        self.downtime = Downtime()
        self.boots = self.motion_wakes = self._changes = 0
        self._standby = Tally(self._standby_w)
        self._stuck = self._until_motion = self._motion_waits = False
        self._tell: Reply = lambda message: None
        devices = Devices(self.camera, self.head, self.board, self.radio, gauges=self, switch=self)
        self.station = Station(node.name, clock, devices, stage.observers)

    def start(self, software: Software) -> None:
        """A run begins with the node up, and sure of the time."""
        if not self.supply.live:
            self._enter("no_power")
            return
        self.station.boot(self._stage.optics.software(self.node, software))
        self.station.publish(CalendarTime(self._stage.scenario.start_moment))

    def suffer(self, kind: FaultKind, active: bool) -> None:
        match kind:
            case "frozen_camera":
                self.camera.freeze(active)
            case "covered_camera":
                self.camera.cover(active)
            case "stuck_head":
                self._stuck = active
                self.head.stick(active or self.state != "running")
            case "power_cut":
                self.supply.cut(active)
        self.downtime.note(self._clock.now_s, kind, active)

    def energy_j(self, until_s: float) -> dict[str, float]:
        """By consumer, since the start."""
        return {
            "board": self.board.energy_j(until_s),
            **self.camera.energy_j(until_s),
            "motors": self.node.head.watts * self.head.moving_s(until_s),
            "radio": self.radio.energy_j(until_s),
            "standby": self._standby.total(until_s),
        }

    @property
    def vitals(self) -> Vitals:
        return self._supplied(self.board.vitals())

    def snapshot(self, frames: int, monitor: Monitor) -> NodeSnapshot:
        (vitals, busy_s), name, pose = self.board.glance(), self.node.name, self.head.true_pose_at(self._clock.now_s)
        link = monitor.outboxes[name], self.radio.airtime_s, monitor.standing(name)
        supply = self._supplied(vitals), self.supply.watts, self.supply.solar_w
        return NodeSnapshot(self.state, *supply, pose, frames, *link, busy_s)

    def look_again(self) -> None:
        """Someone has been added to the world."""
        if self._sensors:
            self._sensors.look_again()

    def read(self, reply: Reply) -> None:
        reply(self.vitals)

    def listen(self, reply: Reply) -> None:
        self._tell = reply

    def sleep(self, request: Sleep) -> None:
        self._until_motion = request.until_motion
        self._enter("asleep")
        self._clock.after(request.for_s, self._move_on, self._changes, "waking")

    @property
    def halted_w(self) -> float:
        return self._always_w + self.board.profile.sleep_w.value

    @property
    def _always_w(self) -> float:
        return self.node.power.standby_w + sum(sensor.watts for sensor in self.node.power.motion_sensors)

    @property
    def _standby_w(self) -> float:
        return {"no_power": 0, "asleep": self.halted_w, "overheated": self.halted_w}.get(self.state, self._always_w)

    def _supplied(self, vitals: Vitals) -> Vitals:
        """The converter holds its voltage until the battery is cut off."""
        return replace(vitals, battery=self.supply.charge, under_voltage=False)

    def _enter(self, state: State) -> None:
        now_s, on = self._clock.now_s, state in ("running", "waking")
        self.downtime.note(now_s, self.state, False)
        self.downtime.note(now_s, state, True)
        self.state, self._changes = state, self._changes + 1
        self._standby.change(now_s, self._standby_w)
        self.head.stick(self._stuck or state != "running")
        if state == "running":
            self._boot()
            return
        self.station.halt()
        for device in (self.board, self.camera, self.radio):
            device.switch(on)
        self._motion_waits = False
        if on:
            self._clock.after(wake_delay_s(self.node), self._move_on, self._changes, "running")

    def _move_on(self, changes: int, state: State) -> None:
        """Unless something else has happened since this was planned."""
        if changes != self._changes:
            return
        if self.state == "overheated" and not self.board.cool_enough:
            self._clock.after(_COOLING_CHECK_S, self._move_on, changes, state)
        else:
            self._enter(state)

    def _boot(self) -> None:
        self.boots += 1
        software = node_software(self._stage.scenario, self.node, self._key)
        self.station.boot(self._stage.optics.software(self.node, software))
        if self._motion_waits:
            self._tell(Motion())

    def _on_supply(self, live: bool) -> None:
        self._enter("waking" if live else "no_power")

    def _overheat(self) -> None:
        if self.state != "no_power":
            self._enter("overheated")
            self._clock.after(_COOLING_CHECK_S, self._move_on, self._changes, "waking")

    def _on_motion(self) -> None:
        if self.state == "asleep" and self._until_motion:
            self.motion_wakes += 1
            self._enter("waking")
        if self.state == "waking":
            self._motion_waits = True
        elif self.state == "running":
            self._tell(Motion())
