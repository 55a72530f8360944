"""A session on a recording."""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from actors.arrays import Image
from actors.errors import InputError
from actors.link.news import Heartbeat, HeldBack, Sent
from actors.messages import CalendarTime, Outbox, Received, Tracks, Vitals, moment_at
from actors.objects.windows import Searched
from twin.control import chronicle, logbook
from twin.control.ground_plan import ground_plan, mast_of
from twin.control.overview import Entry, Gauges, Glimpse, Mail, Overview, Setting
from twin.control.requests import Request, Seek, Step
from twin.control.session import Session
from twin.recording.commands import FaultAdded, Steered, fault_text
from twin.recording.header import FILE
from twin.recording.reader import open_recording
from twin.report.run import read_run
from twin.runtime.clock import Enough
from twin.scoring.result import Reading

if TYPE_CHECKING:  # with a real camera, no world code is loaded
    from twin.control.restaging import Restaging

_TICK_S = 1e-6
_TAIL_S = 2.0  # the turns of a shorter stretch at the end give no rate
_LEAP_S = 10.0  # to go farther, it looks each thing up and does not read all that lies between


class Playback(Session):
    """Verdicts and the board's load come from the run's folder, if the recording is still in it."""

    def __init__(self, path: Path, run: int | None = None) -> None:
        self._recording = recording = open_recording(path, run)
        super().__init__(scenario := recording.scenario)
        header, self._now_s = recording.header, recording.start_s
        self._restaged: Restaging | None = None
        if header.source in ("simulation", "live") and "camera" not in header.devices and not recording.missing:
            from twin.control import restaging

            self._restaged = restaging.Restaging(recording)
        calendar = next(recording.messages(kinds=[CalendarTime]), None)
        self.setting = Setting(
            scenario.name,
            scenario.seed,
            "recording",
            scenario.fast,
            recording.start_s,
            recording.end_s,
            moment_at(calendar and calendar.message, 0.0),
            ground_plan(scenario),
            {node.name: mast_of(node, header.devices) for node in scenario.nodes if header.node in (None, node.name)},
            frozenset(("pace", "seek")),
        )
        self._faults = [(each.start, each) for each in scenario.faults]
        self._faults += [(max(at_s, m.fault.start), m.fault) for at_s, _, m in recording.messages(kinds=[FaultAdded])]
        self._series: dict[str, list[Reading]] = {}
        self._timeline = self._whole_timeline()
        self._picture = lru_cache(maxsize=1)(self._find_picture)
        self._leap(self._now_s)

    @property
    def now_s(self) -> float:
        return self._now_s

    @property
    def finished(self) -> bool:
        return self._now_s >= self._recording.end_s

    def advance(self, seconds: float, enough: Enough | None = None) -> None:
        self.post(Seek(seconds, relative=True))

    def post(self, request: Request) -> None:
        recording, now_s = self._recording, self._now_s
        match request:
            case Seek(time_s, relative) if not math.isnan(time_s):
                to_s = min(max(time_s + now_s * relative, recording.start_s), recording.end_s)
                self._read(now_s + _TICK_S, to_s) if 0 <= to_s - now_s <= _LEAP_S else self._leap(to_s)
            case Step(node, back=False):
                later = recording.messages(now_s + _TICK_S, kinds=[Tracks, Searched], station=self.named(node))
                self.post(Seek(next((heard.time_s for heard in later), recording.end_s)))
            case Step(node, back=True):
                before_s = min(self._logbooks[self.named(node)].heard_s, now_s) - _TICK_S
                found = (recording.latest(kind, before_s, node) for kind in (Tracks, Searched))
                self.post(Seek(max((heard.time_s for heard in found if heard), default=0.0)))
            case _:
                raise InputError("a recording cannot be changed: open its scenario to run it anew")

    def overview(self, node: str | None = None, *, hurried: bool = False) -> Overview:
        node, now_s, restaged = self.named(node), self._now_s, self._restaged
        book, around, glimpses = self._logbooks[node], self._surroundings[node], self._glimpses()
        running = book.seen and glimpses[node].state == "running"
        seen, picture, caption = self._picture(node, book.heard_s) if running else (None, None, "no frame")
        if restaged and not self.setting.fast:
            around.survey(restaged.viewpoint(node).background, now_s)
        elif seen and picture is not None:
            around.add(picture, seen.frame.view, now_s)
        active = (each for start_s, each in self._faults if start_s <= now_s < start_s + (each.duration or math.inf))
        return Overview(
            time_s=now_s,
            finished=self.finished,
            node=node,
            glimpses=glimpses,
            gauges=self._gauges(node, glimpses[node].state),
            seen=seen,
            windows=book.windows(seen),
            alerts=book.alerts(now_s),
            picture=picture,
            caption=caption,
            panorama=around.image,
            aim=book.aim,
            people=tuple(feet[:2] for feet in restaged.world.positions(now_s).values()) if restaged else None,
            faults=tuple(map(fault_text, active)),
            timeline=self._timeline,
        )

    def _whole_timeline(self) -> tuple[Entry, ...]:
        recording, saved = self._recording, None
        news = chronicle.Chronicle(gateway_only=recording.header.source == "gateway")
        for heard in recording.messages(kinds=chronicle.KINDS):
            news(*heard)
        if recording.paths[0].name == FILE:
            with suppress(InputError):
                saved = read_run(recording.paths[0].parent).summary
                self._series = {node.name: node.series for node in saved.nodes}
        flaws = [
            *recording.flaws,
            *(f"This machine lacks {name}, so the truth is not shown." for name in recording.missing),
        ]
        notes = (Entry(recording.start_s, "trouble", "recording", "not whole", (flaw,)) for flaw in flaws)
        return (*notes, *(news.timeline(saved.events, saved.alerts) if saved else news.timeline(None)))

    def _read(self, from_s: float, to_s: float) -> None:
        for time_s, station, message in self._recording.messages(from_s, to_s + _TICK_S, logbook.KINDS):
            self._logbooks[logbook.node_of(station, message)].note(time_s, message)
        self._now_s = to_s

    def _leap(self, to_s: float) -> None:
        recording, from_s = self._recording, to_s - logbook.RECENT_S
        self._logbooks.clear()
        lasting = [Tracks, Vitals, Outbox, HeldBack, Received]
        earlier = [
            *recording.messages(0, from_s, [Steered]),
            *recording.messages(to_s - logbook.HOUR_S, from_s, [Sent, Heartbeat]),
            *(recording.latest(kind, from_s - _TICK_S, name) for name in self.setting.masts for kind in lasting),
        ]
        for time_s, station, message in filter(None, earlier):
            self._logbooks[logbook.node_of(station, message)].note(time_s, message)
        self._read(from_s, to_s)

    def _find_picture(self, node: str, heard_s: float) -> tuple[Tracks | None, Image | None, str]:
        """Not every frame's picture is recorded, so the last that was comes with its own tracks."""
        recording, seen = self._recording, self._logbooks[node].seen
        if found := recording.picture_at(heard_s, node):
            own = recording.messages(found.time_s, heard_s + _TICK_S, [Tracks], node)
            return next((heard.message for heard in own), seen), found.image, ""
        if seen and self._restaged and not self.setting.fast:
            return seen, self._restaged.picture(node, seen.frame), "redrawn"
        return seen, None, "fast mode draws no pictures" if self.setting.fast else "recorded without pictures"

    def _reading(self, node: str) -> Reading | None:
        """The one that sums up the present."""
        series = self._series.get(node, [])
        return (
            series[min(bisect_left(series, self._now_s, key=attrgetter("time_s")), len(series) - 1)] if series else None
        )

    def _glimpses(self) -> dict[str, Glimpse]:
        glimpses = {}
        for name in self.setting.masts:
            book, reading = self._logbooks[name], self._reading(name)
            pose = book.seen.frame.view.pose if book.seen else self._nodes[name].patrol.pose
            state = reading.state if reading and self._now_s - book.heard_s > 1 else "running"
            glimpses[name] = Glimpse(state, self._view(name, pose), book.tracked(self._now_s))
        return glimpses

    def _gauges(self, node: str, state: str) -> Gauges:
        rates = self._recording.turn_rates(min(self._now_s, self._recording.end_s - _TAIL_S), node)
        mail = tuple(Mail(actor, None, per_s * (state == "running")) for actor, per_s in rates.items())
        gauges = replace(self._logged_gauges(node, state), mail=mail)
        if not (reading := self._reading(node)):
            return gauges
        vitals = replace(gauges.vitals, temperature_c=reading.temperature_c, battery=reading.charge)
        solar_w = reading.solar_w if self._nodes[node].power.panel else None
        return replace(gauges, vitals=vitals, load=reading.load, watts=reading.watts, solar_w=solar_w)
