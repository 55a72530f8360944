"""The actor that raises one alert for each object sighted."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from actors.actor import Boot, Effect, Message, Send, SetTimer, Write
from actors.behaviours.zones import is_ignored
from actors.geometry import Box, bearing_deg
from actors.messages import Alert, CalendarTime, Frame, Track, Tracks, moment_at
from actors.objects.patch import Patch
from actors.objects.sightings import SAME_PLACE, Sighting, Sightings
from actors.objects.windows import Searched
from actors.schedule import Location
from actors.tracking.ground import feet_range_m
from actors.tracking.mount import Calibration
from actors.zone import Zone

_FORMAT = 1
_FARTHEST_M = 60.0  # assumed: beyond this, as above the horizon, the ground tells no range
_HALF_HEIGHT = 0.35  # assumed: how far below its window's centre an object stands, in sides


class _Stored(NamedTuple):
    kind: str
    patch: Patch
    light: int


@dataclass(frozen=True, slots=True)
class _Remember(Message):
    pass


class SightingActor:
    """Keeps its confirmed sightings in the store, so that a reboot alerts none of them again."""

    subscribes = (Searched, Tracks, CalendarTime)

    def __init__(
        self, calibration: Calibration, confirm: float, ignored: Sequence[Zone] = (), location: Location | None = None
    ) -> None:
        self._calibration, self._confirm, self._ignored, self._location = calibration, confirm, ignored, location
        self._sightings = Sightings(confirm)
        self._people: list[Box] = []
        self._calendar: CalendarTime | None = None
        self._stored: list[_Stored] = []

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Boot(stored):
                self._stored = _unpack(stored.get("sightings"))
                known = [Sighting(kind, patch, 1, confirmed=True, light=light) for kind, patch, light in self._stored]
                self._sightings = Sightings(self._confirm, known)
            case CalendarTime():
                self._calendar = message
            case Tracks(tracks=tracks):
                self._people = [track.box for track in tracks if track.box]
            case Searched(frame, verdicts):
                certain = self._sightings.update(frame.taken_s, frame.view, verdicts, self._people)
                alerts: list[Effect] = [Send(alert) for each in certain if (alert := self._raise(each, frame))]
                # The timer lets the uplink store an alert first: a power cut may repeat one, but cannot lose it.
                return [*alerts, SetTimer(0, _Remember())] if self._store_is_behind() else alerts
            case _Remember():
                self._stored = self._confirmed()
                return [Write({"sightings": _pack(self._stored)})]
        return []

    def _raise(self, sighting: Sighting, frame: Frame) -> Alert | None:
        """In an ignored zone it stays unconfirmed, and so is alerted if it is still there when the zone's hours end."""
        view = frame.view
        x, y = view.project(sighting.patch.towards)[0].tolist()
        half_px = _HALF_HEIGHT * sighting.patch.side_rad * view.focal_px
        box = x - half_px, y - half_px, x + half_px, y + half_px
        sight = self._calibration.sightlines(view, ()).sight(box)
        at, moment = sight.at(feet_range_m(sight, _FARTHEST_M)), moment_at(self._calendar, frame.taken_s)
        if is_ignored(self._ignored, Track(0, at, box=box), moment, self._location):
            return None
        sighting.confirmed = True
        return Alert(sighting.kind, frame.taken_s, at, 1, sighting.probability, bearing_deg(*sight.bearing) % 360)

    def _confirmed(self) -> list[_Stored]:
        return [_Stored(each.kind, each.patch, each.light) for each in self._sightings.all if each.confirmed]

    def _store_is_behind(self) -> bool:
        """A small shift is not worth wearing the card for."""
        now = self._confirmed()
        return len(now) != len(self._stored) or any(
            (new.kind, new.light) != (old.kind, old.light) or new.patch.apart(old.patch) > SAME_PLACE / 2
            for new, old in zip(now, self._stored, strict=True)
        )


def _pack(sightings: Sequence[_Stored]) -> str:
    rows = [(kind, *patch.towards, patch.side_rad, light) for kind, patch, light in sightings]
    return json.dumps({"format": _FORMAT, "rows": rows})


def _unpack(text: str | None) -> list[_Stored]:
    """Another format is dropped, at the price of one more alert for each object."""
    stored = json.loads(text or "{}")
    rows = stored["rows"] if stored.get("format") == _FORMAT else []
    return [_Stored(kind, Patch((east, north, up), side), light) for kind, east, north, up, side, light in rows]
