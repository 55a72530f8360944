"""Opens a recording: its scenario, and its messages, turns and pictures by time."""

import base64
import json
import math
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from actors.actor import Effect, Message
from actors.arrays import Image
from actors.errors import InputError
from actors.messages import CalendarTime
from twin.recording.codec import decode, descendants
from twin.recording.disk import segments_in
from twin.recording.header import FILE, FOLDER, PICTURES, TURNS
from twin.recording.reading import Part
from twin.recording.restoring import restore
from twin.scenario.scenario import Scenario


class Heard(NamedTuple):
    """A published message, in the order of an observer's arguments. A user's commands come from the station "user"."""

    time_s: float
    station: str
    message: Any


class Picture(NamedTuple):
    """Of the frame whose `Detections` were published at that time."""

    time_s: float
    station: str
    jpeg: bytes

    @property
    def image(self) -> Image:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)


class Turn(NamedTuple):
    """One call of an actor. `effects` is `None` if it failed. The first turn after a gap has what was known then."""

    time_s: float
    station: str
    actor: str
    message: Message
    effects: Sequence[Effect] | None
    seals: dict[str, str]
    after_gap: bool
    calendar: CalendarTime | None


def open_recording(path: str | Path, run: int | None = None) -> "Recording":
    """From a file, a run's folder, or a node's or gateway's. Each start of those is a `run`, counted from 1.

    The default is the latest.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"there is no {path}: give the folder of a run, or an .mcap file")
    parts, failure = list[Part](), InputError(f"{path} holds no recording: make one with `run --out DIR --record`")
    for file in _files_in(path):
        try:
            parts.append(Part(file))
        except InputError as error:  # a power cut can leave an empty file among good ones
            failure = error
    if not (runs := list(dict.fromkeys(part.header.run for part in parts))):
        raise failure
    if not 1 <= (number := len(runs) if run is None else run) <= len(runs):
        raise InputError(f"{path} has no run {run}: give one from 1 to {len(runs)}")
    return Recording([part for part in parts if part.header.run == runs[number - 1]], number, len(runs))


def _files_in(path: Path) -> list[Path]:
    """A run that was killed has left its file where it was being staged."""
    if not path.is_dir():
        return [path]
    folders = (path, path / FOLDER, path / "state" / FOLDER)
    staged = sorted(path.glob(f".partial-*/{FILE}"), key=lambda file: file.stat().st_mtime)
    return next(filter(None, [list(path.glob(FILE)), *map(segments_in, folders), staged]), [])


class Recording:
    """Run `run` of `runs`. Times are the run's own, in seconds, and a range includes its start but not its end."""

    def __init__(self, parts: Sequence[Part], run: int, runs: int) -> None:
        self._parts, self.run, self.runs = parts, run, runs
        self.header, self.paths = parts[0].header, [part.path for part in parts]
        spans = [span for part in parts for span in part.index.spans]
        self._ending = parts[-1].index.ending
        self.start_s = spans[0].start_ns / 1e9 if spans and self.header.part else 0.0
        self.end_s = self._ending.time_s if self._ending else spans[-1].end_ns / 1e9 if spans else 0.0

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def scenario(self) -> Scenario:
        """With its seed, and with every device simulated: `header.devices` names the real ones."""
        return self._restored[0]

    @property
    def missing(self) -> list[str]:
        """The files that the scenario named, and that this machine lacks."""
        return self._restored[1]

    @property
    def has_pictures(self) -> bool:
        return any(kind == PICTURES for part in self._parts for _, kind in part.index.channels.values())

    @property
    def flaws(self) -> list[str]:
        """Each way in which it is not the whole run, as a sentence. Damage shows once that stretch has been read."""
        ending, end = self._ending, f"{self.end_s:.0f} s"
        why, lost, damaged = ending and ending.why, ending and ending.lost, sum(len(p.damaged) for p in self._parts)
        said = {
            f"The recording starts at {self.start_s:.0f} s: its older files are gone.": self.header.part,
            f"The recording is cut off at {end}: the run was killed, lost its power, or is still going.": not why,
            f"The recording stops at {end}, where it reached its limit: raise --record-mb.": why == "limit",
            f"The recording stops at {end}, where the disk was nearly full.": why == "disk_full",
            f"The run went on after {end}, in a file that is not here.": why == "continued",
            f"{lost} entries were not recorded, since the disk was full or slow.": lost,
            f"{damaged} stretch(es) of the recording are damaged, and were left out.": damaged,
        }
        return [sentence for sentence, holds in said.items() if holds]

    def messages(
        self,
        start_s: float = 0.0,
        end_s: float = math.inf,
        kinds: Iterable[type[Message]] = (Message,),
        station: str | None = None,
    ) -> Iterator[Heard]:
        """What was published, in order. `kinds` include their subclasses."""
        for time_s, name, data in self._read(_names(*kinds), station, start_s, end_s):
            yield Heard(time_s, name, self._decode(data))

    def latest(self, kind: type[Message], time_s: float, station: str | None = None) -> Heard | None:
        """The last one of a kind at or before that time."""
        for at_s, name, data in self._read(_names(kind), station, 0, time_s + 1e-9, backwards=True):
            return Heard(at_s, name, self._decode(data))
        return None

    def pictures(self, start_s: float = 0.0, end_s: float = math.inf, station: str | None = None) -> Iterator[Picture]:
        return map(_picture, self._read({PICTURES}, station, start_s, end_s))

    def picture_at(self, time_s: float, station: str | None = None) -> Picture | None:
        """The last one at or before that time."""
        return next(map(_picture, self._read({PICTURES}, station, 0, time_s + 1e-9, backwards=True)), None)

    def turns(self) -> Iterator[Turn]:
        """In order for each station."""
        expected: dict[str, int] = {}
        for _, station, data in self._read({TURNS}, None, 0, math.inf):
            batch = self._decode(data)
            gap, expected[station] = batch["first"] != expected.get(station, 0), batch["first"] + len(batch["turns"])
            for turn in batch["turns"]:
                call = turn["time_s"], station, turn["actor"], turn["message"], turn["effects"]
                yield Turn(*call, turn.get("seals", {}), gap, batch["calendar"] if gap else None)
                gap = False

    def turn_rates(self, time_s: float, station: str) -> dict[str, float]:
        """How many turns each actor took in a second, around that time."""
        batch = next(self._read({TURNS}, station, time_s, math.inf), None)
        return _rates_in(batch[2]) if batch else {}

    @cached_property
    def _restored(self) -> tuple[Scenario, list[str]]:
        self._scratch = tempfile.TemporaryDirectory(prefix="ptz-twin-")
        return restore(self.header, self.paths[0], Path(self._scratch.name))

    def _read(
        self, kinds: Collection[str], station: str | None, start_s: float, end_s: float, backwards: bool = False
    ) -> Iterator[tuple[float, str, bytes]]:
        """Only chunks that hold such a message in that range are unpacked. A pass over the whole run keeps none."""
        start_ns, end_ns, step = *(round(min(max(s, 0), 1e10) * 1e9) for s in (start_s, end_s)), -1 if backwards else 1
        for part in self._parts[::step]:
            channels = part.index.channels.items()
            wanted = {number: name for number, (name, kind) in channels if kind in kinds and station in (None, name)}
            for span in part.index.spans[::step]:
                if span.end_ns >= start_ns and span.start_ns < end_ns and not wanted.keys().isdisjoint(span.channels):
                    for each in part.messages(span, keep=bool(start_s) or end_s < math.inf)[::step]:
                        if each.channel_id in wanted and start_ns <= each.log_time < end_ns:
                            yield each.log_time / 1e9, wanted[each.channel_id], each.data

    def _decode(self, data: bytes) -> Any:
        with suppress(LookupError, TypeError, ValueError):
            return decode(data)
        wrote = f"ptz-twin {self.header.version} wrote it"
        raise InputError(f"{self.paths[0]} holds a message that this version does not know: {wrote}, so use that")


@lru_cache(maxsize=1)
def _rates_in(batch: bytes) -> dict[str, float]:
    turns = json.loads(batch)["turns"]
    seconds = max(turns[-1]["time_s"] - turns[0]["time_s"], 1.0)
    return {actor: count / seconds for actor, count in sorted(Counter(turn["actor"] for turn in turns).items())}


def _names(*bases: type[Message]) -> set[str]:
    return {kind.__name__ for base in bases for kind in (base, *descendants(base))}


def _picture(found: tuple[float, str, bytes]) -> Picture:
    return Picture(*found[:2], base64.b64decode(json.loads(found[2])["data"]))
