"""The node's end of the link: stores each alert, and sends it until the gateway acknowledges it."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from actors.actor import Boot, Effect, Message, SetTimer, Transmit
from actors.link import bodies
from actors.link.batch import Batch
from actors.link.budget import AirtimeBudget
from actors.link.news import HeldBack, Sent
from actors.link.outbox import Pending
from actors.link.pacing import Pacing
from actors.link.packet import Codebook, Form
from actors.link.session import HELLO_EVERY, Session
from actors.messages import Alert, CalendarTime, GivenUp, Outbox, Received, Transmitted, Trouble, Vitals

_BEAT_TRIES = HELLO_EVERY  # so that one of them is a hello
_FIRST_BEAT_SHARE, _BEAT_SHARE = 0.9, 0.5  # of the hour's airtime: the rest is kept for alerts
_CHECKPOINT_S = (2.0, 600.0)


@dataclass(frozen=True, slots=True)
class SendDue(Message):
    """`turn` tells a timer that still matters from one that events have overtaken."""

    turn: int


@dataclass(frozen=True, slots=True)
class Policy:
    """`nodes` is how many share the gateway, and `time_zone` is the site's."""

    urgent: tuple[str, ...]
    outbox: int
    nodes: int
    time_zone: tzinfo | None


class UplinkActor:
    """One packet at a time, each under a new counter. `entropy` must differ whenever the store may have been wiped.

    A node boots armed. Disarmed, it stores an alert all the same and asks the gateway again: the alert is dropped only
    if the answer is still to keep quiet.
    """

    subscribes = (Alert, Trouble, Vitals, CalendarTime, Received)

    def __init__(self, book: Codebook, policy: Policy, entropy: bytes) -> None:
        self._book, self._time_zone, self._entropy = book, policy.time_zone, entropy
        self._batch, self._budget, self._rng = Batch(), AirtimeBudget(book.band), random.Random(0)
        self._pending = Pending(self._batch, policy.urgent, policy.outbox)
        self._pacing = Pacing(book, policy.nodes, self._rng)
        self._session = Session(book, entropy)
        self._turn = self._beat_tries = 0
        self._carried: list[int] = []
        self._on_air = self._acknowledged = False
        self._beat_owed = True
        self._waiting: int | None = None
        self._vitals = Vitals()
        self._booted_s, self._quiet_until_s = 0.0, -math.inf

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case SendDue(turn) if turn == self._turn:
                pass
            case Transmitted():
                self._on_air = False
                if not self._pacing.is_timely(now_s):  # a failing store held the packet up, so it counts from now
                    self._budget.spend(now_s, self._pacing.airtime_s)
                    self._store_budget(now_s)
                if self._session.awaited:
                    self._pacing.sent(now_s)
            case Received(packet, rssi_dbm):
                if not self._take_answer(now_s, packet, rssi_dbm):
                    return []
            case Alert(kind) if now_s < self._quiet_until_s and kind != bodies.TEST:
                self._pending.add(now_s, message, held=True)
                self._pacing.poll()
            case Alert() | Trouble():
                self._pending.add(now_s, message)
                self._pacing.start_afresh()
            case GivenUp(count):
                self._pending.count_lost(now_s, count)
            case CalendarTime(moment, at_s):
                self._set_calendar(now_s, moment.timestamp() - at_s)
            case Boot(stored):
                self._boot(now_s, stored)
            case _:
                self._vitals = message if isinstance(message, Vitals) else self._vitals
                return []
        self._advance(now_s)
        if (waiting := len(self._pending) + self._beat_owed) != self._waiting:
            self._waiting = waiting
            self._batch.tell(Outbox(waiting))
        return self._batch.take()

    def _boot(self, now_s: float, stored: Mapping[str, str]) -> None:
        self._batch.boot(stored)
        self._booted_s = now_s
        self._session.restore(stored.get("session"))
        self._rng.seed(self._entropy + self._session.counter.to_bytes(4))
        self._budget.restore(now_s, stored.get(self._budget.key))
        self._pending.restore(now_s, stored)
        self._pacing.boot(now_s, first=not self._session.counter)

    def _set_calendar(self, now_s: float, unix_at_zero_s: float) -> None:
        if self._budget.set_calendar(unix_at_zero_s):
            self._store_budget(now_s)
        self._pending.set_calendar(unix_at_zero_s)

    def _advance(self, now_s: float) -> None:
        """Send what is due, or set the one timer for when something will be."""
        self._turn += 1
        if self._on_air:
            return
        pacing, budget = self._pacing, self._budget
        spent = self._beat_tries >= _BEAT_TRIES or (
            self._beat_tries and budget.wait_s(now_s, pacing.airtime_s, _BEAT_SHARE)
        )
        if spent and now_s >= pacing.free_s:
            self._end_beat(now_s)
            self._obey(now_s, quiet_s=0)
            pacing.start_afresh()
            spent = False
        self._beat_owed |= now_s >= pacing.beat_s
        items = self._pending.next_items(merge=len(self._pending) * pacing.airtime_s > budget.left_s(now_s) / 2)
        due_s = pacing.free_s if spent else max(pacing.retry_s, -math.inf if items else pacing.beat_s)
        if due_s > now_s:
            self._wake_in(due_s - now_s)
        elif wait_s := budget.wait_s(now_s, pacing.airtime_s, 1 if items else _FIRST_BEAT_SHARE):
            if items:
                self._batch.tell(HeldBack(wait_s))
            self._store_budget(now_s)  # with the time served, or a node that keeps rebooting would wait for ever
            self._wake_in(min(wait_s, max(now_s - self._booted_s, _CHECKPOINT_S[0]), _CHECKPOINT_S[1]))
        else:
            self._send(now_s, items)

    def _wake_in(self, wait_s: float) -> None:
        self._batch.effects.append(SetTimer(wait_s + 0.001, SendDue(self._turn)))  # never early, even by a rounding

    def _send(self, now_s: float, items: Sequence[bodies.Item]) -> None:
        book, pending = self._book, self._pending
        self._carried = []
        self._beat_tries = 0 if items else self._beat_tries + 1
        if self._session.needs_hello:
            body = bodies.pack_hello(book.fingerprint, pressing=bool(pending))
        elif items and (self._acknowledged or not pending.lacks_calendar):
            body, self._carried = bodies.pack_items(book, items, now_s), [item.serial for item in items]
        else:
            armed = now_s >= self._quiet_until_s
            body = bodies.pack_beat(bodies.Beat(pending.floor, armed, len(pending), self._vitals))
        packet = self._session.seal(body)
        self._budget.spend(now_s, airtime_s := book.modulation.packet_s(len(packet)))
        self._store_budget(now_s)
        self._batch.changes["session"] = self._session.dump()
        self._pacing.sending(now_s)
        self._on_air = True
        self._batch.tell(Sent(tuple(self._carried), airtime_s))
        self._batch.effects.append(Transmit(packet, book.modulation))

    def _store_budget(self, now_s: float) -> None:
        self._batch.changes[self._budget.key] = self._budget.dump(now_s)

    def _take_answer(self, now_s: float, packet: bytes, rssi_dbm: float | None) -> bool:
        form, old_name = self._session.awaited, self._session.name
        if (body := self._session.open(packet)) is None:
            return False
        self._pacing.answered(now_s)
        if form == Form.WELCOME:
            if self._session.name != old_name:  # the next packet stores it
                self._beat_tries, self._beat_owed = 0, True
                self._pacing.beat_s = now_s
            return True
        self._acknowledged = True
        self._pending.acknowledge(now_s, self._carried, rssi_dbm)
        if not self._carried:
            self._end_beat(now_s)
        unix_s, quiet_s = bodies.unpack_ack(body)
        if unix_s is None or not self._pacing.is_timely(now_s):
            quiet_s = 0  # a node unsure of the time stays armed
        else:
            self._set_calendar(now_s, unix_s - now_s)
            self._batch.tell(CalendarTime(datetime.fromtimestamp(unix_s, self._time_zone), now_s))
        if bool(quiet_s) != (now_s < self._quiet_until_s):
            self._pacing.poll()  # so that the gateway learns that it has been obeyed
        self._obey(now_s, quiet_s)
        return True

    def _end_beat(self, now_s: float) -> None:
        self._beat_owed, self._beat_tries = False, 0
        self._pacing.next_beat(now_s, in_touch=self._acknowledged, tries=_BEAT_TRIES)

    def _obey(self, now_s: float, quiet_s: float) -> None:
        self._quiet_until_s = now_s + quiet_s
        self._pending.settle_held(now_s, armed=not quiet_s)
