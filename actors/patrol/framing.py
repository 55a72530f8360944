"""The pose that shows suspects well, and the dead zone in which the present one will do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from actors.geometry import Pose, bearing_deg, wrap_deg
from actors.patrol.gimbal import LEAST_SIZE, Gimbal, onto_arc
from actors.patrol.suspects import Suspect

# All assumed.
_SMALL, _AMPLE = 1.4 * LEAST_SIZE, 2.2 * LEAST_SIZE  # whoever is under the first size is magnified to the second
_FILL = 0.8  # of the picture's width, for several suspects
_HEADROOM_M, _FOOTROOM_M = 2.8, -0.4
_ZOOM_SLACK = 1.35


@dataclass(frozen=True, slots=True)
class Framing:
    """`dead_zone` is the share of the way from the picture's middle to its side that a suspect may stray."""

    gimbal: Gimbal
    ring: Pose
    dead_zone: float

    def together(self, ranked: Sequence[Suspect], time_s: float) -> list[Suspect]:
        """The first who is not behind the end stops, and as many of the others as fit into a view with them."""
        half_deg, limits_deg = self.gimbal.half_angles_deg(1)[0], self.gimbal.pan_limits_deg
        chosen: list[Suspect] = []
        first_deg = left_deg = right_deg = 0.0
        for suspect in ranked:
            pan_deg = self._bearing_deg(suspect, time_s)
            if limits_deg and abs(wrap_deg(onto_arc(pan_deg, limits_deg) - pan_deg)) > half_deg:
                continue
            first_deg = first_deg if chosen else pan_deg
            off_deg = wrap_deg(pan_deg - first_deg)
            if max(right_deg, off_deg) - min(left_deg, off_deg) <= 2 * _FILL * half_deg:
                left_deg, right_deg = min(left_deg, off_deg), max(right_deg, off_deg)
                chosen.append(suspect)
        return chosen

    def aim(self, suspects: Sequence[Suspect], time_s: float, present: Pose) -> Pose:
        """`present`, if it is near enough."""
        gimbal = self.gimbal
        left_deg, right_deg = self._sides_deg(suspects, time_s)
        places = [suspect.place(time_s) for suspect in suspects]
        range_m = math.dist(places[0], gimbal.eye[:2])
        needed_deg = (right_deg - left_deg) / 2 + math.degrees(math.atan2(suspects[0].reason.room_m, range_m))
        size = float(gimbal.size_at(range_m))
        zoom = min(_AMPLE / size, gimbal.half_angles_deg(1)[0] / needed_deg)
        if size >= _SMALL * (_ZOOM_SLACK if present.zoom > self.ring.zoom else 1):
            zoom = 1
        zoom = gimbal.reachable(Pose(zoom=zoom)).zoom
        zoom = present.zoom if 1 / _ZOOM_SLACK < zoom / present.zoom < _ZOOM_SLACK and zoom > 1 else zoom
        across_deg, up_deg = gimbal.half_angles_deg(zoom)

        pan_deg = (left_deg + right_deg) / 2
        if abs(wrap_deg(pan_deg - present.pan_deg)) <= self.dead_zone * (across_deg - (right_deg - left_deg) / 2):
            pan_deg = present.pan_deg
        # A tilt changes one way with the range, so the nearest and the farthest set its bounds.
        ends = [pick(places, key=partial(math.dist, gimbal.eye[:2])) for pick in (min, max)]
        top_deg = max(gimbal.towards(place, _HEADROOM_M).tilt_deg for place in ends)
        bottom_deg = min(gimbal.towards(place, _FOOTROOM_M).tilt_deg for place in ends)
        tilt_deg = (top_deg + bottom_deg) / 2
        slack_deg = max(up_deg - (top_deg - bottom_deg) / 2, self.dead_zone * up_deg / 2)
        if abs(tilt_deg - present.tilt_deg) <= slack_deg:
            tilt_deg = present.tilt_deg
        else:  # The nearer to the tilt of the search, the more else stays in view.
            tilt_deg = min(max(self.ring.tilt_deg, tilt_deg - slack_deg / 2), tilt_deg + slack_deg / 2)
        return gimbal.reachable(Pose(pan_deg, tilt_deg, zoom))

    def _bearing_deg(self, suspect: Suspect, time_s: float) -> float:
        (x, y), eye = suspect.place(time_s), self.gimbal.eye
        return bearing_deg(x - eye[0], y - eye[1])

    def _sides_deg(self, suspects: Sequence[Suspect], time_s: float) -> tuple[float, float]:
        bearings_deg = [self._bearing_deg(suspect, time_s) for suspect in suspects]
        offs_deg = [wrap_deg(each_deg - bearings_deg[0]) for each_deg in bearings_deg]
        return bearings_deg[0] + min(offs_deg), bearings_deg[0] + max(offs_deg)
