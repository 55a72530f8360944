"""Keeps the very frames that show a run's catches, misses and false alerts, and no more however long it runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from actors.arrays import Image
from actors.geometry import Box, View
from actors.messages import Alert, Frame, Track
from actors.objects.windows import Verdict
from twin.output.exhibits import Look, Still, Tracked
from twin.output.jpeg import to_jpeg
from twin.scoring.post import Post
from twin.scoring.sight import Sight
from twin.scoring.truth import LATE_S, Truth

MOST_ALIKE, MOST_OF_AN_OUTCOME = 6, 24
_MOST_PENDING = 64  # events under way at once, each of which may hold a whole picture
_STEP_DEG, _MOST_LOOKS = 4, 400


class _Seen(NamedTuple):
    post: Post
    frame: Frame
    image: Image | None
    tracks: Sequence[Track]
    windows: tuple[Verdict, ...]


class _Pick(NamedTuple):
    """The frame that raised the alert outranks all others, and a better sight of the event a worse one."""

    rank: tuple[float, ...]
    seen: _Seen
    view: View
    alert: Alert | None = None
    smear_px: tuple[float, float] = (0.0, 0.0)

    def with_smear(self) -> Self:
        """The head remembers only its last few seconds."""
        shot_at = self.seen.post.shot_at
        return self._replace(smear_px=shot_at(self.seen.frame.taken_s).smear_px) if shot_at else self


class _Quota:
    """The first few of each sort, so that a common one leaves room for a rare one."""

    def __init__(self, taken: Iterable[tuple[object, ...]] = ()) -> None:
        self.taken = list(taken)

    def admits(self, outcome: str, *sort: object) -> bool:
        same = [each for each in self.taken if each[0] == outcome]
        if admitted := len(same) < MOST_OF_AN_OUTCOME and same.count((outcome, *sort)) < MOST_ALIKE:
            self.taken.append((outcome, *sort))
        return admitted


class Album:
    """The referee shows it each frame, and then says what the frame held."""

    def __init__(self, truths: Sequence[Truth]) -> None:
        self._truths, self._quota = truths, _Quota()
        self._latest: dict[str, _Seen] = {}
        self._looks: defaultdict[str, dict[tuple[int, ...], Look]] = defaultdict(dict)
        self._pending: dict[int, _Pick] = {}
        self._closed: set[int] = set()
        self._false: dict[tuple[str, int], Still] = {}
        self._kept: list[Still] = []

    def show(self, post: Post, frame: Frame, tracks: Sequence[Track] | None, windows: tuple[Verdict, ...] = ()) -> None:
        """Only a frame that a job has read: asking for any other would render it, and so change the run."""
        name, before = post.node.name, self._latest.get(post.node.name)
        again = before if before and before.frame.taken_s == frame.taken_s else None
        tracks = (again.tracks if again else ()) if tracks is None else tracks
        self._latest[name] = _Seen(post, frame, post.pixels() if post.pixels else None, tracks, windows)
        if not again:
            pose, looks = frame.view.pose, self._looks[name]
            key = (
                round(pose.pan_deg % 360 / _STEP_DEG),
                round(pose.tilt_deg / _STEP_DEG),
                round(math.log(pose.zoom) * 4),
            )
            first, frames = looks.get(key, (pose, 0))
            looks[key] = Look(first, frames + 1)
        for index in [index for index in self._pending if self._truths[index].end_s + LATE_S < frame.taken_s]:
            self._close(index, "missed")

    def offer(self, index: int, node: str, view: View, sight: Sight) -> None:
        """Of frames that all miss an event, the best is the nearest node's, halfway through."""
        truth, seen = self._truths[index], self._latest.get(node)
        if seen and (truth.thing is not None or seen.post.node.search.people):
            shown = (round(4 * sight.visible), round(math.log2(sight.size_px + 1))) if sight.stage else (0, 0)
            off_s = abs(seen.frame.taken_s - (truth.start_s + truth.end_s) / 2)
            during = truth.start_s <= seen.frame.taken_s <= truth.end_s
            rank = during, sight.stage, *shown, -math.dist(seen.post.node.at[:2], truth.at), -off_s
            self._consider(index, _Pick(rank, seen, view))

    def raised(self, node: str, serial: int, alert: Alert, index: int | None) -> None:
        if seen := self._latest.get(node):
            pick = _Pick((math.inf, -alert.time_s), seen, seen.post.true_view(seen.frame), alert)
            if index is None and self._quota.admits("false", alert.kind, alert.zone):
                self._false[node, serial] = _still(pick.with_smear(), [])
            elif index is not None and alert.kind == self._truths[index].kind:
                self._consider(index, pick)

    def delivered(self, node: str, serial: int, number: int, index: int | None) -> None:
        """`number` counts the gateway's alerts."""
        if still := self._false.pop((node, serial), None):
            self._kept.append(replace(still, alert=number))
        elif index in self._pending and self._pending[index].alert:
            self._close(index, "caught")

    def stills(self) -> list[Still]:
        """So far, earliest first."""
        quota = _Quota(self._quota.taken)
        rest = (self._admitted(index, pick, "missed", quota) for index, pick in self._pending.items())
        return sorted([*self._kept, *filter(None, rest)], key=lambda still: still.time_s)

    def looks(self) -> dict[str, list[Look]]:
        counts = {name: Counter(dict(looks.values())) for name, looks in self._looks.items()}
        return {name: [Look(*each) for each in poses.most_common(_MOST_LOOKS)] for name, poses in counts.items()}

    def _consider(self, index: int, pick: _Pick) -> None:
        held = self._pending.get(index)
        if pick.rank > held.rank if held else index not in self._closed and len(self._pending) < _MOST_PENDING:
            self._pending[index] = pick.with_smear()

    def _close(self, index: int, outcome: str) -> None:
        self._closed.add(index)
        if still := self._admitted(index, self._pending.pop(index), outcome, self._quota):
            self._kept.append(still)

    def _admitted(self, index: int, pick: _Pick, outcome: str, quota: _Quota) -> Still | None:
        truth, stage = self._truths[index], None if pick.alert else pick.rank[1]
        if not quota.admits(outcome, truth.kind, truth.zone, stage):
            return None
        viewpoint, when = pick.seen.post.viewpoint, (pick.view, pick.seen.frame.taken_s)
        boxes = [each.box for each in viewpoint.truth(*when) if each.figure in truth.figures]
        boxes += [each.box for each in viewpoint.things(*when) if each.thing == truth.thing]
        return replace(_still(pick, boxes), event=index)


def _still(pick: _Pick, truth: list[Box]) -> Still:
    post, frame, image, tracks, windows = pick.seen
    named = pick.alert.identities if pick.alert else ()
    marks = [Tracked(track.identity, track.box, track.identity in named) for track in tracks if track.box]
    jpeg = None if image is None else to_jpeg(image)
    return Still(post.node.name, frame.taken_s, pick.view, bool(pick.alert), marks, windows, truth, jpeg, pick.smear_px)
