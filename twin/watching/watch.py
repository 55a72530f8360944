"""`watch`: the same actors as in the twin, on pictures that nobody rendered."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from actors.actor import Message
from actors.errors import InputError
from actors.messages import CalendarTime, Frame, Tracks
from twin.assembly.rules import behaviours
from twin.output.folder import staged, to_json
from twin.output.leftovers import digests
from twin.output.logs import Logs, WindowLog
from twin.output.names import SUMMARY
from twin.output.video import Video
from twin.runtime.station import Observer, Progress, Software, Station
from twin.scenario.scenario import Scenario
from twin.tables import SUFFIXES
from twin.watching import feeds
from twin.watching.setup import choose_node, require_zones_in_picture
from twin.watching.sources import open_stream

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Watched:
    """`still_frames` are those analysed without the detector. `cpu_s_by_stage` leaves out decoding and writing.

    `extras` has the SHA-256 of each file that only an option asks for, by its name.
    """

    source: str
    frames: int
    still_frames: int
    seconds: float
    alerts: dict[str, int]
    wall_s: float
    cpu_s: float
    cpu_s_by_stage: dict[str, float]
    notes: list[str]
    extras: dict[str, str]

    def summary(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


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
    objects: str | Sequence[str] | None = None,
    changes: Mapping[str, Any] | None = None,
    start_time: datetime | str | None = None,
    duration: float | str | None = None,
    video: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    observer: Observer | None = None,
) -> Watched:
    """Analyse a video, a folder of images, a live camera or a table of trajectories, and write the results to `out`.

    A live camera is watched for `duration`, or until Ctrl-C. `objects` are kinds of object to search for as well.
    """
    if fps is not None and not 0.001 <= fps < math.inf:
        raise InputError(f"--fps {fps:g}: give a number of frames a second, from 0.001")
    if detector and detections:
        raise InputError("--detections takes the detector's place: give it or --detector, not both")
    given = {
        "detector.model": detector and str(detector),
        "usual": usual,
        "search.kinds": objects,
        "start_time": start_time,
        "duration": duration,
    }
    changes = {**(changes or {}), **{key: value for key, value in given.items() if value is not None}}
    scenario, settings, known = choose_node(site, node, changes)
    if objects is not None and not settings.search.kinds:
        raise InputError("--objects names no kind: give some, as in --objects dog,backpack, or all")
    if (detector or detections) and not settings.search.people:
        raise InputError("search.people is off, so nobody is detected: leave out --detector and --detections")
    with ExitStack() as resources:
        stream, is_table = open_stream(str(source)), Path(source).suffix.lower() in SUFFIXES
        if detections and (stream or is_table):
            raise InputError("--detections goes with a video or a folder of images: leave it out")
        if stream:
            feed = feeds.live(resources.enter_context(closing(stream)), settings, known, fps, resources)
        elif is_table:
            if video or usual or detector or objects:
                raise InputError(f"{source} has no pictures: leave out --video, --usual, --detector and --objects")
            feed = feeds.table(Path(source), settings, known, fps)
        else:
            feed = feeds.recorded(Path(source), settings, known, fps, detections)
        moment = scenario.start_moment if "start_time" in changes else _now(scenario) if stream else None
        if any(zone.schedule.holds(moment, known.location) is None for zone in known.zones):
            lacking = "the site file has no [location]" if moment else "no --start-time was given"
            feed.notes.append(f"Zones with hours were armed throughout, since {lacking}.")
        searches = "search" in feed.software.actors
        extras = [*[WindowLog.NAME] * searches, *["video.mp4"] * video]
        names = [*Logs.NAMES, SUMMARY, *extras]
        inputs = [path for path in (feed.name, detections, site, settings.usual) if isinstance(path, str | Path)]
        folder = resources.enter_context(
            staged(Path(out), names, overwrite=overwrite, inputs=inputs, live=bool(stream))
        )
        observers = [_on_frame(lambda frame: require_zones_in_picture(known, frame)), *filter(None, [observer])]
        if progress:
            observers.append(_on_frame(lambda frame: progress(frame.number, feed.length)))
        with ExitStack() as files:
            observers.append(logs := Logs(folder, files, live=bool(stream)))
            if searches:
                observers.append(WindowLog(folder, files, live=bool(stream)))
            observers, shown = list(map(feed.stretch.undone_for, observers)), feed.stretch.knowledge(known)
            if video and feed.devices.camera:
                recorder = Video(folder / "video.mp4", settings.name, feed.devices.camera, shown.zones, feed.fps)
                observers.append(files.enter_context(closing(recorder)))
            station = Station(settings.name, feed.clock, feed.devices, observers)
            rules = behaviours(settings, shown)
            station.boot(Software({**feed.software.actors, "behaviours": rules}, feed.software.jobs))
            if moment:
                station.publish(CalendarTime(moment, feed.start_s))
            started_s, started_cpu_s = time.perf_counter(), time.process_time()
            feed.play(station, scenario.duration if "duration" in changes and scenario.duration else math.inf)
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
            digests(filter(Path.exists, (folder / name for name in extras))),
        )
        (folder / SUMMARY).write_text(to_json(watched.summary(), indent=2) + "\n")
    return watched


def _now(scenario: Scenario) -> datetime:
    return datetime.now(scenario.location.zone) if scenario.location.time_zone else datetime.now().astimezone()


def _on_frame(action: Callable[[Frame], None]) -> Observer:
    def observe(now_s: float, node: str, message: Message) -> None:
        if isinstance(message, Tracks):
            action(message.frame)

    return observe
