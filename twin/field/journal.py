"""Puts what happens on a real node or gateway into its log, one plain line each."""

from logging import INFO, WARNING

from actors.actor import Message
from actors.link.news import Acknowledged, Heartbeat, Order, Withdrawn
from actors.messages import Alert, Delivered, DeviceState, Outbox, Queued, Reported, Tracks, Trouble, Vitals
from twin.field.system import log
from twin.wording import event_name, place_text, spoken

_STATUS_S = 600.0


class Journal:
    """An observer."""

    def __init__(self) -> None:
        self._since_s: float | None = None
        self._frames = self._waiting = 0
        self._vitals = Vitals()

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case DeviceState(device, working, detail):
                log.log(INFO if working else WARNING, "%s: %s", device.capitalize(), detail or "works again")
            case Queued(serial, alert):
                log.info("Alert %d stored: %s", serial, in_words(alert))
            case Acknowledged(serial, event):
                log.info("%s %d delivered: %s", type(event).__name__, serial, in_words(event))
            case Withdrawn(serial, reason):
                log.warning("Alert %d dropped: %s", serial, spoken(reason))
            case Trouble():
                log.log(INFO if message.over else WARNING, "Trouble: %s", in_words(message))
            case Delivered(name, _, event) | Reported(name, event):
                log.info("%s from %s stored: %s", type(event).__name__, name, in_words(event))
            case Heartbeat():
                signal, state = _reading(message.rssi_dbm, "dBm"), "armed" if message.armed else "not armed"
                log.info("Heartbeat from %s: %s, %d waiting, signal %s", message.node, state, message.waiting, signal)
            case Order(mode, nodes):
                log.info("Order: %s %s", mode, ", ".join(nodes) or "all nodes")
            case Outbox(waiting):
                self._waiting = waiting
            case Vitals():
                self._vitals = message
            case Tracks(frame):
                self._count(now_s, f"{frame.view.width} x {frame.view.height}")

    def _count(self, now_s: float, size: str) -> None:
        if self._since_s is None:
            log.info("Watching, at %s pixels", size)
            self._since_s = now_s
            return
        self._frames += 1
        if (seconds := now_s - self._since_s) >= _STATUS_S:
            heat = _reading(self._vitals.temperature_c, "C")
            log.info(
                "%.1f frames a second, %d waiting to be sent, chip %s", self._frames / seconds, self._waiting, heat
            )
            self._since_s, self._frames = now_s, 0


def in_words(event: Alert | Trouble) -> str:
    if isinstance(event, Trouble):
        return event.kind + ", over" * event.over
    return f"{event_name(event.kind, event.zone)} at {place_text(event.at)} m"


def _reading(value: float | None, unit: str) -> str:
    return "unknown" if value is None else f"{value:.0f} {unit}"
