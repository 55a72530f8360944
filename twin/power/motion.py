"""Passive infrared sensors: they fire for whatever is warm and moves in their wedge."""

import math
from collections.abc import Callable

from actors.geometry import bearing_deg, wrap_deg
from twin.runtime.clock import Clock
from twin.scenario.node import Node
from twin.scenario.power import MotionSensor
from twin.world import World
from twin.world.people.track import Stance

# All assumed.
_LOOK_S, _REARM_S = 0.25, 2.0
_SLOWEST_M_S = 0.2
_REACH = {"person": 1.0, "dog": 0.6, "car": 1.0}  # as shares of the range; a dog shows a third of a person's area


class MotionSensors:
    """They cost nothing while the site is empty. Walls do not hide anyone from them."""

    def __init__(self, clock: Clock, node: Node, world: World, on_motion: Callable[[], None]) -> None:
        self._clock, self._node, self._world, self._on_motion = clock, node, world, on_motion
        self._round = 0
        clock.after(0, self._look, 0)

    def look_again(self) -> None:
        """Someone was added, who may come before the wait is over."""
        self._round += 1
        self._look(self._round)

    def _look(self, of_round: int) -> None:
        if of_round != self._round:
            return
        now_s, sensors = self._clock.now_s, self._node.power.motion_sensors
        bodies = self._world.warm_bodies(now_s)
        if fired := any(self._senses(sensor, stance, _REACH[kind]) for kind, stance in bodies for sensor in sensors):
            self._on_motion()
        if (wait_s := max(self._world.next_body_s(now_s) - now_s, _REARM_S if fired else _LOOK_S)) < math.inf:
            self._clock.after(wait_s, self._look, of_round)

    def _senses(self, sensor: MotionSensor, body: Stance, reach: float) -> bool:
        x, y = sensor.at or self._node.at[:2]
        facing_deg = self._node.patrol.pose.pan_deg if sensor.facing_deg is None else sensor.facing_deg
        off_deg = wrap_deg(bearing_deg(body.x - x, body.y - y) - facing_deg)
        near = math.hypot(body.x - x, body.y - y) <= sensor.range_m * reach
        return near and abs(off_deg) <= sensor.angle_deg / 2 and body.speed_m_s >= _SLOWEST_M_S
