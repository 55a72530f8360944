"""Records what each actor was told and what it did, and all that was published."""

import json
import math
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from actors.actor import Actor, Address, Boot, Effect, Message, Send
from actors.errors import InputError
from actors.messages import CalendarTime, Detections
from actors.ports import Camera
from twin.assembly.linking import gateway_software, uplink
from twin.recording.codec import TYPE, encode
from twin.recording.commands import USER, Command
from twin.recording.disk import Courier, Shelf, log
from twin.recording.header import Source, header_of
from twin.recording.seals import witnessing
from twin.recording.writing import Published, Shown, Taken
from twin.runtime.station import Observer, Software, Station
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario

LIMIT_MB, LEAST_MB = 1000.0, 1.0

_SYNC_S = {"live": 2.0, "node": 30.0, "gateway": 30.0}  # what a power cut may take. Few writes spare an SD card
_PICTURE_S = 0.5
_MOST_REMEMBERED = 256

_quoted = cache(json.dumps)


class Recorder:
    """`attach` it to the stations before their clock runs, and `close` it. Nothing that befalls it stops a run.

    `path` is a new file or, for a deployed "node" or "gateway", a folder of rotating files.
    `scenario` is the one that the actors were built from. With `cameras`, by node, it keeps two pictures a second.
    """

    def __init__(
        self,
        path: str | Path,
        scenario: Scenario,
        source: Source = "simulation",
        *,
        node: str | None = None,
        limit_mb: float = LIMIT_MB,
        cameras: Mapping[str, Camera] | None = None,
    ) -> None:
        rotating = source in ("node", "gateway")
        if not LEAST_MB <= limit_mb < math.inf:
            raise InputError(f"a recording cannot be kept within {limit_mb:g} MB: give a limit from {LEAST_MB:g}")
        if not rotating and Path(path).exists():
            raise InputError(f"{path} already exists: choose another place")
        if cameras and scenario.fast:
            raise InputError("fast mode draws no pictures to record: leave out --pictures, or set fast = false")
        self.cameras, self._scenario = dict(cameras or {}), scenario
        self._entropy = b"" if source == "simulation" else secrets.token_bytes(16)
        folder = Path(path) if rotating else Path(path).parent
        header = header_of(scenario, source, secrets.token_hex(8), node, self._entropy, folder)
        self._shelf = Shelf(Path(path), header, round(limit_mb * 1e6), rotating=rotating)
        waits = source == "simulation" and scenario.pacing != "wall"  # simulated time can wait for the disk
        self._out = self._shelf if waits else Courier(self._shelf, _SYNC_S.get(source, _SYNC_S["live"]))
        self._turns: Counter[str] = Counter()
        self._calendars: dict[str, str] = {}
        self._pictured_s: dict[str, float] = {}
        self._texts: dict[int, tuple[Message, str]] = {}
        self._seals: dict[str, str] = {}
        self._now_s, self._refused = 0.0, False

    @property
    def trouble(self) -> str | None:
        """Why nothing is being recorded now."""
        return self._shelf.trouble

    def attach(self, stations: Iterable[Station], observers: list[Observer]) -> None:
        """`observers` is the list that the stations were given."""
        observers.append(self.observe)
        for station in stations:
            station.tap = self.tap

    def uplink(self, node: Node, key: bytes) -> Actor:
        """A node's uplink for a real key, which can be replayed without the key. It serves for one boot."""
        return uplink(self._scenario, node, key, self._entropy, witnessing(self._seals))

    def gateway_software(self, keys: Sequence[bytes]) -> Software:
        """Likewise."""
        return gateway_software(self._scenario, keys, self._entropy, witnessing(self._seals))

    def command(self, now_s: float, command: Command) -> None:
        """For one that a `Simulation` did not announce. Call it on the clock's thread."""
        self.observe(now_s, USER, command)

    def observe(self, now_s: float, station: str, message: Message) -> None:
        self._now_s = now_s
        try:
            self._out.add(Published(now_s, station, type(message), self._text(message)))
        except TypeError as error:
            self._refuse(error)
        due = isinstance(message, Detections) and now_s - self._pictured_s.get(station, -math.inf) >= _PICTURE_S
        if due and station in self.cameras:
            self._pictured_s[station] = now_s
            self._out.add(Shown(now_s, station, self.cameras[station].pixels().copy()))

    def tap(self, now_s: float, address: Address, message: Message, effects: Sequence[Effect] | None) -> None:
        station, self._now_s = address.node, now_s
        number = self._turns[station]
        self._turns[station] = number + 1
        seals = f',"seals":{json.dumps(self._seals)}' if self._seals else ""
        self._seals.clear()
        try:
            heard = self._text(message)
            done = "null" if effects is None else f"[{','.join(map(self._effect_text, effects))}]"
        except TypeError as error:
            return self._refuse(error)
        text = f'{{"time_s":{float(now_s)},"actor":{_quoted(address.actor)},"message":{heard},"effects":{done}{seals}}}'
        self._out.add(Taken(now_s, station, number, self._calendars.get(station, "null"), text))
        if isinstance(message, CalendarTime | Boot):
            self._calendars[station] = "null" if isinstance(message, Boot) else heard

    def close(self, now_s: float = 0.0) -> None:
        """`now_s` is when the run ended, if that was after its last message."""
        self._out.close(max(now_s, self._now_s))

    def _text(self, message: Message) -> str:
        """One message is sent, published and then heard by several actors."""
        if known := self._texts.get(id(message)):
            return known[1]
        if len(self._texts) >= _MOST_REMEMBERED:
            self._texts.clear()
        self._texts[id(message)] = message, (text := encode(message))
        return text

    def _effect_text(self, effect: Effect) -> str:
        if isinstance(effect, Send):
            return f'{{"{TYPE}":"Send","message":{self._text(effect.message)}}}'
        return encode(effect)

    def _refuse(self, error: TypeError) -> None:
        if not self._refused:
            log.warning("The recording has a gap: %s", error)
        self._refused = True
