"""Joins a gateway's store to its outlets."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec

from actors.actor import Message
from actors.errors import InputError
from actors.link.ledger import log_key, statuses
from actors.link.news import Order
from actors.messages import DeviceState
from actors.ports import Store, StoreError
from hardware.address import PLACEHOLDER
from hardware.publishing.broker import Broker
from hardware.publishing.outlet import GATEWAY, PUBLISHER, Outlet, Tell

_CLOSING_S = 5.0
_TWICE = "a notification URL is given twice: leave one out"


class Publisher:
    """It is itself a `Store`: give it to the gateway's station, and each write wakes the outlets.

    `kinds` are those of each node's alerts, by its name. `order` and `tell` are called from the outlets' threads. A
    URL that cannot be used raises `InputError` before anything starts.
    """

    def __init__(
        self,
        store: Store,
        kinds: Mapping[str, Sequence[str]],
        order: Callable[[Order], None],
        tell: Tell,
        mqtt: str | None = None,
        notify: Sequence[str] = (),
    ) -> None:
        self._store = store
        self._outlets: list[Outlet] = []
        if mqtt:
            from hardware.publishing.mqtt import MqttOutlet

            self._outlets.append(MqttOutlet(mqtt, kinds, store, order, tell))
        for number, url in enumerate(notify, 1):
            from hardware.publishing.notifying import AppriseOutlet

            self._outlets.append(AppriseOutlet(url, number, store, tell))
        if len({outlet.key for outlet in self._outlets}) < len(self._outlets):
            raise InputError(_TWICE)
        self._start()

    @staticmethod
    def require_form(mqtt: str | None, notify: Sequence[str]) -> list[str]:
        """For a gateway on another machine: nothing is contacted, and no placeholder is read. Returns any notes."""
        if mqtt and not PLACEHOLDER.fullmatch(mqtt):
            Broker(PLACEHOLDER.sub("1", mqtt), here=False)  # which will do for a login, a host or a port
        if len(set(notify)) < len(notify):
            raise InputError(_TWICE)
        if notify and not find_spec("apprise"):
            return ["The notification URLs were not checked: that needs pip install '.[gateway]'."]
        for number, url in enumerate(notify, 1):
            from hardware.publishing.notifying import require_form

            if not PLACEHOLDER.fullmatch(url):
                require_form(url, number)
        return []

    def read(self, actor: str) -> Mapping[str, str]:
        return self._store.read(actor)

    def history(self, actor: str, after: str = "", limit: int = 100) -> Sequence[tuple[str, str]]:
        return self._store.history(actor, after, limit)

    def write(self, actor: str, changes: Mapping[str, str | None]) -> None:
        self._store.write(actor, changes)
        if actor == GATEWAY:
            changed = statuses({key: value for key, value in changes.items() if value})
            for outlet in self._outlets:
                outlet.wake(changed)

    def observe(self, now_s: float, node: str, message: Message) -> None:
        """An observer of the gateway's station, by which the outlets hear when its radio or its store fails."""
        if isinstance(message, DeviceState):
            for outlet in self._outlets:
                outlet.faults.note(message)
                outlet.wake({})

    def behind(self) -> list[str]:
        """The outlets that have yet to confirm some record."""
        return [outlet.name for outlet in self._outlets if not outlet.caught_up]

    def close(self) -> None:
        """What is not confirmed by then goes out at the next start. The store stays open."""
        deadline_s = time.monotonic() + _CLOSING_S
        for outlet in self._outlets:
            outlet.stop()
        for outlet in self._outlets:
            outlet.join(max(deadline_s - time.monotonic(), 0))

    def _start(self) -> None:
        """A new outlet starts with what comes next, unless it replaces one of its service, as a new token does."""
        cursors, in_use = self._store.read(PUBLISHER), {outlet.key for outlet in self._outlets}
        end = log_key(int(self._store.read(GATEWAY).get("logged", 0)))
        replaced = set()
        for outlet in self._outlets:
            if (cursor := cursors.get(outlet.key)) is None:
                service = outlet.key.partition("/")[0] + "/"
                former = {key for key in cursors.keys() - in_use if key.startswith(service)}
                cursor = min((cursors[key] for key in former), default=end)
                replaced |= former
            outlet.start(cursor)
        if replaced:
            with suppress(StoreError):
                self._store.write(PUBLISHER, dict.fromkeys(replaced))
