"""Matches the gateway's alerts to what really happened, and explains each catch, miss and false alert."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise

from actors.actor import Message
from actors.geometry import bearing_deg, wrap_deg
from actors.link.news import Acknowledged, HeldBack, Sent, Withdrawn
from actors.messages import Alert, Delivered, Detections, Frame, Queued, Received, Tracks
from actors.objects.windows import Searched
from twin.scoring.agenda import Agenda
from twin.scoring.album import Album
from twin.scoring.causes import Miss, group_of
from twin.scoring.diagnosis import diagnose
from twin.scoring.downtime import Downtime
from twin.scoring.events import Delay, Event, ReceivedAlert
from twin.scoring.evidence import Evidence, Tally
from twin.scoring.journeys import Journey, Traffic
from twin.scoring.merging import merged
from twin.scoring.post import Post
from twin.scoring.sight import Stage
from twin.scoring.tracing import Tracer
from twin.scoring.truth import EARLY_S, LATE_S, Truth
from twin.world import World

_NEAR_M, _NEAR_SHARE = 3.0, 0.15  # how far from its people an alert may be: metres, plus a share of their range
_NEAR_DEG = 5.0  # or how far, in bearing, from the edge of its object


class Referee:
    """An observer: it is shown messages, and nothing flows back."""

    def __init__(self, agenda: Agenda, world: World, posts: Iterable[Post]) -> None:
        self.agenda, self._truths, self._world = agenda, agenda.truths, world
        self._posts = {post.node.name: post for post in posts}
        self.album = Album(self._truths)
        self._evidence = Evidence(agenda, self.album)
        self._traffic = {name: Traffic(post) for name, post in self._posts.items()}
        self._tracers = {name: Tracer(post, world, agenda) for name, post in self._posts.items()}
        self._taken: set[tuple[str, str, int]] = set()
        self._delivered: list[tuple[float, Delivered]] = []
        self._hash = hashlib.sha256()
        self._latest_s: dict[str, float] = {}
        self.frames: Counter[str] = Counter()

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case Detections():
                self._evidence.add_detections(node, message)
            case Tracks(frame, tracks):
                self._count(now_s, node, frame, [(track.identity, track.box) for track in tracks])
                if self._posts[node].node.search.people:
                    self.album.show(self._posts[node], frame, tracks)
                self._evidence.add_tracks(now_s, self._posts[node], message)
                self._tracers[node].note(message)
            case Searched(frame, verdicts):
                self._count(now_s, node, frame, verdicts)
                self.album.show(self._posts[node], frame, None, verdicts)
                self._evidence.add_search(now_s, self._posts[node], message)
            case Queued(serial, alert):
                index = self._assign(node, alert)
                track = self._tracers[node].trace(alert) if index is None else None
                self._traffic[node].journeys[serial] = Journey(alert, now_s, index, track)
                self.album.raised(node, serial, alert, index)
            case Delivered(sender, serial):
                self.album.delivered(sender, serial, len(self._delivered), self._traffic[sender].journeys[serial].event)
                self._delivered.append((now_s, message))
            case Alert() | Received():
                self._hash.update(repr((now_s, node, message)).encode())
            case Sent() | HeldBack() | Acknowledged() | Withdrawn():
                self._traffic[node].note(now_s, message)

    @property
    def digest(self) -> str:
        """Of every box, window, identity, alert and packet, with its time."""
        return self._hash.hexdigest()[:16]

    def alerts_raised(self, node: str) -> int:
        return len(self._traffic[node].journeys)

    def verdict(self, now_s: float, outages: Downtime | None = None) -> tuple[list[Event], list[ReceivedAlert]]:
        """Of the events that have begun. `outages` are the spells of the site's faults."""
        alerts, caught = [], dict[int, tuple[float, str, Journey]]()
        for received_s, delivery in self._delivered:
            journey = self._traffic[delivery.node].journeys[delivery.serial]
            if journey.event is not None and self._truths[journey.event].kind == delivery.alert.kind:
                caught.setdefault(journey.event, (received_s, delivery.node, journey))
            alerts.append(ReceivedAlert.of(delivery, received_s, journey.event, journey.track))
        raised: defaultdict[tuple[int | None, str], list[tuple[str, Journey]]] = defaultdict(list)
        for node, traffic in self._traffic.items():
            for journey in traffic.journeys.values():
                raised[journey.event, journey.alert.kind].append((node, journey))
        events, merged_at = [], cache(self._merged)
        for index, truth in enumerate(self.agenda.reach(now_s)):
            if truth.start_s < now_s and index in caught:
                events.append(self._caught(index, *caught[index]))
            elif truth.start_s < now_s:
                events.append(self._missed(index, raised[index, truth.kind], outages or Downtime(), now_s, merged_at))
        return events, alerts

    def _caught(self, index: int, received_s: float, node: str, journey: Journey) -> Event:
        """A stage that was over before the event began, or before the one before it, takes no time."""
        truth, tally = self._truths[index], self._evidence.tallies.get((index, node), Tally())
        sent_s = max((start_s for start_s, _ in journey.tries if start_s < received_s), default=received_s)
        seen_s = tally.reached_s(Stage.SMALL), tally.reached_s(Stage.TRACKED)
        ends_s = [*seen_s, journey.alert.time_s, journey.queued_s, sent_s, received_s]
        since_s = [max(min(ends_s[stage:]) - truth.start_s, 0.0) for stage in range(len(ends_s))]
        delay = Delay(*(end_s - start_s for start_s, end_s in pairwise([0.0, *since_s])))
        return Event(truth.kind, truth.start_s, truth.end_s, truth.at, truth.zone, node, True, since_s[-1], delay)

    def _missed(
        self,
        index: int,
        raisers: Sequence[tuple[str, Journey]],
        outages: Downtime,
        now_s: float,
        merged_at: Callable[[str], dict[int, Miss]],
    ) -> Event:
        """Of several nodes that raised an alert, the one with the best link is the one to mend."""
        truth = self._truths[index]
        if raisers:
            node, journey = max(raisers, key=lambda raiser: self._posts[raiser[0]].margin_db or 0)
            cause, sentence = self._traffic[node].fate(journey, outages, now_s)
        else:
            cause, node, sentence = diagnose(index, truth, self._posts.values(), self._evidence, self._world, now_s)
            if cause == "rule_not_met" and truth.zone:
                cause, node, sentence = merged_at(node).get(index) or (cause, node, sentence)
        facts = truth.kind, truth.start_s, truth.end_s, truth.at, truth.zone
        return Event(*facts, node, False, miss_cause=cause, miss_group=group_of(cause), evidence=sentence)

    def _merged(self, node: str) -> dict[int, Miss]:
        journeys = self._traffic[node].journeys.values()
        return merged(self._truths, self._posts[node], journeys, self._evidence.tallies, self._world)

    def _count(self, now_s: float, node: str, frame: Frame, found: object) -> None:
        """A frame that is searched for both people and objects counts once."""
        self.frames[node] += self._latest_s.get(node) != frame.taken_s
        self._latest_s[node] = frame.taken_s
        self._hash.update(repr((now_s, node, frame.number, found)).encode())

    def _assign(self, node: str, alert: Alert) -> int | None:
        """A second alert from one node for one event is false, like an alert for nothing."""
        near = self.agenda.at(alert.time_s, EARLY_S, LATE_S)
        misfits = {
            i: self._misfit(node, alert, self._truths[i]) for i in near if (node, alert.kind, i) not in self._taken
        }
        index = min(misfits, key=misfits.__getitem__, default=None)
        if index is None or misfits[index] > 1:
            return None
        self._taken.add((node, alert.kind, index))
        return index

    def _misfit(self, node: str, alert: Alert, truth: Truth) -> float:
        """At most 1 if the alert can be about this event. `unusual` names no kind, so it fits any of people."""
        if (alert.kind, alert.zone) != (truth.kind, truth.zone) and (
            alert.kind != "unusual" or truth.thing is not None
        ):
            return math.inf
        mount = self._posts[node].node.at
        if truth.thing is not None:
            prop = self._world.props.all[truth.thing]
            east, north, _ = (prop.place(min(alert.time_s, truth.end_s)) - mount).tolist()
            half_deg = math.degrees(math.atan2(prop.size_m / 2, math.hypot(east, north)))
            return abs(wrap_deg(alert.measurement - bearing_deg(east, north))) / (half_deg + _NEAR_DEG)
        present = self._world.positions(alert.time_s)
        places = [truth.at, *(present[figure][:2] for figure in truth.figures if figure in present)]
        return min(math.dist(at, alert.at) for at in places) / (_NEAR_M + _NEAR_SHARE * math.dist(alert.at, mount[:2]))
