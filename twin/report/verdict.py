"""What a run comes to, in plain words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Literal, NamedTuple

from twin.report.items import Item, causes_of
from twin.report.run import Summary
from twin.scoring.result import NodeResult
from twin.wording import counted, span, spoken

_THIN_MARGIN_DB = 5.0  # assumed: within the usual fading of a fixed link
_MOST_NAMES = 3
_REALLY = {
    "passer_by": "a passer-by",
    "event": "someone in a real incident, reported twice or as the wrong kind",
    "dog": "a dog",
    "car": "a car",
    "object": "an object",
    "nothing": "nothing but scenery",
}


class Tile(NamedTuple):
    """`ends` is the interval, if it has one."""

    value: str
    label: str
    ends: str = ""


class Verdict(NamedTuple):
    tone: Literal["good", "mixed", "bad", "plain"]
    headline: str
    sentences: list[str]
    tiles: list[Tile]


def verdict_on(summary: Summary, items: list[Item]) -> Verdict:
    counts, concerns, length = Counter(item.outcome for item in items), list(_concerns(summary)), span(summary.length_s)
    if summary.events is None:
        headline = f"The node raised {counted(len(items), 'alert')} in {length}."
        said = ["A real camera has no script to check against, so this cannot say which were right or what was missed."]
        said += [f"The gateway has yet to acknowledge {counts['waiting']} of them."] * bool(counts["waiting"])
        tiles = [Tile(str(counts["alert"]), "reached the gateway"), Tile(f"{summary.fps:.1f}", "frames a second")]
        return Verdict("mixed" if concerns or counts["waiting"] else "plain", headline, said + concerns, tiles)
    caught, total, false = counts["caught"], len(summary.events), counts["false"]
    delays_s = [event.latency_s for event in summary.events if event.latency_s is not None]
    tiles = [Tile(f"{caught:,} of {total:,}", "incidents caught")] * bool(total)
    tiles += [Tile(f"{false:,}", f"false alert{'s' * (false != 1)} in {length}")]
    tiles += [Tile(span(median(delays_s)), "median time to alert")] if delays_s else []
    if summary.nodes:
        tiles.append(Tile(f"{sum(node.energy.wh_per_day for node in summary.nodes):,.0f} Wh", "needed a day"))
    said = [*_outcomes(summary, items, delays_s), *concerns]
    headline = f"{_score(caught, total)}, with {counted(false, 'false alert')}."
    if 2 * caught < total:
        return Verdict("bad", headline, said, tiles)
    flawed = caught < total or false or concerns
    return Verdict("mixed" if flawed else "good" if total else "plain", headline, said, tiles)


def _score(caught: int, total: int) -> str:
    if total < 2:
        return (
            f"The one incident was {'caught' if caught else 'missed'}"
            if total
            else "The run had nothing to catch, and ended"
        )
    if caught in (0, total):
        return f"{'Both' if total == 2 else f'All {total:,}'} incidents were {'caught' if caught else 'missed'}"
    return f"{caught:,} of {total:,} incidents {'was' if caught == 1 else 'were'} caught"


def _outcomes(summary: Summary, items: list[Item], delays_s: Sequence[float]) -> Iterator[str]:
    if not summary.events:
        yield "No incident took place, so this run does not show that one would be caught."
    if delays_s:
        quickest, slowest = span(min(delays_s)), span(max(delays_s))
        within = slowest if quickest == slowest else f"{quickest} to {slowest}"
        yield f"{'The' if len(delays_s) == 1 else 'Each'} alert reached the gateway {within} after its incident began."
    if causes := causes_of(items):
        (_, advice, commonest), misses = causes[0], sum(len(cause.misses) for cause in causes)
        which = f"The commonest reason for a miss ({len(commonest):,} of {misses:,})"
        if len(causes) == 1:
            which = f"The reason for {'the' if misses == 1 else 'every'} miss"
        elif len(causes[1].misses) == len(commonest):
            which = f"The reason for {len(commonest):,} of the {misses:,} misses"
        yield f"{which}: {_continued(advice.means)} What to change: {_continued(advice.cure)}"
    if culprits := Counter(alert.track.really for alert in summary.alerts if alert.track):
        [(really, count)] = culprits.most_common(1)
        which = f"{count:,} of the {culprits.total():,} false alerts"
        if len(culprits) == 1:
            which = f"{'The' if count == 1 else 'Every'} false alert"
        yield f"{which} came from {_REALLY[really]}."


def _continued(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def _concerns(summary: Summary) -> Iterator[str]:
    """What is wrong with the equipment, whether or not it cost an alert this time."""
    troubles: dict[str, Callable[[NodeResult], float]] = {
        "had no power for {time}": lambda node: node.seconds.get("no_power", 0),
        "shut down from heat for {time}": lambda node: node.seconds.get("overheated", 0),
        "slowed down from heat for {time}": lambda node: node.throttled_s,
        "stood beyond the gateway's range": lambda node: node.link_margin_db < 0,
        f"had under {_THIN_MARGIN_DB:g} dB of radio signal to spare": lambda n: 0 <= n.link_margin_db < _THIN_MARGIN_DB,
    }
    for words, measure in troubles.items():
        if nodes := sorted(filter(measure, summary.nodes), key=measure, reverse=True):
            several, names = len(nodes) > 1, listed([node.name for node in nodes])
            yield f"Node{'s' * several} {names} {words.format(time='up to ' * several + span(measure(nodes[0])))}."
    if not summary.frames:
        yield "Not one frame was analysed, so nothing could have been seen."
    if summary.throttled:
        yield "The board was slowed down by heat or a weak supply."
    for news in {news.device: news for news in summary.device_news}.values():
        if not news.working:
            yield f"The {news.device} was not working at the end: {news.detail}"
    if kinds := list(dict.fromkeys(spoken(trouble.kind) for trouble in summary.troubles)):
        yield f"The gateway reported trouble: {', '.join(kinds)}."


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + f" and {rest:,} more" * (rest > 0)
