"""Something that should raise an alert, and how near in time an alert must be."""

from dataclasses import dataclass

from actors.geometry import Point

EARLY_S = 1.0  # how far outside an event a frame, or an alert before it, may be and still be about it
LATE_S = 6.0  # how long after an event an alert may be raised and still be about it

PARTY_S, PARTY_M = 3.0, 4.0  # people who enter this close together make one event
RETURN_S = 30.0  # and so does someone who steps out and back within this time


@dataclass(slots=True)
class Truth:
    """Something that should raise an alert. For an object, `thing` is its index and `searchers` name the nodes."""

    kind: str
    figures: tuple[int, ...]
    start_s: float
    end_s: float
    at: Point
    zone: str | None = None
    thing: int | None = None
    searchers: frozenset[str] = frozenset()
