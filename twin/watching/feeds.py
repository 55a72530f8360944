"""The three kinds of source, each opened with the clock and the software that suit it."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from actors.errors import InputError
from actors.messages import Tracks
from actors.strangeness import TopSpeed, TrackScoreActor
from twin.assembly.knowledge import Knowledge
from twin.assembly.seeing import perception
from twin.runtime.clock import Clock, WallClock
from twin.runtime.host import HostBoard, InstantBoard
from twin.runtime.station import Devices, Software, Station
from twin.scenario.node import Node
from twin.watching.cameras import FootageCamera, LiveCamera
from twin.watching.detections import GivenDetections
from twin.watching.setup import require_ground
from twin.watching.sources import Stream, open_footage
from twin.watching.stretch import Stretch
from twin.watching.trajectories import TrajectoryFrames


@dataclass(frozen=True, slots=True)
class Feed:
    """It gives either a camera, or ready-made tracks. `start_s` is the time of its first frame."""

    name: str
    clock: Clock
    software: Software
    devices: Devices
    fps: float
    notes: list[str]
    length: int | None = None
    tracks: Iterator[Tracks] | None = None
    start_s: float = 0.0
    stretch: Stretch = field(default_factory=Stretch)

    def play(self, station: Station, duration_s: float = math.inf) -> None:
        if isinstance(self.clock, WallClock):
            with suppress(KeyboardInterrupt):
                self.clock.run(duration_s)
        else:
            self.clock.run(duration_s)
        for tracks in self.tracks or ():
            if tracks.frame.taken_s - self.start_s > duration_s:
                break
            station.publish(tracks)
            self.clock.run()


def recorded(path: Path, node: Node, known: Knowledge, fps: float | None, detections: str | Path | None) -> Feed:
    footage, clock = open_footage(path, node.camera.fps), Clock()
    require_ground(node, known)
    given = GivenDetections(Path(detections)) if detections else None
    if given and not given.last_frame:
        footage.notes.append(f"{detections} holds no detections.")
    if given and footage.length and given.last_frame > footage.length:
        footage.notes.append(f"{detections} goes on to frame {given.last_frame}, past the end of the pictures.")
    step = _step(footage.fps, fps)
    devices = Devices(FootageCamera(clock, footage.pictures(step), node, posed=known.mount_known), board=InstantBoard())
    stretch = Stretch(*footage.stretch)
    detect_job = stretch.detections(given) if given else None
    software = perception(stretch.node(node), stretch.knowledge(known), period_s=0, detect_job=detect_job)
    return Feed(str(path), clock, software, devices, footage.fps / step, footage.notes, footage.length, stretch=stretch)


def live(stream: Stream, node: Node, known: Knowledge, fps: float | None, resources: ExitStack) -> Feed:
    require_ground(node, known)
    clock, fps = WallClock(), fps or node.detector.max_fps
    software = perception(node, known, period_s=1 / fps)
    notes: list[str] = []
    camera = resources.enter_context(closing(LiveCamera(clock, stream, node, notes.append, posed=known.mount_known)))
    board = resources.enter_context(closing(HostBoard(clock)))
    return Feed(stream.name, clock, software, Devices(camera, board=board), fps, notes)


def table(path: Path, node: Node, known: Knowledge, fps: float | None) -> Feed:
    rows = TrajectoryFrames(path)
    if in_pixels := [zone.name for zone in known.zones if zone.units == "px"]:
        raise InputError(f'zone "{in_pixels[0]}" is in pixels, and {path} has none: draw it in metres')
    software = Software({"strangeness": TrackScoreActor(TopSpeed(node.behaviours.running_m_s))})
    step = _step(rows.fps, fps)
    frames = rows.frames(step)
    return Feed(str(path), Clock(), software, Devices(), rows.fps / step, [], rows.length, frames, rows.start_s)


def _step(source_fps: float, fps: float | None) -> int:
    return max(1, round(source_fps / fps)) if fps else 1
