"""A run's time as lanes. Every place along it is in per cent of the run, so that the page can be of any width."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from actors.schedule import later
from twin.report.items import OUTCOMES, Item
from twin.report.run import SavedRun
from twin.scoring.result import NodeResult
from twin.wording import LONG_RUN_S, clock_time, spoken
from twin.world.calendar import Calendar

_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_STEPS_DAYS = (1, 2, 5, 10, 30, 60, 180)
_MOST_TICKS, _MOST_LANES, _SUN_SAMPLES = 5, 12, 500
_CROWDED = 20
_ON_TOP = ("missed", "waiting", "false")


class Spell(NamedTuple):
    look: str
    start: float
    width: float


class Mark(NamedTuple):
    look: str
    place: float
    title: str


class Lane(NamedTuple):
    name: str
    spells: list[Spell]
    marks: list[Mark]


def ticks(run: SavedRun) -> dict[float, str]:
    """By the time since the start. Those of a long run fall on the site's hours and midnights."""
    length_s, steps_s = run.summary.length_s, (*_STEPS_S, *(days * 86400 for days in _STEPS_DAYS))
    step_s = next(step_s for step_s in steps_s if length_s / step_s <= _MOST_TICKS)
    if run.start is None or length_s < LONG_RUN_S:
        return {time_s: clock_time(time_s) for time_s in range(0, int(length_s) + 1, step_s)}
    first_s = -(run.start.hour * 3600 + run.start.minute * 60 + run.start.second) % min(step_s, 86400)
    moments = {time_s: later(run.start, time_s) for time_s in range(first_s, int(length_s) + 1, step_s)}
    return {
        s: f"{moment:%d %b}" if step_s >= 86400 or not moment.hour else f"{moment:%H:%M}"
        for s, moment in moments.items()
    }


def nights(run: SavedRun) -> list[tuple[float, float]]:
    """When the sun was down, in seconds. Of a run of many weeks, nights would be too fine to draw."""
    step_s = run.summary.length_s / _SUN_SAMPLES
    if run.scenario is None or run.scenario.site.panorama or run.summary.events is None or step_s > 7200:
        return []
    calendar = Calendar(run.scenario.start_moment, run.scenario.location)
    dark = ((calendar.sun_elevation_deg((n + 0.5) * step_s) < 0, (n + 1) * step_s) for n in range(_SUN_SAMPLES))
    return [(start_s, end_s) for is_dark, start_s, end_s in _stretches(dark) if is_dark]


def spell(run: SavedRun, look: str, start_s: float, end_s: float) -> Spell:
    start = place(run, start_s)
    return Spell(look, start, round(place(run, end_s) - start, 2))


def place(run: SavedRun, time_s: float) -> float:
    return round(min(max(100 * time_s / run.summary.length_s, 0), 100), 2)


def lanes(run: SavedRun, items: list[Item]) -> list[Lane]:
    summary = run.summary
    down = [node for node in summary.nodes if any(reading.state != "running" for reading in node.series)]
    found = [*_incident_lanes(run, items), *(_state_lane(run, node) for node in down[:_MOST_LANES])]
    faults = defaultdict(set)
    for fault in run.scenario.faults if run.scenario else ():
        if fault.start < summary.length_s:
            faults[fault.kind].add(spell(run, "down", fault.start, fault.start + (fault.duration or summary.length_s)))
    found += [Lane(f"fault: {spoken(kind)}", sorted(spells)[:_SUN_SAMPLES], []) for kind, spells in faults.items()]
    news = {
        "troubles reported": [
            (t.received_s, f"{t.node}: {spoken(t.kind)}{', over' * t.over}") for t in summary.troubles
        ],
        "device news": [(n.time_s, f"{n.device}: {n.detail or 'works again'}") for n in summary.device_news],
        "changed by hand": [(command.time_s, command.what) for command in summary.commands],
    }
    for name, told in news.items():
        marks = _apart(Mark("news", place(run, time_s), f"{run.when(time_s)} {text}") for time_s, text in told)
        found += [Lane(name, [], marks)] * bool(marks)
    return found


def _incident_lanes(run: SavedRun, items: list[Item]) -> Iterator[Lane]:
    """A crowded kind has a lane for each outcome, or its misses would cover its catches."""
    common, by_lane = dict(Counter(item.kind for item in items).most_common(_MOST_LANES)), defaultdict(list)
    for item in items:
        outcome = f", {OUTCOMES[item.outcome].lower()}" * (common.get(item.kind, 0) > _CROWDED)
        by_lane[item.kind + outcome if item.kind in common else "other kinds"].append(item)
    for name, of in sorted(by_lane.items()):
        of.sort(key=lambda item: item.outcome in _ON_TOP)
        spells = {spell(run, "lasting", item.time_s, item.end_s) for item in of[:_SUN_SAMPLES]}
        marks = (Mark(i.outcome, place(run, i.time_s), f"{i.number}. {run.when(i.time_s)} {i.result}") for i in of)
        yield Lane(name, sorted(each for each in spells if each.width > 0.5), _apart(marks))


def _state_lane(run: SavedRun, node: NodeResult) -> Lane:
    looks = {"asleep": "asleep", "waking": "asleep", "no_power": "down", "overheated": "down"}
    stretches = _stretches((looks.get(reading.state, ""), reading.time_s) for reading in node.series)
    return Lane(f"node {node.name}", [spell(run, str(look), *times_s) for look, *times_s in stretches if look], [])


def _stretches(readings: Iterable[tuple[object, float]]) -> Iterator[tuple[object, float, float]]:
    """Each reading is a value and the time until which it held."""
    start_s = 0.0
    for value, alike in groupby(readings, lambda reading: reading[0]):
        *_, (_, end_s) = alike
        yield value, start_s, end_s
        start_s = end_s


def _apart(marks: Iterable[Mark]) -> list[Mark]:
    """One of those that would print over each other."""
    return list({(mark.look, round(mark.place * 2)): mark for mark in marks}.values())
