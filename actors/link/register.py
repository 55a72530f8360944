"""The gateway's books: writes the log, keeps each node's state and orders, and notices silence."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from actors.link.batch import Batch
from actors.link.bodies import Beat, Item
from actors.link.ledger import STATUS, Record, Status, log_key, statuses
from actors.link.news import Heartbeat, Order
from actors.link.packet import Codebook, new_id
from actors.messages import Alert, CalendarTime, Delivered, Reported, Trouble, TroubleKind, moment_at

SILENT_AFTER_HEARTBEATS = 2.5  # one heartbeat may be lost with all its retries


class Register:
    def __init__(self, batch: Batch, books: Sequence[Codebook], entropy: bytes) -> None:
        self._batch, self._entropy = batch, entropy
        self._patience_s = {book.node: SILENT_AFTER_HEARTBEATS * book.heartbeat_s for book in books}
        self._status = {book.node: Status(node=book.node) for book in books}
        self._heard_s: dict[str, float] = {}
        self._undated_snooze_s: dict[str, float] = {}
        self._calendar: CalendarTime | None = None
        self._logged = 0

    def restore(self, now_s: float, stored: Mapping[str, str]) -> None:
        """A gateway cannot have heard anyone while it was off, so each node's silence counts from now."""
        self._logged = int(stored.get("logged", 0))
        self._status |= {node: status for node, status in statuses(stored).items() if node in self._status}
        self._heard_s = dict.fromkeys(self._status, now_s)

    def moment(self, time_s: float) -> datetime | None:
        return moment_at(self._calendar, time_s)

    def set_calendar(self, calendar: CalendarTime) -> None:
        self._calendar = calendar
        while self._undated_snooze_s:
            node, until_s = self._undated_snooze_s.popitem()
            self._update(node, snoozed_until=self.moment(until_s))

    def order(self, now_s: float, order: Order) -> None:
        until = self.moment(now_s + order.for_s) if order.mode == "snooze" else None
        for node in order.nodes or self._status:
            if node in self._status:
                self._update(node, order=order.mode, snoozed_until=until)
                self._undated_snooze_s.pop(node, None)
                if order.mode == "snooze" and until is None:
                    self._undated_snooze_s[node] = now_s + order.for_s

    def quiet_s(self, node: str, unix_s: float) -> float:
        """How much longer this node is to raise no alarm."""
        status = self._status[node]
        if status.order == "disarm":
            return math.inf
        return max(status.snoozed_until.timestamp() - unix_s, 0) if status.snoozed_until else 0

    def heard(self, now_s: float, node: str, life: bytes, *, settings_agree: bool) -> None:
        """A node that was wiped cannot end the troubles of its last life, so they are ended for it."""
        self._judge(now_s, node, "silent", False, now_s - self._heard_s[node])
        if self._status[node].life != life.hex():
            self._update(node, life=life.hex())
            for kind in self._status[node].troubles:
                self._judge(now_s, node, kind, False)
        self._judge(now_s, node, "settings_differ", not settings_agree)
        self._heard_s[node] = now_s

    def call_roll(self, now_s: float) -> float:
        """Reports those who have fallen silent, and says how long it can be until the next call."""
        wait_s = shortest_s = min(self._patience_s.values())
        for node, heard_s in self._heard_s.items():
            if (left_s := heard_s + self._patience_s[node] - now_s) <= 0:
                self._judge(now_s, node, "silent", True, now_s - heard_s)
            elif left_s < wait_s:
                wait_s = left_s
        return max(wait_s, shortest_s / 50)

    def note_beat(self, now_s: float, node: str, beat: Beat, rssi_dbm: float | None) -> None:
        vitals = beat.vitals
        state: dict[str, Any] = {"battery": vitals.battery, "temperature_c": vitals.temperature_c}
        state |= {"armed": beat.armed, "waiting": beat.waiting, "rssi_dbm": rssi_dbm}
        self._update(node, heard=self.moment(now_s), **state)
        self._batch.tell(Heartbeat(node, **state))

    def log(self, now_s: float, node: str, life: bytes, item: Item, rssi_dbm: float | None, merged: int = 1) -> None:
        event = item.event
        record = Record(
            node=node,
            id=f"{life.hex()}-{item.serial}",
            time=self.moment(event.time_s),
            received=self.moment(now_s),
            time_sure=item.sure,
            rssi_dbm=rssi_dbm,
            merged=merged,
            alert=event if isinstance(event, Alert) else None,
            trouble=event if isinstance(event, Trouble) else None,
        )
        self._logged += 1
        self._batch.changes |= {"logged": str(self._logged), log_key(self._logged): record.model_dump_json()}
        if isinstance(event, Alert):
            self._batch.tell(Delivered(node, item.serial, event, rssi_dbm, merged))
        else:
            others = tuple(kind for kind in self._status[node].troubles if kind != event.kind)
            self._update(node, troubles=others if event.over else (*others, event.kind))
            self._batch.tell(Reported(node, event))

    def _judge(self, now_s: float, node: str, kind: TroubleKind, holds: bool, measurement: float = 0.0) -> None:
        """Logs a trouble that the gateway sees for itself, if it has just begun or ended."""
        if holds != (kind in self._status[node].troubles):
            item = Item(self._logged + 1, Trouble(kind, now_s, not holds, round(measurement)))
            self.log(now_s, node, new_id(self._entropy), item, None)

    def _update(self, node: str, **changes: Any) -> None:
        self._status[node] = self._status[node].model_copy(update=changes)
        self._batch.changes[STATUS + node] = self._status[node].model_dump_json()
