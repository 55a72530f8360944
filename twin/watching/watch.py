"""`watch`: the same actors as in the twin, on pictures that nobody rendered."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from actors.actor import Message
from actors.errors import InputError
from actors.messages import CalendarTime, Tracks
from actors.ports import Board, Camera
from actors.strangeness import TopSpeed, TrackScoreActor
from twin import assembly
from twin.output.folder import RESULT_FILES, staged, to_json
from twin.output.logs import Logs
from twin.output.video import Video
from twin.runtime.clock import Clock, WallClock
from twin.runtime.host import HostBoard, InstantBoard
from twin.runtime.station import Devices, Observer, Progress, Software, Station
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.watching.cameras import FootageCamera, LiveCamera
from twin.watching.detections import GivenDetections
from twin.watching.setup import choose_node, require_ground
from twin.watching.sources import Stream, open_footage, open_stream
from twin.watching.trajectories import TrajectoryFrames

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Watched:
    """`still_frames` are those analysed without the detector. `cpu_s_by_stage` leaves out decoding and writing."""

    source: str
    frames: int
    still_frames: int
    seconds: float
    alerts: dict[str, int]
    wall_s: float
    cpu_s: float
    cpu_s_by_stage: dict[str, float]
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


@dataclass(frozen=True, slots=True)
class _Feed:
    """A source, opened. It gives either a camera or ready-made tracks."""

    name: str
    clock: Clock
    software: Software
    fps: float
    notes: list[str]
    length: int | None = None
    camera: Camera | None = None
    board: Board | None = None
    tracks: Iterator[Tracks] | None = None


def watch(
    source: str | Path,
    out: str | Path,
    *,
    site: Scenario | str | Path | None = None,
    node: str | None = None,
    fps: float | None = None,
    detector: str | Path | None = None,
    detections: str | Path | None = None,
    usual: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    start_time: datetime | str | None = None,
    duration: float | str | None = None,
    video: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    observer: Observer | None = None,
) -> Watched:
    """Analyse a video, a folder of images, a live camera or a table of trajectories, and write the results to `out`.

    A live camera is watched for `duration`, or until Ctrl-C.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"--fps {fps:g}: give a number of frames a second above 0")
    if detector and detections:
        raise InputError("--detections takes the detector's place: give it or --detector, not both")
    given = {
        "detector.model": detector and str(detector),
        "usual": usual,
        "start_time": start_time,
        "duration": duration,
    }
    changes = {**(changes or {}), **{key: value for key, value in given.items() if value is not None}}
    scenario, settings, known = choose_node(site, node, changes)
    with ExitStack() as resources:
        if stream := open_stream(str(source)):
            resources.callback(stream.close)
            feed = _live(stream, settings, known, fps, resources)
        elif Path(source).suffix.lower() in (".csv", ".tsv"):
            feed = _table(Path(source), settings, known, fps)
        else:
            feed = _recorded(Path(source), settings, known, fps, detections)
        if (detections and not isinstance(feed.camera, FootageCamera)) or (
            feed.tracks and (video or usual or detector)
        ):
            raise InputError(
                f"{feed.name}: --detections needs recorded pictures; --video, --usual and --detector need pictures"
            )
        moment = scenario.start_moment if "start_time" in changes else _now(scenario) if stream else None
        if any(zone.schedule.holds(moment, known.location) is None for zone in known.zones):
            lacking = "the site file has no [location]" if moment else "no --start-time was given"
            feed.notes.append(f"Zones with hours were armed throughout, since {lacking}.")
        folder = resources.enter_context(staged(Path(out), RESULT_FILES, overwrite=overwrite, live=bool(stream)))
        observers = [observer] if observer else []
        if progress:
            observers.append(_on_frame(lambda number: progress(number, feed.length)))
        with ExitStack() as files:
            observers.append(logs := Logs(folder, files))
            if video and feed.camera:
                recorder = Video(folder / "video.mp4", settings.name, feed.camera, known.zones, feed.fps)
                observers.append(files.enter_context(closing(recorder)))
            station = Station(settings.name, feed.clock, Devices(feed.camera, board=feed.board), observers)
            rules = assembly.behaviours(settings, known)
            station.boot(Software({**feed.software.actors, "behaviours": rules}, feed.software.jobs))
            if moment:
                station.publish(CalendarTime(moment))
            started_s, started_cpu_s = time.perf_counter(), time.process_time()
            _play(feed, station, scenario.duration if "duration" in changes and scenario.duration else math.inf)
        watched = Watched(
            feed.name,
            logs.frames,
            logs.still_frames,
            logs.last_s - logs.first_s,
            dict(logs.alerts),
            time.perf_counter() - started_s,
            time.process_time() - started_cpu_s,
            dict(station.cpu_s),
            feed.notes,
        )
        (folder / "summary.json").write_text(to_json(watched.summary(), indent=2) + "\n")
    return watched


