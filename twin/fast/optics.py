"""Puts the stand-ins in the place of a node's camera and jobs. Its actors stay as they are."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from actors.errors import InputError
from actors.ports import Job
from actors.strangeness import ScoreJob
from actors.upkeep.picture import PictureCheckJob
from actors.vision.detector import OnnxDetector
from actors.vision.jobs import ChangeJob, DescribeJob, DetectJob, LookCloserJob, PictureMotionJob
from twin.devices.board import SimulatedBoard
from twin.devices.head import SimulatedHead
from twin.fast.camera import SketchingCamera
from twin.fast.jobs import DrawnChangeJob, UnscoredJob
from twin.fast.limits import REFUSED_FAULTS
from twin.fast.luck import Luck
from twin.fast.networks import DrawnDetector, DrawnEncoder, StrayBoxes
from twin.fast.rates import load_rates
from twin.runtime.clock import Clock
from twin.runtime.station import Software
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.streams import stream
from twin.world import Viewpoint, World

_UNUSED = (PictureCheckJob, PictureMotionJob)  # the second serves only a node that does not know its mount


class FastOptics:
    """For a scenario that has passed `require_rates_for`."""

    refused_faults = REFUSED_FAULTS

    def __init__(self, scenario: Scenario, clock: Clock, world: World, viewpoints: Mapping[str, Viewpoint]) -> None:
        self._rates = rates = load_rates()
        self._seed, self._clock, self._world, self._viewpoints = scenario.seed, clock, world, viewpoints
        self._present = lru_cache(maxsize=4096)(lambda time_s: [stance for _, stance in world.warm_bodies(time_s)])
        # These are the world's, and so outlast a reboot.
        self._luck = {name: Luck(rates, scenario.seed, name) for name in viewpoints}
        self._strays = {name: StrayBoxes(rates, scenario.seed, name) for name in viewpoints}
        self._change_rngs = {name: stream(scenario.seed, name, "change") for name in viewpoints}
        self._cameras: list[SketchingCamera] = []

    def camera(self, node: Node, head: SimulatedHead, board: SimulatedBoard) -> SketchingCamera:
        viewpoint = self._viewpoints[node.name]
        camera = SketchingCamera(self._clock, node, head, board, viewpoint, self._world, self._present, self._seed)
        self._cameras.append(camera)
        return camera

    def attend(self, until_s: float) -> None:
        """No node skips a frame from now until then, for what the script does not foresee. It replaces the last."""
        for camera in self._cameras:
            camera.attend(until_s)

    def software(self, node: Node, software: Software) -> Software:
        """Without the watch for a blind camera, which needs pixels and would take a skipped stretch for silence."""
        actors = {name: actor for name, actor in software.actors.items() if name != "eyesight"}
        jobs = [self._stand_in(node.name, job) for job in software.jobs if not isinstance(job, _UNUSED)]
        return replace(software, actors=actors, jobs=jobs)

    def _stand_in(self, node: str, job: Job) -> Job:
        rates, luck = self._rates, self._luck[node]
        match job:
            case DetectJob() | LookCloserJob() if isinstance(job.detector, OnnxDetector):
                return replace(job, detector=DrawnDetector(job.detector, rates, luck, self._strays[node]))
            case DescribeJob(encoder):
                return DescribeJob(DrawnEncoder(encoder, rates, luck, self._seed))
            case ChangeJob():
                return DrawnChangeJob(rates, self._change_rngs[node])
            case ScoreJob():
                return UnscoredJob()
        raise InputError(f'fast mode cannot model the job "{job.name}" of {node}: set fast = false')
