"""A run's incidents and stray alerts as one numbered list, which the map, the timeline and the pictures refer to."""

from collections import defaultdict
from dataclasses import astuple, dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from actors.geometry import Point
from actors.messages import Alert
from twin.report.run import Summary
from twin.scoring.events import Event, ReceivedAlert
from twin.scoring.wording import ADVICE, Advice, mean_delays, outcome_text
from twin.wording import counted, event_name, spoken

Outcome: TypeAlias = Literal["caught", "missed", "false", "alert", "waiting"]

OUTCOMES: dict[Outcome, str] = {
    "caught": "Caught",
    "missed": "Missed",
    "false": "False alert",
    "alert": "Alert",
    "waiting": "Not acknowledged",
}
_MOST_BARS = 12


@dataclass(frozen=True, slots=True)
class Item:
    """`index` is into the summary's events or else its alerts. An alert takes no time, so it ends as it starts."""

    outcome: Outcome
    index: int
    source: Event | ReceivedAlert | Alert
    node: str
    time_s: float
    end_s: float
    result: str
    evidence: str = ""
    number: int = 0

    @property
    def at(self) -> Point:
        return self.source.at

    @property
    def kind(self) -> str:
        return spoken(self.source.kind)

    @property
    def name(self) -> str:
        return event_name(self.kind, self.source.zone)


class Cause(NamedTuple):
    name: str
    advice: Advice
    misses: list[Item]


class Bar(NamedTuple):
    """The stages of one delay, or their means."""

    label: str
    stages_s: tuple[float, ...]


def items_of(summary: Summary) -> list[Item]:
    items = [
        Item("caught" if e.alerted else "missed", n, e, e.node, e.start_s, e.end_s, outcome_text(e), e.evidence or "")
        for n, e in enumerate(summary.events or ())
    ]
    for index, alert in enumerate(summary.alerts):
        facts = index, alert, alert.node, alert.time_s, alert.time_s
        if summary.events is None:
            items.append(Item("alert", *facts, f"at the gateway {alert.received_s - alert.time_s:.1f} s later"))
        elif alert.event is None:
            items.append(Item("false", *facts, "false alert", alert.track.evidence if alert.track else ""))
    for index, kept in enumerate(summary.waiting if summary.events is None else ()):
        items.append(Item("waiting", index, kept, summary.node, kept.time_s, kept.time_s, "not acknowledged"))
    return [replace(item, number=n) for n, item in enumerate(sorted(items, key=lambda item: item.time_s), 1)]


def causes_of(items: list[Item]) -> list[Cause]:
    """The commonest first."""
    misses = defaultdict(list)
    for item in items:
        if isinstance(item.source, Event) and item.source.miss_cause:
            misses[item.source.miss_cause].append(item)
    causes = [Cause(spoken(cause), ADVICE[cause], of) for cause, of in misses.items()]
    return sorted(causes, key=lambda cause: -len(cause.misses))


def delay_bars(items: list[Item]) -> list[Bar]:
    """Of many catches, the mean for each kind."""
    events = {f"{item.number}. {item.name}": item.source for item in items if isinstance(item.source, Event)}
    bars = [Bar(label, astuple(event.delay)) for label, event in events.items() if event.delay]
    if len(bars) <= _MOST_BARS:
        return bars
    means = mean_delays(list(events.values())).items()
    return [Bar(f"{spoken(kind)}, mean of {counted(count, 'alert')}", stages_s) for kind, (count, stages_s) in means]
