"""Turns a run's seconds into the time of day and the height of the sun."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from actors.schedule import Location, Schedule, later

_schedule = lru_cache(maxsize=256)(Schedule)


@dataclass(frozen=True, slots=True)
class Calendar:
    start: datetime
    location: Location

    def holds(self, hours: str, time_s: float) -> bool:
        return _schedule(hours).is_armed(later(self.start, time_s), self.location)

    def sun_elevation_deg(self, time_s: float) -> float:
        return self.location.sun_elevation_deg(later(self.start, time_s))
