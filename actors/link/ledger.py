"""What a gateway stores for others to read: a log of every alert and trouble, and each node's present state."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from actors.link.news import Mode
from actors.messages import Alert, Trouble, TroubleKind
from actors.ports import HISTORY

LOG, STATUS = HISTORY, "status/"


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    node: str


class Record(_Stored):
    """One alert or one trouble. `id` is unique, and the same if it is delivered again to a gateway that was wiped.

    `time` is when it happened or, unless `time_sure`, the latest that it can have. Both times are `None` while the
    gateway has no calendar. `merged` is how many alerts shared its packet.
    """

    id: str
    time: datetime | None
    received: datetime | None
    time_sure: bool = True
    rssi_dbm: float | None = None
    merged: int = 1
    alert: Alert | None = None
    trouble: Trouble | None = None


class Status(_Stored):
    """A node at its last heartbeat, the troubles that are open, and the order that stands for it.

    `armed` is the node's own word, and `None` before the first heartbeat. A snooze ends at `snoozed_until`.
    `life` changes when the node's store is wiped.
    """

    life: str = ""
    heard: datetime | None = None
    battery: float | None = None
    temperature_c: float | None = None
    armed: bool | None = None
    waiting: int = 0
    rssi_dbm: float | None = None
    troubles: tuple[TroubleKind, ...] = ()
    order: Mode = "arm"
    snoozed_until: datetime | None = None


def log_key(position: int) -> str:
    return f"{LOG}{position:012}"


def records(stored: Mapping[str, str], after: int = 0) -> list[tuple[int, Record]]:
    """Each record beyond a position in the log, with its own, in order."""
    keys = sorted(key for key in stored if key.startswith(LOG) and key > log_key(after))
    return [(int(key.removeprefix(LOG)), Record.model_validate_json(stored[key])) for key in keys]


def statuses(stored: Mapping[str, str]) -> dict[str, Status]:
    found = (Status.model_validate_json(text) for key, text in stored.items() if key.startswith(STATUS))
    return {status.node: status for status in found}
