"""When a zone is armed: by the clock, by the sun, or both."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from astral import Observer, sun
from pydantic import Field, field_validator, model_validator

from actors.geometry import wrap_deg
from actors.settings import Settings

_DARK_DEG = -6.0  # the sun's elevation at civil dusk and dawn
_WIDEST_ZONE_DEG = 55  # western China, 46° from its zone's meridian, is the farthest
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = "|".join(_DAYS)
_EDGE = r"dusk|dawn|(?:[01]?\d|2[0-3]):[0-5]\d|24:00"
_PERIOD = re.compile(rf"(?:({_DAY})(?:-({_DAY}))?)? *(?:({_EDGE}) *- *({_EDGE}))?")


def later(moment: datetime, seconds: float) -> datetime:
    """By elapsed time, so that a change to or from summer time moves the clock."""
    return (moment.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(moment.tzinfo)


class Location(Settings):
    latitude_deg: float = Field(45.0, ge=-90, le=90)
    longitude_deg: float = Field(0.0, ge=-180, le=180)
    time_zone: str | None = None

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'"{name}" is no time zone: give a name such as "Europe/Madrid" or "UTC"') from None

    @model_validator(mode="after")
    def _clock_and_sun_agree(self) -> Self:
        offset = self.zone.utcoffset(datetime(2025, 1, 1)) or timedelta()
        if abs(wrap_deg(offset / timedelta(hours=1) * 15 - self.longitude_deg)) > _WIDEST_ZONE_DEG:
            raise ValueError(
                f"{self.time_zone} is not the time at longitude {self.longitude_deg:g}: "
                "correct `time_zone` or `longitude_deg`, in which west is negative"
            )
        return self

    @property
    def zone(self) -> ZoneInfo:
        """With none named, the whole hour nearest to the sun's time. In these names east is negative."""
        return ZoneInfo(self.time_zone or f"Etc/GMT{-round(self.longitude_deg / 15):+d}")

    def sun_elevation_deg(self, moment: datetime) -> float:
        return sun.elevation(Observer(self.latitude_deg, self.longitude_deg), moment, with_refraction=False)


@dataclass(frozen=True, slots=True)
class _Period:
    days: frozenset[int]
    start: str
    end: str

    def holds(self, moment: datetime, location: Location | None) -> bool | None:
        """A period that runs past midnight belongs to the day on which it starts."""
        hour, today = moment.hour + moment.minute / 60 + moment.second / 3600, moment.weekday()
        dark = False
        if {self.start, self.end} & {"dusk", "dawn"}:
            if location is None:
                return None
            dark = location.sun_elevation_deg(moment) < _DARK_DEG
        passed = {"dusk": hour >= 12 and dark, "dawn": hour >= 12 or not dark}
        begun, over = (passed[edge] if edge in passed else hour >= _hour(edge) for edge in (self.start, self.end))
        if _hour(self.start, dawn=0, dusk=12) < _hour(self.end, dawn=12, dusk=24):
            return today in self.days and begun and not over
        return (today in self.days and begun) or ((today - 1) % 7 in self.days and not over)


def _hour(edge: str, **sun_hours: float) -> float:
    hours, _, minutes = edge.partition(":")
    return int(hours) + int(minutes) / 60 if minutes else sun_hours[edge]


class Schedule:
    """Reads "always", "never", or periods such as "dusk-dawn", "22:00-06:00" and "mon-fri 18:00-dawn, sat-sun"."""

    def __init__(self, text: str) -> None:
        words = text.strip().lower()
        self._constant = {"always": True, "never": False}.get(words)
        self._periods = [self._read(part.strip(), text) for part in words.split(",") if self._constant is None]

    @staticmethod
    def _read(part: str, text: str) -> _Period:
        if not part or not (match := _PERIOD.fullmatch(part)):
            raise ValueError(
                f'"{text}" is no schedule: write "always", "never", "dusk-dawn", "22:00-06:00" '
                'or "mon-fri 18:00-07:00, sat-sun"'
            )
        first, last = _DAYS.index(match[1] or "mon"), _DAYS.index(match[2] or match[1] or "sun")
        days = frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
        return _Period(days, match[3] or "00:00", match[4] or "24:00")

    def holds(self, moment: datetime | None, location: Location | None) -> bool | None:
        """`None` if the answer turns on a time or a location that is not known."""
        if self._constant is not None or moment is None:
            return self._constant
        answers = [period.holds(moment, location) for period in self._periods]
        return any(answers) or (None if None in answers else False)

    def is_armed(self, moment: datetime | None, location: Location | None) -> bool:
        """Whoever is unsure of the time, or of where the sun is, stays armed."""
        return self.holds(moment, location) is not False
