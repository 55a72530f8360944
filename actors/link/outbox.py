"""What a node still has to get across, in order of priority, within a bound."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace

from pydantic import TypeAdapter

from actors.link.batch import Batch
from actors.link.bodies import MERGE_SPAN, Item
from actors.link.news import Acknowledged, Withdrawn
from actors.messages import Alert, Queued, Trouble

_PREFIX = "outbox/"
_EVENT: TypeAdapter[Alert | Trouble] = TypeAdapter(Alert | Trouble)


@dataclass(slots=True)
class _Entry:
    """`timed` says that the event's time is on this boot's clock. `held` is not stored, so a reboot releases it."""

    event: Alert | Trouble
    unix_s: float | None = None
    timed: bool = True
    held: bool = False


class Pending:
    """Urgent alerts go first, then troubles, then other alerts; and within each, the oldest."""

    def __init__(self, batch: Batch, urgent: Collection[str], limit: int) -> None:
        self._batch, self._urgent, self._limit = batch, urgent, limit
        self._entries: dict[int, _Entry] = {}
        self._serial = self._given_up = 0
        self._overflowed = False
        self._unix_at_zero_s: float | None = None

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def floor(self) -> int:
        return next(iter(self._entries), self._serial + 1)

    @property
    def lacks_calendar(self) -> bool:
        """Whether something from an earlier boot would get its true age back, if only the time were known."""
        return any(entry.unix_s is not None and not entry.timed for entry in self._entries.values())

    def restore(self, now_s: float, stored: Mapping[str, str]) -> None:
        self._serial, self._given_up, self._overflowed = json.loads(stored.get("serial", "[0, 0, false]"))
        for key in sorted(key for key in stored if key.startswith(_PREFIX)):
            fields, unix_s = json.loads(stored[key])
            event = _EVENT.validate_python(fields | {"time_s": now_s})
            self._entries[int(key.removeprefix(_PREFIX))] = _Entry(event, unix_s, timed=False)

    def set_calendar(self, unix_at_zero_s: float) -> None:
        self._unix_at_zero_s = unix_at_zero_s
        for serial, entry in self._entries.items():
            if entry.timed and entry.unix_s is None:
                self._store(serial)
            elif not entry.timed and entry.unix_s is not None:
                entry.event, entry.timed = replace(entry.event, time_s=entry.unix_s - unix_at_zero_s), True

    def add(self, now_s: float, event: Alert | Trouble, *, held: bool = False) -> None:
        self._append(_Entry(event, held=held))
        if isinstance(event, Alert):
            self._batch.tell(Queued(self._serial, event))
        while len(self) > self._limit and (serial := self._least_needed()):
            self._given_up, self._overflowed = self._given_up + 1, True
            self._delete(serial)
            self._batch.tell(Withdrawn(serial, "outbox_full"))
        self._account(now_s)

    def count_lost(self, now_s: float, count: int) -> None:
        """These never reached the outbox, and are reported with those that it gave up."""
        self._given_up, self._overflowed = self._given_up + count, True
        self._account(now_s)

    def acknowledge(self, now_s: float, serials: Collection[int], rssi_dbm: float | None) -> None:
        for serial in serials:
            if serial in self._entries:
                self._batch.tell(Acknowledged(serial, self._entries[serial].event, rssi_dbm))
                self._delete(serial)
        if self._overflowed:
            self._account(now_s)

    def settle_held(self, now_s: float, *, armed: bool) -> None:
        held = [serial for serial, entry in self._entries.items() if entry.held]
        for serial in held:
            self._entries[serial].held = False
            if not armed:
                self._delete(serial)
                self._batch.tell(Withdrawn(serial, "disarmed"))
        if self._overflowed:
            self._account(now_s)

    def next_items(self, *, merge: bool) -> list[Item]:
        """What the next packet should carry. With `merge`, the alerts of its kind and zone that follow go along."""
        ready = {serial: entry for serial, entry in self._entries.items() if not entry.held}
        if not ready:
            return []
        first = min(ready, key=lambda serial: self._rank(ready[serial].event))
        event = ready[first].event
        serials = [first]
        if merge and isinstance(event, Alert):
            serials += [
                serial
                for serial in range(first + 1, first + MERGE_SPAN + 1)
                if serial in ready
                and isinstance(other := ready[serial].event, Alert)
                and (other.kind, other.zone) == (event.kind, event.zone)
            ]
        return [Item(serial, ready[serial].event, ready[serial].timed) for serial in serials]

    def _rank(self, event: Alert | Trouble) -> int:
        return 1 if isinstance(event, Trouble) else 0 if event.kind in self._urgent else 2

    def _least_needed(self) -> int | None:
        """The oldest of the least worth. The latest news of each trouble is kept, and the report of losses is extra."""
        latest = {e.event.kind: serial for serial, e in self._entries.items() if isinstance(e.event, Trouble)}
        if len(self) - ("outbox_full" in latest) <= self._limit:
            return None
        worth = {
            serial: 0 if entry.held else 1 if isinstance(entry.event, Trouble) else 4 - self._rank(entry.event)
            for serial, entry in self._entries.items()
            if serial not in latest.values()
        }
        return min(worth, key=worth.__getitem__, default=None)

    def _account(self, now_s: float) -> None:
        """A report may have been heard already, so it never changes: later losses wait for the next."""
        if self._given_up and not any(entry.event.kind == "outbox_full" for entry in self._entries.values()):
            self._append(_Entry(Trouble("outbox_full", now_s, measurement=self._given_up)))
            self._given_up = 0
        elif self._overflowed and not self._entries:
            self._append(_Entry(Trouble("outbox_full", now_s, over=True)))
            self._overflowed = False
        self._batch.changes["serial"] = json.dumps([self._serial, self._given_up, self._overflowed])

    def _append(self, entry: _Entry) -> None:
        self._serial += 1
        self._entries[self._serial] = entry
        self._store(self._serial)

    def _store(self, serial: int) -> None:
        entry = self._entries[serial]
        if self._unix_at_zero_s is not None:
            entry.unix_s = entry.event.time_s + self._unix_at_zero_s
        self._batch.changes[_key(serial)] = json.dumps([asdict(entry.event), entry.unix_s], default=float)

    def _delete(self, serial: int) -> None:
        del self._entries[serial]
        self._batch.changes[_key(serial)] = None


def _key(serial: int) -> str:
    return f"{_PREFIX}{serial:010}"
