"""What there is to watch, how much each part matters, and how long it has gone unseen.

The ground is a ring of sectors, which the camera sees as it turns at one tilt. The parts of zones that are too near
or too far for that get views of their own, called outposts.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.geometry import Pose, points_along, stations_m, wrap_deg
from actors.patrol.gimbal import LEAST_SIZE, Gimbal, is_at, onto_arc
from actors.tracking.mount import STATURE_M
from actors.zone import Zone

# All assumed.
_CLEAR_SHARE = 0.85  # of the picture's width: nearer its sides, people are cut off
_SECTORS_A_VIEW = 10
_RING_TILT_SHARE, _RING_ZOOM = 0.4, 1.3  # a frame this far off the ring's tilt, in half pictures, or zoom still counts
_GOOD_SIZE = 1.4 * LEAST_SIZE
_UNKNOWN_S = 10.0  # at the start, all counts as unseen for at least this long
_SAMPLES_ACROSS = 12
_MOST_OUTPOSTS = 8  # for one zone
_REST_S, _LEAST_REST_S, _LONGEST_REST_S = 0.7, 1.3, 15.0  # for each unit of weight beyond the least that a view has


class Coverage:
    """Arrays run over the sectors, clockwise from north, and then the outposts. A whole view of ground weighs as much
    as its importance, and so does a zone that is smaller than a view."""

    def __init__(
        self,
        gimbal: Gimbal,
        ring: Pose,
        arc_deg: tuple[float, float] | None,
        zones: Sequence[Zone],
        *,
        elsewhere: float,
        range_m: float,
    ) -> None:
        self._gimbal, self.ring, self.arc_deg = gimbal, ring, arc_deg
        self.half_deg = _CLEAR_SHARE * gimbal.half_angles_deg(ring.zoom)[0]
        self._tilt_slack_deg = _RING_TILT_SHARE * gimbal.half_angles_deg(ring.zoom)[1]
        self.sectors = math.ceil(_SECTORS_A_VIEW * 180 / self.half_deg)
        self._bearings_deg = np.arange(self.sectors) * 360 / self.sectors
        self.outposts: list[Pose] = []
        parts = {zone.name: self._survey(zone, range_m) for zone in zones}
        self._importance = {zone.name: zone.importance for zone in zones}
        size = self.sectors + len(self.outposts)
        self._by_zone = {name: np.pad(part, (0, size - len(part))) for name, part in parts.items()}
        self._open_ground = np.zeros(size)
        self._open_ground[: self.sectors] = elsewhere / _SECTORS_A_VIEW * self._in_reach(self._bearings_deg)
        self._weights, self._elsewhere = self._open_ground, elsewhere
        self._armed: Collection[str] | None = None
        self.rests_s: dict[Pose, float] = {}
        """The views that matter so much that the search stays on them, and for how long."""
        self._seen_s, self._held_s = np.full(size, -_UNKNOWN_S), np.zeros(size)

    def arm(self, names: Collection[str]) -> None:
        if names == self._armed:
            return
        self._armed = names
        self._weights = sum((self._by_zone[name] for name in names), self._open_ground)
        least = self._elsewhere or min(filter(None, (self._importance[name] for name in names)), default=1)
        views = [*self._peaks(), *zip(self.outposts, self._weights[self.sectors :] + self._elsewhere, strict=True)]
        rests_s = {pose: min(_REST_S * float(weight / least - 1), _LONGEST_REST_S) for pose, weight in views}
        self.rests_s = {pose: rest_s for pose, rest_s in rests_s.items() if rest_s >= _LEAST_REST_S}

    def shown_by(self, pose: Pose, turn_deg: float = 0.0) -> NDArray[np.bool_]:
        """What a view shows, or all the views of a turn that ends with it."""
        shown = np.zeros(self.sectors + len(self.outposts), bool)
        on_ring = abs(pose.tilt_deg - self.ring.tilt_deg) <= self._tilt_slack_deg
        if on_ring and 1 / _RING_ZOOM <= pose.zoom / self.ring.zoom <= _RING_ZOOM:
            off_deg = np.abs(wrap_deg(self._bearings_deg - pose.pan_deg + turn_deg / 2))
            shown[: self.sectors] = off_deg <= self.half_deg + abs(turn_deg) / 2
        if self.outposts:
            shown[self.sectors :] = [is_at(pose, outpost) for outpost in self.outposts]
        return shown

    def mark_seen(self, time_s: float, shown: NDArray[np.bool_]) -> None:
        self._seen_s[shown], self._held_s[shown] = time_s, 0.0

    def hold(self, seconds: float) -> None:
        """The camera has spent this long on a suspect."""
        self._held_s += seconds * (self._weights > 0)

    def neglected(self, patience_s: float) -> NDArray[np.bool_]:
        """What suspects have kept the camera from for so long."""
        return (self._held_s >= patience_s) & (self._weights > 0)

    def worth(self, now_s: float) -> Floats:
        """Of a look at each part: its weight times its time unseen."""
        worth: Floats = self._weights * (now_s - self._seen_s)
        return worth

    def _peaks(self) -> Iterator[tuple[Pose, float]]:
        """Views of the ring that share out its zones, the weightiest first, each with its weight."""
        left = (self._weights - self._open_ground)[: self.sectors]
        reach = np.arange(-_SECTORS_A_VIEW // 2, _SECTORS_A_VIEW // 2 + 1)
        views = (np.arange(self.sectors)[:, None] + reach) % self.sectors
        while left.max() > 1e-9:
            middle = int((left[views] @ (1 - 1e-3 * reach**2)).argmax())  # The slight fall centres the zone.
            pose = replace(self.ring, pan_deg=onto_arc(float(self._bearings_deg[middle]), self.arc_deg))
            yield self._gimbal.reachable(pose), self._elsewhere + float(left[views[middle]].sum())
            left[views[middle]] = 0

    def _in_reach(self, bearings_deg: Floats) -> NDArray[np.bool_]:
        offs_deg = [abs(wrap_deg(onto_arc(pan, self.arc_deg) - pan)) for pan in bearings_deg.tolist()]
        return np.array(offs_deg) <= self.half_deg * (1 - 2 / _SECTORS_A_VIEW)

    def _survey(self, zone: Zone, range_m: float) -> Floats:
        """The zone's weight in each sector and outpost, adding the outposts that it needs."""
        offsets = _samples(zone) - self._gimbal.eye[:2]
        offsets = offsets[np.hypot(*offsets.T) <= range_m]
        bearings_deg = np.degrees(np.arctan2(*offsets.T))
        # Turned to the north, each point shows whether the ring's view holds it when the camera faces it.
        ahead = np.hypot(*offsets.T)[:, None] * (0, 1)
        on_ring = self._holds(Pose(0, self.ring.tilt_deg, self.ring.zoom), ahead) & self._in_reach(bearings_deg)
        weights = np.zeros(self.sectors)
        weights[np.round(bearings_deg[on_ring] * self.sectors / 360).astype(int) % self.sectors] = 1
        weights *= self._in_reach(self._bearings_deg) / np.clip(weights.sum(), 1, _SECTORS_A_VIEW)
        posts = self._outposts_for(offsets[~on_ring])
        shares = [0.0] * len(self.outposts) + [count / len(offsets) for _, count in posts]
        self.outposts += [pose for pose, _ in posts]
        parts: Floats = np.concatenate([weights * on_ring.sum() / max(len(offsets), 1), shares])
        return zone.importance * parts

    def _outposts_for(self, offsets: Floats) -> list[tuple[Pose, int]]:
        """Views that hold these points, the fullest first, each with the number that it adds."""
        poses = [self._aimed_at(x, y) for x, y in offsets.tolist()]
        holds, posts = np.array([self._holds(pose, offsets) for pose in poses]), list[tuple[Pose, int]]()
        while holds.any() and len(posts) < _MOST_OUTPOSTS:
            best = int(holds.sum(axis=1).argmax())
            posts.append((poses[best], int(holds[best].sum())))
            holds[:, holds[best].copy()] = False
        return posts

    def _aimed_at(self, east_m: float, north_m: float) -> Pose:
        gimbal = self._gimbal
        aim = gimbal.towards((gimbal.eye[0] + east_m, gimbal.eye[1] + north_m), STATURE_M / 2)
        zoom = _GOOD_SIZE / float(gimbal.size_at(math.hypot(east_m, north_m)))
        return gimbal.reachable(Pose(onto_arc(aim.pan_deg, self.arc_deg), aim.tilt_deg, zoom))

    def _holds(self, pose: Pose, offsets: Floats) -> NDArray[np.bool_]:
        """Whether someone at each place would be wholly in this view, and large enough."""
        view, ground = self._gimbal.view(pose), np.column_stack([offsets, np.full(len(offsets), -self._gimbal.eye[2])])
        pixels, depths_m = view.project(ground[:, None] + [(0, 0, 0), (0, 0, STATURE_M)])
        inside = (np.abs(2 * pixels / (view.width, view.height) - 1) <= (_CLEAR_SHARE, 1)).all(axis=(1, 2))
        sizes = self._gimbal.size_at(np.hypot(*offsets.T))
        holds: NDArray[np.bool_] = inside & (depths_m > 0).all(axis=1) & (sizes * pose.zoom >= LEAST_SIZE)
        return holds


def _samples(zone: Zone) -> Floats:
    """Points along a zone's outline, and over its inside."""
    outline = np.array(zone.outline)
    edge = points_along(outline, np.linspace(0, stations_m(outline)[-1], _SAMPLES_ACROSS**2))
    xs, ys = np.linspace(outline.min(axis=0), outline.max(axis=0), _SAMPLES_ACROSS).T.tolist()
    return np.vstack([edge, *((x, y) for x in xs for y in ys if zone.depth((x, y)) > 0)])
