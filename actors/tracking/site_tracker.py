"""The default tracker: Eq. 1-3 in real seconds, with the camera's own motion removed."""

from collections.abc import Mapping, Sequence

from actors.arrays import Descriptors
from actors.geometry import Box, View
from actors.tracking.absent import Absentees
from actors.tracking.assignment import close_calls
from actors.tracking.boxes import CONFIDENT_SCORE, FrameBoxes, is_outside
from actors.tracking.camera_motion import ViewChange, carry_by_map, is_still
from actors.tracking.gallery import DistanceScale, least_cosine_distances
from actors.tracking.kalman import means, start_filter, step_over
from actors.tracking.motion_model import PERSISTENCE_S, Perspective, box_noise
from actors.tracking.pairing import Pairing
from actors.tracking.tracker import Match, Observation
from actors.tracking.trail import Trail

# All assumed.
DOUBT_MARGIN = 5.0
"""A match is in doubt unless motion alone favours it by this many nats, about 150 to 1."""
MOST_DESCRIPTORS = 6
"""For one frame. On a Pi they cost as much as two passes of the detector."""
CLEAR_COVER = 0.3
"""A crop that another box covers more than this shows two people, and stays out of the gallery."""
DUPLICATE_COVER = 0.7
"""A box that a better one covers more than this is a part of the same person."""
SHORTEST_STEP_S = 1e-3


