"""The simulated scene on the wall clock. Pictures are rendered off the clock's thread, which would else fall behind."""

import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from operator import sub

from actors.actor import Message
from actors.arrays import Image
from actors.geometry import Point3, Pose, pose_towards
from actors.ports import Done, Reply
from twin.devices.camera import Aim, Shot, SimulatedCamera, Spender
from twin.runtime.clock import WallClock
from twin.runtime.drivers import HeadDriver
from twin.runtime.host import HostBoard
from twin.scenario.node import Node
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.streams import stream
from twin.world import World
from twin.world.people.incidents import with_incidents

_POSE_S = 1.0  # a clock that takes longer to tell the pose has stopped


class RealAim:
    """A real head is taken at its word."""

    def __init__(self, head: HeadDriver) -> None:
        self._head = head

    def pose_at(self, time_s: float) -> Pose:
        return self._head.pose_at(time_s)

    true_pose_at = pose_at


class NoCost:
    def spend(self, work: Mapping[str, float], reply: Reply, result: Message) -> None:
        reply(result)


class SceneCamera(SimulatedCamera):
    """It has a world of its own, which no other thread touches. `render_s` is how long frames have waited for it."""

    def __init__(self, clock: WallClock, scenario: Scenario, node: Node, head: Aim, board: Spender | None) -> None:
        world, rng = World.of(scenario), stream(scenario.seed, node.name, "camera")
        viewpoint = world.viewpoint(node.at, node.camera.infrared_m)
        super().__init__(clock, node.camera, head, board or NoCost(), viewpoint, rng)
        self._world, self.duration_s, self.render_s = world, world.duration_s, 0.0
        self._renderer, self._held = HostBoard(clock, workers=1), self.picture(self.shot())
        self._warm_up(world, node.at)

    def capture(self, reply: Reply) -> None:
        def start(frame: Message) -> None:
            shot, images = self.shot(), []

            def render() -> Done:
                started_s = time.monotonic()
                images.append(self.picture(shot))
                self.render_s += time.monotonic() - started_s
                return Done(frame)

            def deliver(frame: Message) -> None:
                self._held = images.pop()
                reply(frame)

            self._renderer.run(render, deliver)

        super().capture(start)

    def pixels(self) -> Image:
        return self._held

    def add_person(self, person: Person) -> None:
        def add() -> Done:
            self._world.add_person(person)
            return Done(Message())

        self._renderer.run(add, lambda done: None)

    def close(self) -> None:
        self._renderer.close()

    def _warm_up(self, world: World, mount: Point3) -> None:
        """Draws one person now, since the first would else wait for the drawing code to be compiled."""
        time_s = min(world.next_person_s(0.0), world.duration_s)
        for feet in list(world.positions(time_s).values())[:1]:
            pose = pose_towards(*map(sub, feet, mount))
            self.picture(self.shot()._replace(view=self._view(pose), taken_s=time_s))


class Film:
    """The scene over and over, for an emulator's thread. Before `start` and after `hold`, it stands still."""

    def __init__(self, clock: WallClock, scenario: Scenario, node: Node, head: Aim) -> None:
        self._clock = clock
        self._camera = SceneCamera(clock, with_incidents(scenario), node, head, None)
        self._shot, self.duration_s = self._camera.shot(), self._camera.duration_s
        self._started_s: float | None = None

    def start(self) -> None:
        self._started_s = self._clock.wall_s()

    def hold(self) -> None:
        self._started_s = None

    def picture(self, time_s: float) -> Image:
        started_s = self._started_s
        scene_s = 0.0 if started_s is None else max(time_s - started_s, 0) % self.duration_s
        aimed: Future[Shot] = Future()  # the head is the clock's thread's
        self._clock.soon(lambda: aimed.set_result(self._camera.shot_at(time_s, scene_s)))
        with suppress(TimeoutError):
            self._shot = aimed.result(_POSE_S)
        return self._camera.picture(self._shot)
