"""How well one node sees someone of ordinary height at each of many places."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.geometry import wrap_deg
from actors.tracking.mount import STATURE_M
from twin.devices.camera import Shot
from twin.mapping.results import Cover, Layers
from twin.scenario.node import Node
from twin.scoring.sight import HOPELESS_BLUR, HOPELESS_LIT, HOPELESS_SIZE, LEAST_LIT, MOST_BLUR, needed_px
from twin.world import Viewpoint

_HEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # shares of the body, at which it is tried against what may hide it
_LEAST_SHOWN, _WELL_SHOWN = 1, 4  # of those
_BREADTH_M = 0.4  # of a person
_STEP_IN_M = 0.3  # towards the lens, so that a wall does not hide whoever is on it
_BUCKETS_A_VIEW = 40  # poses this close, across the picture, count as one


class Reach:
    """`feet` are places on the site."""

    def __init__(self, node: Node, viewpoint: Viewpoint, feet: Floats) -> None:
        self._node, self._viewpoint, self._feet = node, viewpoint, feet
        offsets = feet - node.at
        self._east, self._north, self._up = offsets.T.astype(np.float32, order="C")
        self._distances_m = np.linalg.norm(offsets + np.array([0, 0, STATURE_M / 2]), axis=1).astype(np.float32)
        away = offsets * (1, 1, 0) / np.hypot(*offsets.T[:2]).clip(_STEP_IN_M)[:, None]
        aside = away[:, [1, 0, 2]] * (1, -1, 0) * _BREADTH_M / 2
        self._shown = np.zeros(len(feet), np.uint8)
        for share in _HEIGHTS:  # At either side, so that a post hides nobody.
            middle = feet - _STEP_IN_M * away + np.array([0, 0, share * STATURE_M])
            self._shown += viewpoint.shows(middle - aside) | viewpoint.shows(middle + aside)

    def layers(self, shots: Sequence[Shot], period_s: float) -> Layers:
        count, lit = len(self._feet), self._viewpoint.lit(self._feet, shots[0].taken_s)
        cover, px_per_m = np.zeros(count, np.uint8), np.zeros(count, np.float32)
        findable = (self._shown >= _LEAST_SHOWN) & (lit >= HOPELESS_LIT)
        last_s, worst_s = np.full(count, -period_s, np.float32), np.zeros(count, np.float32)
        found_in: dict[tuple[float, ...], NDArray[np.intp]] = {}
        for number, shot in enumerate(shots):
            if (key := _bucket(shot)) not in found_in:
                index, seen, scale = self._in_shot(shot)
                cover[index], px_per_m[index] = np.maximum(cover[index], seen), np.maximum(px_per_m[index], scale)
                found_in[key] = index[(seen >= Cover.MARGINAL) & findable[index]]
            index = found_in[key]
            worst_s[index] = np.maximum(worst_s[index], number * period_s - last_s[index])
            last_s[index] = number * period_s
        revisit_s = np.where(last_s >= 0, np.maximum(worst_s, len(shots) * period_s - last_s), np.nan)
        large = cover > Cover.TOO_SMALL
        cover[(cover == Cover.CLEAR) & ((self._shown < _WELL_SHOWN) | (lit < LEAST_LIT))] = Cover.MARGINAL
        cover[large & (lit < HOPELESS_LIT)] = Cover.TOO_DARK
        cover[large & (self._shown < _LEAST_SHOWN)] = Cover.HIDDEN
        self._name_the_unseen(cover, shots)
        px_per_m[(px_per_m == 0) | ~findable] = np.nan
        return Layers(cover, px_per_m, revisit_s.astype(np.float32))

    def _in_shot(self, shot: Shot) -> tuple[NDArray[np.intp], NDArray[np.uint8], NDArray[np.float32]]:
        """The places of which a quarter is in the picture, their cover by size and blur alone, and their scale."""
        view, focal_px = shot.view, shot.view.focal_px
        (right_x, right_y, _), (down_x, down_y, down_z), (ahead_x, ahead_y, ahead_z) = view.axes.tolist()
        depths_m = self._east * ahead_x + self._north * ahead_y + (self._up + STATURE_M / 2) * ahead_z
        across_m = np.abs(self._east * right_x + self._north * right_y)
        index = np.flatnonzero(across_m * focal_px < depths_m * (view.width / 2))
        depths_m, across_m = depths_m[index], across_m[index]
        below_m = self._east[index] * down_x + self._north[index] * down_y + self._up[index] * down_z
        feet_px, head_px = (
            (below_m + up_m * down_z) * focal_px / np.maximum(depths_m + (up_m - STATURE_M / 2) * ahead_z, 0.01)
            for up_m in (0, STATURE_M)
        )
        scale, half_px = focal_px / depths_m, view.height / 2
        tall_px, off_px = np.maximum(np.abs(feet_px - head_px), _BREADTH_M * scale), np.abs(feet_px + head_px) / 2
        least_px, smear_px = needed_px(view), math.hypot(*shot.smear_px)
        whole = (off_px + tall_px / 2 < half_px) & ((across_m + _BREADTH_M / 2) * scale < view.width / 2)
        seen = np.full(len(index), Cover.MARGINAL, np.uint8)
        unstretched = depths_m / self._distances_m[index]  # a picture's edges magnify, and add no detail
        seen[whole & (tall_px * unstretched >= least_px) & (smear_px <= MOST_BLUR * tall_px)] = Cover.CLEAR
        seen[smear_px > HOPELESS_BLUR * tall_px] = Cover.BLURRED
        seen[tall_px < HOPELESS_SIZE * least_px] = Cover.TOO_SMALL
        inside = off_px - tall_px / 4 < half_px
        return index[inside], seen[inside], (scale * unstretched)[inside]

    def _name_the_unseen(self, cover: NDArray[np.uint8], shots: Sequence[Shot]) -> None:
        """Under the mast is below every view. The end stops are blamed only where someone would be large enough."""
        unseen, ranges_m = cover == Cover.NEVER_IN_VIEW, np.hypot(self._east, self._north)
        widest = min((shot.view for shot in shots), key=lambda view: view.focal_px)
        if limits_deg := self._node.head.pan_limits_deg:
            off_deg = np.abs(wrap_deg(np.degrees(np.arctan2(self._east, self._north)) - sum(limits_deg) / 2))
            near = ranges_m < STATURE_M * widest.focal_px / (HOPELESS_SIZE * needed_px(widest))
            cover[unseen & near & (off_deg > (limits_deg[1] - limits_deg[0]) / 2)] = Cover.BEYOND_END_STOPS
        lowest_deg = min(shot.view.pose.tilt_deg - shot.view.half_angles_deg()[1] for shot in shots)
        below = np.degrees(np.arctan2(self._up + 0.75 * STATURE_M, ranges_m)) < lowest_deg
        cover[unseen & below] = Cover.UNDER_THE_MAST


def _bucket(shot: Shot) -> tuple[float, ...]:
    pose = shot.view.pose
    step_deg = shot.view.fov_deg / pose.zoom / _BUCKETS_A_VIEW
    steps = pose.pan_deg / step_deg, pose.tilt_deg / step_deg, 20 * math.log(pose.zoom)
    return *map(round, steps), round(4 * math.log1p(math.hypot(*shot.smear_px) / 4))


def together(a: Layers, b: Layers) -> Layers:
    """Nodes do not keep in step, so two that pass a place are only as good as the more frequent."""
    return Layers(np.maximum(a.cover, b.cover), np.fmax(a.px_per_m, b.px_per_m), np.fmin(a.revisit_s, b.revisit_s))
