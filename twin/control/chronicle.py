"""The timeline: incidents with their verdicts, alerts, troubles and commands, each with its evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from operator import attrgetter

from actors.actor import Message
from actors.link.news import Acknowledged, Withdrawn
from actors.messages import Alert, Delivered, DeviceState, Queued, Reported, Trouble
from twin.control.overview import Entry, Status
from twin.recording.commands import Command, Steered
from twin.scoring.events import Event, ReceivedAlert
from twin.scoring.wording import ADVICE, DELAY_STAGES, outcome_text
from twin.wording import clock_time, event_name, place_text, spoken

KINDS = (Queued, Acknowledged, Withdrawn, Delivered, Trouble, Reported, DeviceState, Command)

_PATIENCE_S = 7.0  # after its end, an incident may still be alerted: the referee allows 6 s
_GATEWAY_S_OWN = ("silent", "settings_differ")
_ONE_GESTURE_S = 3.0  # steering that follows this closely is one line


class Chronicle:
    """An observer. With `gateway_only`, nodes are heard only through the gateway."""

    def __init__(self, *, gateway_only: bool = False) -> None:
        self._gateway_only = gateway_only
        self._alerts: dict[tuple[str, int], Entry] = {}
        self._news: list[Entry] = []
        self._steered: tuple[float, str] | None = None

    def __call__(self, now_s: float, station: str, message: Message) -> None:
        match message:
            case Queued(serial, alert):
                self._alerts[station, serial] = _raised(station, alert)
            case Delivered(node, serial, alert, rssi_dbm):
                self._deliver(now_s, node, serial, alert, rssi_dbm)
            case Acknowledged(serial, Alert() as alert, rssi_dbm):
                self._deliver(now_s, station, serial, alert, rssi_dbm)
            case Withdrawn(serial, reason) if (station, serial) in self._alerts:
                entry = self._alerts[station, serial]
                self._alerts[station, serial] = replace(entry, status="trouble", outcome=f"dropped: {spoken(reason)}")
            case Trouble():
                self._news.append(_trouble(now_s, station, message))
            case Reported(node, trouble) if self._gateway_only or trouble.kind in _GATEWAY_S_OWN:
                self._news.append(_trouble(now_s, node, trouble))
            case DeviceState(device, working, detail):
                outcome, details = "works" if working else "failed", (detail,) * bool(detail)
                self._news.append(Entry(now_s, "mended" if working else "trouble", device, outcome, details, station))
            case Command():
                self._command(now_s, message)

    def timeline(
        self, events: Sequence[Event] | None, alerts: Sequence[ReceivedAlert] = (), open_at_s: float | None = None
    ) -> tuple[Entry, ...]:
        """With no `events`, alerts are only listed. `open_at_s` is the present, if the run is still going."""
        scored = self._alerts.values() if events is None else _scored(events, alerts, open_at_s)
        return tuple(sorted([*scored, *self._news], key=attrgetter("time_s")))

    def _deliver(self, now_s: float, node: str, serial: int, alert: Alert, rssi_dbm: float | None) -> None:
        entry, after_s = self._alerts.get((node, serial)) or _raised(node, alert), now_s - alert.time_s
        if entry.status == "open":
            outcome, evidence = f"delivered in {after_s:.1f} s", (*entry.evidence, _arrival(after_s, rssi_dbm))
            self._alerts[node, serial] = replace(entry, status="alert", outcome=outcome, evidence=evidence)

    def _command(self, now_s: float, command: Command) -> None:
        node = command.node if isinstance(command, Steered) and command.command else None
        entry, last, self._steered = Entry(now_s, "command", str(command)), self._steered, (now_s, node or "")
        if last and last[1] == node and now_s - last[0] < _ONE_GESTURE_S and self._news[-1].status == "command":
            entry = replace(entry, time_s=self._news.pop().time_s)
        self._news.append(replace(entry, evidence=("A user's command.",)))


def _scored(events: Sequence[Event], alerts: Sequence[ReceivedAlert], open_at_s: float | None) -> Iterator[Entry]:
    told = defaultdict(list)
    for alert in alerts:
        sentences = _raising(alert.node, alert), _arrival(alert.received_s - alert.time_s, alert.rssi_dbm)
        told[alert.event].append(" ".join(sentences))
        if alert.event is None:
            evidence = (*([alert.track.evidence] if alert.track else []), *sentences)
            path = tuple((x, y) for _, x, y in alert.track.path) if alert.track else ()
            yield Entry(alert.time_s, "false", _title(alert), "false alert", evidence, alert.node, alert.at, path=path)
    for index, event in enumerate(events):
        yield _incident(event, told[index], open_at_s)


def _incident(event: Event, told: list[str], open_at_s: float | None) -> Entry:
    entry = Entry(event.start_s, "caught", _title(event), outcome_text(event), tuple(told), event.node, event.at)
    if event.delay:
        return replace(entry, delay=tuple(zip(DELAY_STAGES, astuple(event.delay), strict=True)))
    if open_at_s is not None and (open_at_s < event.end_s + _PATIENCE_S or event.miss_cause == "run_ended"):
        where = f"It began at {place_text(event.at)} m, and no alert has reached the gateway yet."
        return replace(entry, status="open", outcome="no alert yet", evidence=(where,))
    means, cure = ADVICE[event.miss_cause or "run_ended"]
    as_yet = open_at_s is not None and "run ended" in (event.evidence or "")
    evidence = f"At {event.node}{', if the run ended now' * as_yet}: {event.evidence}"
    return replace(entry, status="missed", evidence=(means, evidence, cure))


def _raised(node: str, alert: Alert) -> Entry:
    return Entry(alert.time_s, "open", _title(alert), "not acknowledged", (_raising(node, alert),), node, alert.at)


def _trouble(now_s: float, node: str, trouble: Trouble) -> Entry:
    said = f"{node} reports {spoken(trouble.kind)}{' no longer' * trouble.over}."
    status: Status = "mended" if trouble.over else "trouble"
    return Entry(now_s, status, spoken(trouble.kind), "over" if trouble.over else node, (said,), node)


def _title(about: Alert | ReceivedAlert | Event) -> str:
    return event_name(spoken(about.kind), about.zone)


def _raising(node: str, alert: Alert | ReceivedAlert) -> str:
    who = f", {alert.count} people" * (alert.count > 1)
    where = f"at {clock_time(alert.time_s)}, at {place_text(alert.at)} m{who}"
    return f"{node} raised {spoken(alert.kind)} {where}, {alert.confidence:.0%} sure."


def _arrival(after_s: float, rssi_dbm: float | None) -> str:
    return f"It was delivered in {after_s:.1f} s{'' if rssi_dbm is None else f', at {rssi_dbm:.0f} dBm'}."
