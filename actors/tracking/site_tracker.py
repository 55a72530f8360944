"""The default tracker: Eq. 1-3 in real seconds, with the camera's own motion removed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from actors.arrays import Descriptors, Floats
from actors.geometry import View
from actors.tracking import motion_model as model
from actors.tracking.absent import Absentees
from actors.tracking.assignment import assign, close_calls
from actors.tracking.camera_motion import carry_by_map, carry_by_pose
from actors.tracking.gallery import DistanceScale, Gallery, least_cosine_distances
from actors.tracking.kalman import MEAN, RATE, VARIANCE, BoxFilters
from actors.tracking.tracker import Match, Observation

CONFIDENT = 0.45
SURE = 0.65
LOST_S = 5.0
TENTATIVE_S = 1.0
TENTATIVE_COST = 2.0
MARGIN = 4.0
REFRESH_S = 2.0
GALLERY_SIZE = 10
MOST_DESCRIPTORS = 6
MOVED = 0.5
CROWDED = 0.3
DUPLICATE = 0.7
REPORT = 0.0


@dataclass(slots=True)
class _Track:
    seen_s: float
    identity: int = 0
    gallery: Gallery = field(default_factory=lambda: Gallery(GALLERY_SIZE))
    refresh_s: float = -math.inf


@dataclass(slots=True)
class _Frame:
    """The work that `doubts` and `update` share."""

    seen: Observation
    rows: list[list[float]]
    boxes: Floats
    noise: Floats
    innovation: Floats
    gain: Floats
    chosen: dict[int, int]


class SiteTracker:
    """Follows people through occlusions, pans, zooms and sweeps, and asks for appearance only when in doubt."""

    def __init__(self, *, mount_height_m: float | None = None, memory_s: float = 60.0) -> None:
        self._filters = BoxFilters(model.PERSISTENCE_S)
        self._tracks: list[_Track] = []
        self._absent = Absentees(mount_height_m, memory_s)
        self._scale = DistanceScale()
        self._identities = 0
        self._frame: _Frame | None = None

    def doubts(self, seen: Observation) -> Sequence[int]:
        frame = self._prepare(seen)
        rows, tracks = frame.rows, self._tracks
        wanted = [
            column
            for _, row, column in sorted(close_calls(frame.gain, frame.chosen, MARGIN))
            if rows[column][4] >= CONFIDENT and tracks[row].gallery
        ]
        taken = set(frame.chosen.values())
        wanted += [c for c, box in enumerate(rows) if box[4] >= SURE and c not in taken]
        wanted += [
            column
            for row, column in frame.chosen.items()
            if tracks[row].identity and seen.time_s >= tracks[row].refresh_s and _is_clear(rows, column)
        ]
        return list(dict.fromkeys(wanted))[:MOST_DESCRIPTORS]

    def update(self, seen: Observation, descriptors: Mapping[int, Descriptors]) -> Sequence[Match]:
        frame = self._prepare(seen)
        rows, tracks, chosen, now_s = frame.rows, self._tracks, frame.chosen, seen.time_s
        if descriptors:
            columns = list(descriptors)
            distances = least_cosine_distances(
                [t.gallery for t in tracks], np.array(list(descriptors.values())).reshape(len(columns), -1)
            )
            frame.gain[:, columns] += self._scale.evidence(distances)
            chosen = assign(frame.gain)
            for row, column in chosen.items():
                if column in descriptors and rows[column][4] >= SURE:
                    to_each = distances[:, columns.index(column)].tolist()
                    for other, distance in enumerate(to_each):
                        if not math.isnan(distance) and other in chosen:
                            (self._scale.same if other == row else self._scale.different).add(distance)
        boxes = frame.boxes.copy()
        if chosen:
            which, columns_ = np.array(list(chosen)), np.array(list(chosen.values()))
            boxes[columns_] -= self._filters.correct(which, frame.innovation[which, columns_], frame.noise[columns_])
        taken = set(chosen.values())
        fresh = [
            c
            for c, box in enumerate(rows)
            if box[4] >= CONFIDENT and c not in taken and _covered(rows, c, box[4]) < DUPLICATE
        ]
        if fresh:
            self._filters.add(boxes[fresh], frame.noise[fresh], (boxes[fresh, 3:] * model.START_SPEED) ** 2)
            for column in fresh:
                chosen[len(tracks)] = column
                tracks.append(_Track(now_s))
        unnamed = [(tracks[r], c) for r, c in chosen.items() if not tracks[r].identity and rows[c][4] >= SURE]
        if unnamed:
            self._name(unnamed, frame, descriptors)
        corners = (boxes @ model.TO_CORNERS).tolist()
        matches = []
        for row, column in chosen.items():
            track = tracks[row]
            track.seen_s = now_s
            if column in descriptors and (not track.gallery or _is_clear(rows, column)):
                track.gallery.add(descriptors[column])
                track.refresh_s = now_s + REFRESH_S * min(len(track.gallery) / 4, 1)
            if track.identity and rows[column][4] >= REPORT:
                matches.append(Match(track.identity, tuple(corners[column]), rows[column][4]))
        return matches

    def _name(self, unnamed: list[tuple[_Track, int]], frame: _Frame, descriptors: Mapping[int, Descriptors]) -> None:
        self._absent.forget_old(frame.seen.time_s)
        if people := list(self._absent.people):
            gain = self._absent.log_odds(frame.seen.time_s, frame.seen.view, frame.boxes[[c for _, c in unnamed]])
            for index, (_, column) in enumerate(unnamed):
                if column in descriptors:
                    distances = least_cosine_distances([p.gallery for p in people], descriptors[column].reshape(1, -1))
                    gain[:, index] += self._scale.evidence(distances)[:, 0]
            found = assign(gain)
            for row in sorted(found, reverse=True):
                track = unnamed[found[row]][0]
                track.identity, track.gallery = people[row].identity, people[row].gallery
                del self._absent.people[row]
        for track, _ in unnamed:
            if not track.identity:
                self._identities += 1
                track.identity = self._identities

    def _prepare(self, seen: Observation) -> _Frame:
        last = self._frame
        if last is not None and last.seen is seen:
            return last
        now_s = seen.time_s
        elapsed_s = max(now_s - last.seen.time_s, 1e-3) if last else 1.0
        if last and self._tracks:
            self._advance(last.seen, seen, elapsed_s)
        found = seen.boxes.astype(float).reshape(-1, 5)
        boxes, scores = found[:, :4] @ model.TO_CENTRED, found[:, 4]
        np.maximum(boxes[:, 2:], 1.0, out=boxes[:, 2:])
        noise = model.box_noise(boxes, scores)
        state = self._filters.state
        limits = (seen.view.width, seen.view.height) * 2
        expected = (state[MEAN] @ model.TO_CORNERS).clip(0, limits) @ model.TO_CENTRED
        innovation = found[:, :4].clip(0, limits) @ model.TO_CENTRED - expected[:, None]
        gain = model.log_density(innovation, state[VARIANCE][:, None] + noise)
        gain -= model.log_density_of_strangers(boxes, scores, elapsed_s)
        gain += np.array(
            [
                model.log_odds_of_showing(max(now_s - t.seen_s, 1e-3), elapsed_s)
                - (0 if t.identity else TENTATIVE_COST)
                for t in self._tracks
            ]
        )[:, None]
        self._frame = _Frame(seen, found.tolist(), boxes, noise, innovation, gain, assign(gain))
        return self._frame

    def _advance(self, last: Observation, seen: Observation, elapsed_s: float) -> None:
        filters = self._filters
        self._keep(
            [r for r, t in enumerate(self._tracks) if last.time_s - t.seen_s < (LOST_S if t.identity else TENTATIVE_S)]
        )
        filters.predict(elapsed_s, (filters.state[MEAN, :, 3:] * model.SPEED) ** 2 * (2 / model.PERSISTENCE_S))
        if seen.view != last.view:
            self._turn(last.view, seen.view, seen.time_s)
        elif seen.picture_motion is not None:
            carry_by_map(filters.state, seen.picture_motion)

    def _turn(self, old: View, new: View, now_s: float) -> None:
        before = self._filters.state
        self._filters.state = carry_by_pose(before, old, new)
        staying = []
        for row, (x, y, width, height) in enumerate(self._filters.state[MEAN].tolist()):
            track = self._tracks[row]
            if abs(2 * x - new.width) < new.width + width and abs(2 * y - new.height) < new.height + height:
                staying.append(row)
            elif track.identity:
                self._absent.remember(
                    track.identity, track.gallery, track.seen_s, now_s, old, before[MEAN, row], before[RATE, row]
                )
        self._keep(staying)

    def _keep(self, rows: list[int]) -> None:
        if len(rows) < len(self._tracks):
            self._filters.keep(rows)
            self._tracks = [self._tracks[row] for row in rows]


def _is_clear(rows: list[list[float]], column: int) -> bool:
    return rows[column][4] >= SURE and _covered(rows, column, CONFIDENT) < CROWDED


def _covered(rows: list[list[float]], column: int, least_score: float) -> float:
    """The largest share of one box that another covers."""
    x1, y1, x2, y2, _ = own = rows[column]
    most = 0.0
    for other in rows:
        if other[0] < x2 and other[2] > x1 and other[4] >= least_score and other is not own:
            most = max(most, (min(x2, other[2]) - max(x1, other[0])) * (min(y2, other[3]) - max(y1, other[1])))
    return most / max((x2 - x1) * (y2 - y1), 1.0)