def _recorded(
    path: Path, node: Node, known: assembly.Knowledge, fps: float | None, detections: str | Path | None
) -> _Feed:
    footage, clock = open_footage(path, node.camera.fps), Clock()
    require_ground(node, known)
    given = GivenDetections(Path(detections)) if detections else None
    if given and footage.length and given.last_frame > footage.length:
        footage.notes.append(f"{detections} goes on to frame {given.last_frame}, past the end of the pictures.")
    step = _step(footage.fps, fps)
    camera = FootageCamera(clock, footage.pictures(step), node, posed=known.mount_known)
    software = assembly.perception(node, known, period_s=0, detect_job=given)
    return _Feed(str(path), clock, software, footage.fps / step, footage.notes, footage.length, camera, InstantBoard())


def _live(stream: Stream, node: Node, known: assembly.Knowledge, fps: float | None, resources: ExitStack) -> _Feed:
    require_ground(node, known)
    clock, fps = WallClock(), fps or node.detector.max_fps
    notes: list[str] = []
    camera = resources.enter_context(closing(LiveCamera(clock, stream, node, notes.append, posed=known.mount_known)))
    board = resources.enter_context(closing(HostBoard(clock)))
    return _Feed(
        stream.name, clock, assembly.perception(node, known, period_s=1 / fps), fps, notes, None, camera, board
    )


def _table(path: Path, node: Node, known: assembly.Knowledge, fps: float | None) -> _Feed:
    table = TrajectoryFrames(path)
    if in_pixels := [zone.name for zone in known.zones if zone.units == "px"]:
        raise InputError(f'zone "{in_pixels[0]}" is in pixels, and {path} has none: draw it in metres')
    software, step = (
        Software({"strangeness": TrackScoreActor(TopSpeed(node.behaviours.running_m_s))}),
        _step(table.fps, fps),
    )
    return _Feed(str(path), Clock(), software, table.fps / step, [], table.length, tracks=table.frames(step))


def _step(source_fps: float, fps: float | None) -> int:
    return max(1, round(source_fps / fps)) if fps else 1


def _now(scenario: Scenario) -> datetime:
    return datetime.now(scenario.location.zone) if scenario.location.time_zone else datetime.now().astimezone()


def _on_frame(action: Callable[[int], None]) -> Observer:
    def observe(now_s: float, node: str, message: Message) -> None:
        if isinstance(message, Tracks):
            action(message.frame.number)

    return observe


def _play(feed: _Feed, station: Station, duration_s: float) -> None:
    if isinstance(feed.clock, WallClock):
        with suppress(KeyboardInterrupt):
            feed.clock.run(duration_s)
    elif feed.tracks is None:
        feed.clock.run(duration_s)
    else:
        first_s = None
        for tracks in feed.tracks:
            first_s = tracks.frame.taken_s if first_s is None else first_s
            if tracks.frame.taken_s - first_s > duration_s:
                break
            station.publish(tracks)
            feed.clock.run()
