"""An outlet follows the gateway's log on a thread of its own, and keeps its place in the store."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import unquote

from pydantic import ValidationError

from actors.link.ledger import Record, Status
from actors.ports import Store, StoreError
from hardware.address import with_secrets
from hardware.publishing.faults import Failing, Faults

GATEWAY, PUBLISHER = "gateway", "publisher"  # whose parts of the store they are
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 30.0


@dataclass(frozen=True, slots=True)
class OutletState:
    """An outlet has failed, or works. Neither text holds a secret."""

    outlet: str
    working: bool
    detail: str = ""


Tell: TypeAlias = Callable[[OutletState], None]


class OutletError(Exception):
    """Nothing was confirmed. The text holds no secret, and ends in a cure."""


def filled_in(url: str) -> str:
    """A placeholder may stand for a part of the URL, or for all of it."""
    return with_secrets(url) if "://" in url else unquote(with_secrets(url))


class Outlet(ABC):
    """The cursor moves only after a confirmation, so a record is never missed, and repeated only if that was lost.

    `key` names the cursor in the store, and `name` is fit to show. The gateway's own `faults` go ahead of the log.
    """

    def __init__(self, name: str, key: str, store: Store, tell: Tell) -> None:
        self.name, self.key, self._store, self._tell = name, key, store, tell
        self._cursor = self._saved = ""
        self.faults = Faults()
        self._failing: Failing = {}  # as last confirmed
        self._complaint = ""  # about something that does not stop the deliveries
        self._news, self._closed = threading.Event(), threading.Event()
        self._said: OutletState | None = None
        self._thread = threading.Thread(target=self._run, name="outlet", daemon=True)

    @property
    def caught_up(self) -> bool:
        return not self._store.history(GATEWAY, self._cursor, 1)

    def start(self, cursor: str) -> None:
        self._cursor = cursor
        self._save()
        self._thread.start()

    def wake(self, changed: Mapping[str, Status]) -> None:
        """The gateway has written, and these nodes' states are new."""
        self._news.set()

    def stop(self) -> None:
        self._closed.set()
        self._news.set()

    def join(self, within_s: float) -> None:
        self._thread.join(within_s)

    @abstractmethod
    def _deliver(self, record: Record) -> None:
        """Return once it is confirmed, or raise `OutletError`."""

    @abstractmethod
    def _deliver_fault(self, device: str, failing: Failing) -> None:
        """The same, for the news that a device has joined these or left them."""

    def _refresh(self) -> None:  # noqa: B027 - only a broker has a connection to keep
        """Is called before each round of deliveries."""

    def _drop(self) -> None:  # noqa: B027
        """Is called after a failure, and at the end."""

    def _run(self) -> None:
        pause_s = _FIRST_PAUSE_S
        while not self._closed.is_set():
            self._news.clear()
            try:
                self._catch_up()
            except Exception as error:  # a library's own text could quote the URL
                known = isinstance(error, OutletError | StoreError)
                self._say(False, str(error) if known else f"failed with {type(error).__name__}: check its URL")
                self._drop()
                self._closed.wait(pause_s)
                pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            else:
                pause_s = _FIRST_PAUSE_S
                idle_s = None if self._saved == self._cursor else _LONGEST_PAUSE_S
                if not self._closed.is_set():
                    self._news.wait(idle_s if self.faults.now() == self._failing.keys() else _FIRST_PAUSE_S)
        self._drop()

    def _catch_up(self) -> None:
        self._refresh()
        self._pass_on(self.faults.lasting())
        while not self._closed.is_set() and (rows := self._store.history(GATEWAY, self._cursor, 1)):
            [(key, text)] = rows
            try:
                record = Record.model_validate_json(text)
            except ValidationError:
                self._say(False, f"left out {key}, which cannot be read: check the store's disk")
            else:
                self._deliver(record)
                self._say(not self._complaint, self._complaint)
            self._cursor = key
            self._save()
        self._save()

    def _pass_on(self, failing: Failing) -> None:
        for device in sorted(failing.keys() ^ self._failing.keys()):
            after = dict(self._failing)
            if after.pop(device, None) is None:
                after[device] = failing[device]
            self._deliver_fault(device, after)
            self._failing = after
            self._say(not self._complaint, self._complaint)

    def _save(self) -> None:
        """A full disk stops no alert: the cursor is then kept in memory."""
        if self._saved != self._cursor:
            with suppress(StoreError):
                self._store.write(PUBLISHER, {self.key: self._cursor})
                self._saved = self._cursor

    def _say(self, working: bool, detail: str = "") -> None:
        if (state := OutletState(self.name, working, detail)) != self._said:
            self._said = state
            self._tell(state)