class SiteTracker:
    """Follows people through occlusions, pans, zooms and sweeps, and asks for appearance only when in doubt.

    Someone the camera has turned away from is remembered for `memory_s`. `mount_height_m` places them better.
    Something that has never moved counts as a person only if its boxes score `sure_score` on average.
    """

    def __init__(self, *, mount_height_m: float | None = None, memory_s: float = 90.0, sure_score: float = 0.6) -> None:
        self._sure_score = sure_score
        self._trails: list[Trail] = []
        self._scale = DistanceScale()
        self._absent = Absentees(mount_height_m, memory_s, self._scale)
        self._identities = 0
        self._latest: tuple[Observation, Pairing] | None = None

    def doubts(self, seen: Observation) -> Sequence[int]:
        """The closest calls first, then newcomers, then those whose gallery is due a fresh look."""
        pairing = self._pair(seen)
        boxes, trails = pairing.boxes, self._trails
        calls = close_calls(pairing.gains, pairing.chosen, set(boxes.confident), DOUBT_MARGIN)
        wanted = [box for _, track, box in sorted(calls) if trails[track].gallery]
        wanted += [box for box in _newcomers(pairing) if boxes.score(box) >= self._sure_score]
        chosen = dict.fromkeys(wanted)
        for track, box in pairing.chosen.items():
            if len(chosen) >= MOST_DESCRIPTORS:
                break
            if seen.time_s >= trails[track].refresh_s and self._is_worth_keeping(trails[track], boxes, box):
                chosen[box] = None
        return list(chosen)[:MOST_DESCRIPTORS]

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        """The people in this frame, with their boxes steadied by the filters."""
        pairing = self._pair(seen)
        boxes = pairing.boxes
        if descriptors:
            self._weigh_appearance(pairing, descriptors)
        found = [(self._trails[track], box, pairing.correct(track, box)) for track, box in pairing.chosen.items()]
        found += [self._start_trail(seen, boxes, box) for box in _newcomers(pairing)]
        if proven := [
            (trail, descriptors.get(box))
            for trail, box, _ in found
            if not trail.identity and trail.proves_a_person(seen.time_s, boxes.score(box), self._sure_score)
        ]:
            self._name(seen, proven)

        matches = []
        for trail, box, corners in found:
            trail.seen_s = seen.time_s
            if box in descriptors and self._is_worth_keeping(trail, boxes, box):
                trail.keep_look(seen.time_s, descriptors[box])
            if trail.identity:
                matches.append(Match(trail.identity, corners, boxes.score(box)))
        return matches

    def _pair(self, seen: Observation) -> Pairing:
        """Predict, and pair by motion alone: once a frame, for `doubts` and `update` both."""
        elapsed_s = 1.0
        if self._latest:
            last, pairing = self._latest
            if last is seen:
                return pairing
            elapsed_s = max(seen.time_s - last.time_s, SHORTEST_STEP_S)
            self._predict(last, elapsed_s)
            self._follow_camera(last.view, seen)
        pairing = Pairing(self._trails, FrameBoxes(seen.boxes, seen.view), seen.view, seen.time_s, elapsed_s)
        self._latest = seen, pairing
        return pairing

    def _predict(self, last: Observation, elapsed_s: float) -> None:
        """Drop the lost, and bring the others' filters to the present."""
        perspective, step, kept = Perspective(last.view), step_over(elapsed_s, PERSISTENCE_S), []
        for trail in self._trails:
            if not trail.is_lost(last.time_s):
                perspective.predict(trail.filter, step)
                kept.append(trail)
            elif trail.identity:
                self._absent.remember(trail, last.time_s, last.view, hidden=not is_outside(trail.filter, last.view))
        self._trails = kept

    def _follow_camera(self, old: View, seen: Observation) -> None:
        if seen.view is not old and seen.view != old:
            self._absent.turned_s = seen.time_s
            change, before, self._trails = ViewChange(old, seen.view), self._trails, []
            for trail in before:
                if carried := change.carried(trail.filter):
                    trail.filter = carried
                    self._trails.append(trail)
                elif trail.identity:
                    self._absent.remember(trail, seen.time_s, old, hidden=False)
            self._trails += self._absent.back_in_view(seen.time_s, seen.view)
        elif seen.picture_motion is not None and not is_still(seen.picture_motion):
            carry_by_map([trail.filter for trail in self._trails], seen.picture_motion)
            self._absent.forget_all()  # Without a pose, their places mean nothing once the camera has moved.

    def _weigh_appearance(self, pairing: Pairing, descriptors: Mapping[int, Descriptors]) -> None:
        """Add Eq. 3 to the pairs that have it, choose again, and learn from the result what distances mean."""
        distances = least_cosine_distances([trail.gallery for trail in self._trails], list(descriptors.values()))
        by_box = dict(zip(descriptors, distances.T.tolist(), strict=True))
        for track, box in pairing.gains:
            if box in by_box:
                pairing.gains[track, box] += self._scale.evidence(by_box[box][track])
        pairing.choose()
        for track, box in pairing.chosen.items():
            if box in by_box and pairing.boxes.score(box) >= self._sure_score:
                to_each = by_box[box]
                self._scale.learn([to_each[track]], [to_each[other] for other in pairing.chosen if other != track])

    def _start_trail(self, seen: Observation, boxes: FrameBoxes, box: int) -> tuple[Trail, int, Box]:
        _, y, _, height = centred = boxes.centred(box)
        x1, y1, x2, y2, score = boxes.rows[box]
        box_filter = start_filter(centred, box_noise(height, score), Perspective(seen.view).speed_variance(y, height))
        self._trails.append(Trail(box_filter, seen.time_s, seen.time_s))
        return self._trails[-1], box, (x1, y1, x2, y2)

    def _name(self, seen: Observation, proven: list[tuple[Trail, Descriptors | None]]) -> None:
        """Give each trail that has just proved to be a person an absentee's identity, or else a new one."""
        boxes, looks = [means(trail.filter) for trail, _ in proven], [look for _, look in proven]
        returned = self._absent.recall(seen.time_s, seen.view, boxes, looks)
        for index, (trail, _) in enumerate(proven):
            if index in returned:
                trail.identity, trail.gallery = returned[index].identity, returned[index].gallery
            else:
                self._identities += 1
                trail.identity = self._identities

    def _is_worth_keeping(self, trail: Trail, boxes: FrameBoxes, box: int) -> bool:
        """A gallery takes clear looks only, but any look is better than none."""
        if not trail.gallery:
            return boxes.score(box) >= (CONFIDENT_SCORE if trail.identity else self._sure_score)
        return boxes.score(box) >= self._sure_score and boxes.covered(box) < CLEAR_COVER


def _newcomers(pairing: Pairing) -> list[int]:
    boxes, taken = pairing.boxes, set(pairing.chosen.values())
    return [
        box for box in boxes.confident if box not in taken and boxes.covered(box, boxes.score(box)) < DUPLICATE_COVER
    ]
