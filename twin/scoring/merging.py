"""Finds the zone events that a node took for part of an earlier alert.

A node sends one alert for all who follow each other into a zone, however long that goes on. The referee counts each
who comes later than the first party, since the gateway never hears of them. The node does not say whom it passed over,
so that is worked out from who was where.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from actors.arrays import Floats
from actors.messages import Alert
from twin.scoring.causes import Miss
from twin.scoring.evidence import Tally
from twin.scoring.journeys import Journey
from twin.scoring.post import Post
from twin.scoring.truth import EARLY_S, PARTY_M, PARTY_S, RETURN_S, Truth
from twin.wording import span
from twin.world import World
from twin.world.timeline import Timeline

_REACH_M = PARTY_M + 1.0  # Assumed: a node places people to within a metre.
_STEP_S = 0.5


def merged(
    truths: Sequence[Truth],
    post: Post,
    journeys: Iterable[Journey],
    tallies: Mapping[tuple[int, str], Tally],
    world: World,
) -> dict[int, Miss]:
    """By event, of those that the node tracked and raised no alert for, soon after one that it did."""
    name, journeys = post.node.name, [journey for journey in journeys if journey.alert.zone]
    gap_s = PARTY_S + EARLY_S if post.node.patrol.kind == "fixed" else RETURN_S  # Time spent looking away is free.
    tracked = {i: tallies[i, name].identities for i in range(len(truths)) if (i, name) in tallies}
    alerts = {journey.event: journey.alert for journey in journeys if journey.event is not None}
    strays = [journey.alert for journey in journeys if journey.event is None]
    timeline, misses = Timeline(truths), dict[int, Miss]()
    for index, truth in enumerate(truths):
        if not truth.zone or not tracked.get(index) or index in alerts:
            continue
        lately = [i for i in timeline.at(truth.start_s, PARTY_S, RETURN_S) if i in alerts and _alike(alerts[i], truth)]
        hosts = [alert for alert in strays if _alike(alert, truth) and _is_beside(alert, truth, gap_s)]
        for other in lately:
            if tracked[index] & tracked.get(other, set()) or _follows(truth, truths[other], gap_s, world):
                hosts.append(alerts[other])
        if hosts:
            alerts[index] = max(hosts, key=lambda alert: alert.time_s)
            said = f"Tracked, but taken for part of an earlier alert: {_went_out(alerts[index], truth)}."
            misses[index] = Miss("merged", name, said)
        elif lately:
            said = "Tracked, but no alert came. They may have been taken for part of an earlier one"
            misses[index] = Miss("rule_not_met", name, f"{said}: {_went_out(alerts[lately[-1]], truth)}.")
    return misses


def _went_out(alert: Alert, truth: Truth) -> str:
    ahead_s = truth.start_s - alert.time_s
    return f"one went out for someone else {span(abs(ahead_s))} {'before' if ahead_s > 0 else 'after'} this began"


def _alike(alert: Alert, truth: Truth) -> bool:
    return (alert.kind, alert.zone) == (truth.kind, truth.zone)


def _is_beside(alert: Alert, truth: Truth, gap_s: float) -> bool:
    return -gap_s <= alert.time_s - truth.start_s <= PARTY_S and math.dist(alert.at, truth.at) <= _REACH_M


def _follows(truth: Truth, other: Truth, gap_s: float, world: World) -> bool:
    """Whether its people, as it begins, are near where those of the other are, or lately were."""
    if truth.start_s > other.end_s + gap_s:
        return False
    times_s = np.arange(truth.start_s, truth.start_s + EARLY_S + _STEP_S, _STEP_S)
    apart_m = np.linalg.norm(_places(truth, times_s, world)[:, None] - _places(other, times_s, world), axis=-1)
    return bool((apart_m <= _REACH_M).any())


def _places(truth: Truth, times_s: Floats, world: World) -> Floats:
    """By figure and time."""
    return np.array([world.track(figure).places(times_s.clip(truth.start_s, truth.end_s)) for figure in truth.figures])
