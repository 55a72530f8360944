"""How far each event got in each node's frames. Only sums are kept, and only while an event is under way."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from actors.geometry import Box, View, overlap, shared_area
from actors.messages import Detections, Frame, Tracks
from actors.objects.windows import Searched, Verdict
from actors.vision.closer import confident
from twin.scenario.people import SMALLEST_CROWD
from twin.scoring.agenda import Agenda
from twin.scoring.album import Album
from twin.scoring.post import Post
from twin.scoring.sight import Sight, Stage, sight_of
from twin.scoring.truth import EARLY_S, Truth
from twin.world import ThingBox, TrueBox

SAME_BOX = 0.3  # intersection over union

_EXAMINED_SHARE = 0.5  # of an object's box, that a window must hold
_CROWDS = ("gathering", "dispersion")


@dataclass(slots=True)
class Tally:
    """Of one event at one node. `by_identity` counts the frames in which each held the event's one person.

    `best` has, for each stage, the frame that came nearest to passing it. `first_s` is when each was first reached.
    `identities` are all that held any of its people.
    """

    frames: Counter[Stage] = field(default_factory=Counter)
    best: dict[Stage, Sight] = field(default_factory=dict)
    first_s: dict[Stage, float] = field(default_factory=dict)
    by_identity: Counter[int] = field(default_factory=Counter)
    identities: set[int] = field(default_factory=set)
    tallest_px: float = 0.0

    def add(self, time_s: float, sight: Sight) -> None:
        self.frames[sight.stage] += 1
        self.first_s.setdefault(sight.stage, time_s)
        self.best[sight.stage] = max(self.best.get(sight.stage, sight), sight, key=_promise)
        self.tallest_px = max(self.tallest_px, sight.size_px * (sight.stage > Stage.OUT_OF_VIEW))

    @property
    def typical(self) -> Stage:
        """The median stage of the frames that had it in view."""
        seen = sorted(each for each in self.frames.items() if each[0] > Stage.OUT_OF_VIEW)
        sums = list(accumulate(count for _, count in seen))
        return seen[bisect_right(sums, sums[-1] // 2)][0] if seen else Stage.OUT_OF_VIEW

    def reached_s(self, stage: Stage) -> float:
        """When a frame first got this far, or infinity."""
        return min((time_s for reached, time_s in self.first_s.items() if reached >= stage), default=math.inf)


class Evidence:
    """`tallies` are by event and node."""

    def __init__(self, agenda: Agenda, album: Album) -> None:
        self._agenda, self._truths, self._album = agenda, agenda.truths, album
        self._detections: dict[str, Detections] = {}
        self.tallies: defaultdict[tuple[int, str], Tally] = defaultdict(Tally)
        self.work_s: dict[tuple[int, str], float] = {}
        """How long the node took over a frame: the last before the event's end, or else the first after it."""
        self._unpriced: defaultdict[str, int] = defaultdict(int)

    def add_detections(self, node: str, found: Detections) -> None:
        self._detections[node] = found

    def add_tracks(self, now_s: float, post: Post, seen: Tracks) -> None:
        frame, name = seen.frame, post.node.name
        under_way = [i for i in self._agenda.at(frame.taken_s, EARLY_S, EARLY_S) if self._truths[i].thing is None]
        self._price(now_s, post, frame, under_way)
        if not under_way:
            return
        view = post.true_view(frame)
        people = post.viewpoint.truth(view, frame.taken_s)
        for index in under_way:
            truth, tally, sights = self._truths[index], self.tallies[index, name], []
            for person in (person for person in people if person.figure in truth.figures):
                identity = next((t.identity for t in seen.tracks if t.box and _is_of(t.box, person)), None)
                sight = sight_of(person, view, 0.0 if identity is not None else post.smear_px(frame))
                if identity is not None:
                    sight = sight._replace(stage=Stage.TRACKED)
                    tally.by_identity[identity if len(truth.figures) == 1 else 0] += 1
                    tally.identities.add(identity)
                elif sight.stage == Stage.PLAIN and self._was_detected(name, frame, person):
                    sight = sight._replace(stage=Stage.DETECTED)
                sights.append(sight)
            self._add(index, name, frame, view, deciding(truth, sights))

    def add_search(self, now_s: float, post: Post, searched: Searched) -> None:
        frame, name = searched.frame, post.node.name
        under_way = [i for i in self._agenda.at(frame.taken_s) if name in self._truths[i].searchers]
        self._price(now_s, post, frame, under_way)
        view = post.true_view(frame)
        things: dict[int | None, ThingBox] = {each.thing: each for each in post.viewpoint.things(view, frame.taken_s)}
        for index in under_way:
            sight = Sight()
            if thing := things.get(self._truths[index].thing):
                sight = sight_of(thing, view, post.smear_px(frame))
                if any(is_hit_on(verdict, thing) for verdict in searched.verdicts):
                    sight = sight._replace(stage=Stage.TRACKED)
                elif sight.stage == Stage.PLAIN and any(is_on(each.window, thing.box) for each in searched.verdicts):
                    sight = sight._replace(stage=Stage.DETECTED)
            self._add(index, name, frame, view, sight)

    def _add(self, index: int, node: str, frame: Frame, view: View, sight: Sight) -> None:
        self.tallies[index, node].add(frame.taken_s, sight)
        self._album.offer(index, node, view, sight)

    def _price(self, now_s: float, post: Post, frame: Frame, under_way: Sequence[int]) -> None:
        """An event may begin and end within the work on one frame."""
        name, begun, truths = post.node.name, list(under_way), self._agenda.reach(now_s)
        while (index := self._unpriced[name]) < len(truths) and truths[index].start_s <= now_s:
            begun.append(index)
            self._unpriced[name] += 1
        for index in begun:
            self.work_s[index, name] = now_s - frame.taken_s - post.node.camera.delay

    def _was_detected(self, node: str, frame: Frame, person: TrueBox) -> bool:
        found = self._detections.get(node)
        return found is not None and found.frame == frame and any(_is_of(box, person) for box in confident(found.boxes))


def deciding(truth: Truth, sights: Sequence[Sight]) -> Sight:
    """The best seen of an event's people, or of a crowd the last that it takes to make one."""
    needed = min(SMALLEST_CROWD, len(truth.figures)) if truth.kind in _CROWDS else 1
    return sorted(sights)[-needed] if len(sights) >= needed else Sight()


def is_hit_on(verdict: Verdict, thing: ThingBox) -> bool:
    """Any part of the object will do, since the classifier knows a ball by one corner of it."""
    return verdict.hit and verdict.kind == thing.kind and thing.visible > 0 and overlap(verdict.window, thing.box) > 0


def is_on(window: Box, thing: Box) -> bool:
    """Whether a window holds half of an object, or is itself half filled by it."""
    return shared_area(window, thing) >= _EXAMINED_SHARE * min(shared_area(box, box) for box in (window, thing))


def _is_of(box: Box, person: TrueBox) -> bool:
    return overlap(box, person.box) > SAME_BOX


def _promise(sight: Sight) -> float:
    by_stage = {Stage.HIDDEN: sight.visible, Stage.DARK: sight.lit, Stage.BLURRED: -sight.smear_px}
    return by_stage.get(sight.stage, sight.size_px)
