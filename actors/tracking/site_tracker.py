"""The default tracker: Eq. 1-3 in real seconds, with the camera's own motion removed."""

from collections.abc import Mapping, Sequence

from actors.arrays import Descriptors, Floats
from actors.geometry import View
from actors.tracking import motion_model
from actors.tracking.absent import Absentees
from actors.tracking.assignment import close_calls
from actors.tracking.boxes import CONFIDENT_SCORE, TO_CORNERS, FrameBoxes
from actors.tracking.camera_motion import carry_by_map, carry_by_pose, is_still
from actors.tracking.gallery import DistanceScale, least_cosine_distances
from actors.tracking.kalman import MEAN, RATE, BoxFilters
from actors.tracking.pairing import Pairing
from actors.tracking.tracker import Match, Observation
from actors.tracking.trail import FIXTURE_SCORE_SWING, Trail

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
        self._filters = BoxFilters(motion_model.PERSISTENCE_S)
        self._trails: list[Trail] = []
        self._scale = DistanceScale()
        self._absent = Absentees(mount_height_m, memory_s, self._scale)
        self._identities = 0
        self._latest: tuple[Observation, Pairing] | None = None

    def doubts(self, seen: Observation) -> Sequence[int]:
        """The closest calls first, then newcomers, then those whose gallery is due a fresh look."""
        pairing = self._pair(seen)
        boxes, trails = pairing.boxes, self._trails
        calls = close_calls(pairing.gain, pairing.chosen, boxes.confident, DOUBT_MARGIN)
        wanted = [box for _, row, box in sorted(calls) if trails[row].gallery]
        wanted += [box for box in self._newcomers(pairing) if boxes.scores[box] >= self._sure_score]
        wanted += [
            box
            for row, box in pairing.chosen.items()
            if seen.time_s >= trails[row].refresh_s and self._is_worth_keeping(trails[row], boxes, box)
        ]
        return list(dict.fromkeys(wanted))[:MOST_DESCRIPTORS]

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        """The people in this frame, with their boxes steadied by the filters."""
        pairing = self._pair(seen)
        if descriptors:
            self._weigh_appearance(pairing, descriptors)
        steadied = pairing.correct()
        self._start_trails(seen, pairing)
        self._name_trails(seen, pairing, descriptors)

        matches, corners = [], steadied.dot(TO_CORNERS).tolist()
        for row, box in pairing.chosen.items():
            trail = self._trails[row]
            trail.seen_s = seen.time_s
            if box in descriptors and self._is_worth_keeping(trail, pairing.boxes, box):
                trail.keep_look(seen.time_s, descriptors[box])
            if trail.identity:
                matches.append(Match(trail.identity, tuple(corners[box]), pairing.boxes.scores[box]))
        return matches

    def _pair(self, seen: Observation) -> Pairing:
        """Predict, and pair by motion alone: once a frame, for `doubts` and `update` both."""
        elapsed_s = 1.0
        if self._latest:
            last, pairing = self._latest
            if last is seen:
                return pairing
            elapsed_s = max(seen.time_s - last.time_s, SHORTEST_STEP_S)
            self._advance(last, seen, elapsed_s)
        unseen_s = [seen.time_s - trail.seen_s for trail in self._trails]
        fixtures = {row: t.mean_score + FIXTURE_SCORE_SWING for row, t in enumerate(self._trails) if t.is_fixture()}
        pairing = Pairing(self._filters, unseen_s, fixtures, FrameBoxes(seen.boxes, seen.view), seen.view, elapsed_s)
        self._latest = seen, pairing
        return pairing

    def _advance(self, last: Observation, seen: Observation, elapsed_s: float) -> None:
        """Bring the filters to this frame's time and view."""
        filters = self._filters
        if lost := [row for row, trail in enumerate(self._trails) if trail.is_lost(last.time_s)]:
            self._retire(lost, last.time_s, last.view, filters.state, _outside(filters.state, last.view))
        if self._trails:
            filters.predict(elapsed_s, motion_model.diffusion(filters.state, last.view))
        if seen.view is not last.view and seen.view != last.view:
            self._absent.turned_s = seen.time_s
            if self._trails:
                before, filters.state = filters.state, carry_by_pose(filters.state, last.view, seen.view)
                if outside := _outside(filters.state, seen.view):
                    self._retire(outside, seen.time_s, last.view, before, outside)
        elif seen.picture_motion is not None and not is_still(seen.picture_motion):
            carry_by_map(filters.state, seen.picture_motion)
            self._absent.forget_all()  # Without a pose, their places mean nothing once the camera has moved.

    def _retire(self, rows: list[int], now_s: float, view: View, state: Floats, outside: list[int]) -> None:
        """Drop these filters, and remember the people among them as `view` and `state` place them."""
        for row in rows:
            if (trail := self._trails[row]).identity:
                self._absent.remember(trail, now_s, view, state[MEAN, row], state[RATE, row], hidden=row not in outside)
        kept = sorted(set(range(len(self._trails))).difference(rows))
        self._filters.keep(kept)
        self._trails = [self._trails[row] for row in kept]

    def _weigh_appearance(self, pairing: Pairing, descriptors: Mapping[int, Descriptors]) -> None:
        columns = list(descriptors)
        distances = least_cosine_distances([trail.gallery for trail in self._trails], list(descriptors.values()))
        pairing.add_evidence(columns, self._scale.evidence(distances))
        by_box = dict(zip(columns, distances.T.tolist(), strict=True))
        for row, box in pairing.chosen.items():
            if box in by_box and pairing.boxes.scores[box] >= self._sure_score:
                to_each = by_box[box]
                self._scale.learn([to_each[row]], [to_each[other] for other in pairing.chosen if other != row])

    def _newcomers(self, pairing: Pairing) -> list[int]:
        boxes, taken = pairing.boxes, set(pairing.chosen.values())
        return [
            box
            for box in boxes.confident
            if box not in taken and boxes.covered(box, boxes.scores[box]) < DUPLICATE_COVER
        ]

    def _start_trails(self, seen: Observation, pairing: Pairing) -> None:
        if fresh := self._newcomers(pairing):
            boxes = pairing.boxes.centred.take(fresh, 0)
            self._filters.add(boxes, pairing.noise.take(fresh, 0), motion_model.speed_variance(boxes, seen.view))
            for box in fresh:
                pairing.chosen[len(self._trails)] = box
                self._trails.append(Trail(seen.time_s, seen.time_s))

    def _name_trails(self, seen: Observation, pairing: Pairing, descriptors: Mapping[int, Descriptors]) -> None:
        """Give each trail that now proves to be a person an absentee's identity, or else a new one."""
        state, proven = self._filters.state, []
        for row, box in pairing.chosen.items():
            if not (trail := self._trails[row]).identity:
                velocity = complex(state.item(RATE, row, 0), state.item(RATE, row, 1))
                step_heights = velocity * (seen.time_s - trail.seen_s) / max(state.item(MEAN, row, 3), 1.0)
                if trail.proves_a_person(pairing.boxes.scores[box], step_heights, self._sure_score):
                    proven.append(row)
        if not proven:
            return
        looks = [descriptors.get(pairing.chosen[row]) for row in proven]
        returned = self._absent.recall(seen.time_s, seen.view, state[MEAN].take(proven, 0), looks)
        for index, row in enumerate(proven):
            if index in returned:
                self._trails[row] = returned[index]
            else:
                self._identities += 1
                self._trails[row].identity = self._identities

    def _is_worth_keeping(self, trail: Trail, boxes: FrameBoxes, box: int) -> bool:
        """A gallery takes clear looks only, but any look is better than none."""
        score = boxes.scores[box]
        if not trail.gallery:
            return score >= (CONFIDENT_SCORE if trail.identity else self._sure_score)
        return score >= self._sure_score and boxes.covered(box) < CLEAR_COVER


def _outside(state: Floats, view: View) -> list[int]:
    """The filters whose boxes are wholly outside the picture."""
    return [
        row
        for row, (x, y, width, height) in enumerate(state[MEAN].tolist())
        if abs(2 * x - view.width) > view.width + width or abs(2 * y - view.height) > view.height + height
    ]
