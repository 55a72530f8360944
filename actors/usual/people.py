"""Follows detections from frame to frame, just well enough to tell each one's speed and build."""

import math
from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking.assignment import best_pairs
from actors.usual.movement import STILL, Movement

LEAST_SCORE = 0.25
"""Runners and riders are blurred or oddly posed, so doubtful boxes count too."""
SMOOTHING_S = 0.5
"""The time constant of each person's velocity and size."""
UNSEEN_S = 0.35
"""How long a person is waited for."""
JITTER_HEIGHTS = 0.2
SWERVE_HEIGHTS_S = 1.0
START_HEIGHTS_S = 2.5
"""A box may land this far from where it was expected: the detector's jitter, plus a swerve or a newcomer's speed."""
FEWEST_STEPS = 3
SHORTEST_SPAN_S = 0.35
"""Until then a velocity could be one box's jitter, or one wrong match."""

_STATE = np.dtype(
    [
        ("centre", float, 2),
        ("size", float, 2),
        ("velocity", float, 2),
        ("seen_s", float),
        ("span_s", float),
        ("steps", int),
    ]
)


@dataclass(frozen=True, slots=True)
class People:
    """Those in this frame who have been followed for long enough to trust."""

    movement: Movement
    size_px: Floats
    """The width and height of each one's box, smoothed."""
    followed_s: Floats


_NOBODY = People(STILL, np.zeros((0, 2)), np.zeros(0))


class BoxTracker:
    """Matches boxes by distance in body heights from where each was heading, which holds down to a low rate."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._known = np.zeros(0, _STATE)

    def move(self, picture_motion: Floats) -> None:
        """The camera turned or zoomed, by this 2 x 3 map from the last frame's pixels to the next one's."""
        self._known["centre"] = self._known["centre"] @ picture_motion[:, :2].T + picture_motion[:, 2]
        self._known["size"] *= math.hypot(*picture_motion[0, :2])

    def turn(self, old: View, new: View, scale: Floats) -> None:
        """The same, between two poses. `scale` takes their pixels to those of the boxes."""
        if len(self._known):
            pixels, depths = new.project(old.rays(self._known["centre"] / scale))
            self._known["centre"] = pixels * scale
            self._known["size"] *= (new.focal_px / old.focal_px / np.maximum(depths, 0.1))[:, None]

    def follow(self, boxes: Floats, time_s: float) -> People:
        boxes = boxes[boxes[:, 4] >= LEAST_SCORE]
        if not len(boxes) and not len(self._known):
            return _NOBODY
        seen = np.zeros(len(boxes), _STATE)
        seen["centre"], seen["size"] = (boxes[:, :2] + boxes[:, 2:4]) / 2, boxes[:, 2:4] - boxes[:, :2]
        seen["seen_s"] = time_s

        old, new = self._match(seen, time_s)
        was, now = self._known[old], seen[new]
        gap_s = time_s - was["seen_s"]
        now["span_s"], now["steps"] = was["span_s"] + gap_s, was["steps"] + 1
        gain = (np.expm1(-gap_s / SMOOTHING_S) / np.expm1(-now["span_s"] / SMOOTHING_S))[:, None]
        step_px_s = (now["centre"] - was["centre"]) / gap_s[:, None]
        now["velocity"] = was["velocity"] + gain * (step_px_s - was["velocity"])
        now["size"] = was["size"] + gain * (now["size"] - was["size"])
        seen[new] = now

        waiting = time_s - self._known["seen_s"] < UNSEEN_S
        waiting[old] = False
        self._known = np.concatenate((seen, self._known[waiting]), dtype=_STATE)
        sure = now[(now["steps"] >= FEWEST_STEPS) & (now["span_s"] >= SHORTEST_SPAN_S)]
        movement = Movement(sure["centre"], sure["velocity"], np.minimum(sure["span_s"], SMOOTHING_S))
        return People(movement, sure["size"], sure["span_s"])

    def _match(self, seen: np.ndarray, time_s: float) -> tuple[np.ndarray, np.ndarray]:
        known = self._known
        gap_s, height = time_s - known["seen_s"], known["size"][:, 1:]
        expected = known["centre"] + known["velocity"] * gap_s[:, None]
        miss = np.hypot(expected[:, :1] - seen["centre"][:, 0], expected[:, 1:] - seen["centre"][:, 1]) / height
        miss += np.abs(np.log(height / seen["size"][:, 1]))
        allowed = JITTER_HEIGHTS + gap_s * np.where(known["steps"], SWERVE_HEIGHTS_S, START_HEIGHTS_S)
        most = JITTER_HEIGHTS + gap_s.min(initial=1) * START_HEIGHTS_S
        return best_pairs(np.where(miss < allowed[:, None], most - miss, 0))
