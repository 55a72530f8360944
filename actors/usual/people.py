"""Follows detections from frame to frame, just well enough to tell each one's speed and build."""

import math
from bisect import bisect
from dataclasses import dataclass

import numpy as np

from actors.arrays import Floats
from actors.geometry import View
from actors.tracking.assignment import Pair, assign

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


@dataclass(slots=True)
class Person:
    """A box's centre and size, and their `velocity` in pixels a second. The last two are smoothed."""

    centre: complex
    width: float
    height: float
    seen_s: float
    velocity: complex = 0j
    followed_s: float = 0.0
    steps: int = 0

    def carry_on(self, was: "Person") -> None:
        """This new box is that person's."""
        gap_s = self.seen_s - was.seen_s
        self.followed_s, self.steps = was.followed_s + gap_s, was.steps + 1
        gain = math.expm1(-gap_s / SMOOTHING_S) / math.expm1(-self.followed_s / SMOOTHING_S)
        self.velocity = was.velocity + gain * ((self.centre - was.centre) / gap_s - was.velocity)
        self.width = was.width + gain * (self.width - was.width)
        self.height = was.height + gain * (self.height - was.height)

    def place(self, x: float, y: float, growth: float) -> None:
        self.centre, self.width, self.height = complex(x, y), self.width * growth, self.height * growth


class BoxTracker:
    """Matches boxes by distance in body heights from where each was heading, which holds down to a low rate."""

    def __init__(self) -> None:
        self._known: list[Person] = []

    def forget(self) -> None:
        """The next frame does not follow the last."""
        self._known = []

    def move(self, picture_motion: Floats) -> None:
        """The camera turned or zoomed, by this 2 x 3 map from the last frame's pixels to the next one's."""
        (a, b, right), (c, d, down) = picture_motion.tolist()
        for person in self._known:
            x, y = person.centre.real, person.centre.imag
            person.place(a * x + b * y + right, c * x + d * y + down, math.hypot(a, b))

    def turn(self, old: View, new: View, across: float, down: float) -> None:
        """The same, between two poses. Their pixels times `across` and `down` are those of the boxes."""
        if self._known:
            pixels = np.array([(person.centre.real / across, person.centre.imag / down) for person in self._known])
            pixels, depths = new.project(old.rays(pixels))
            for person, (x, y), depth in zip(self._known, pixels.tolist(), depths.tolist(), strict=True):
                person.place(x * across, y * down, new.focal_px / old.focal_px / max(depth, 0.1))

    def follow(self, boxes: Floats, time_s: float) -> list[Person]:
        """Those in this frame who have been followed for long enough to trust."""
        seen = [
            Person(complex(x1 + x2, y1 + y2) / 2, x2 - x1, y2 - y1, time_s)
            for x1, y1, x2, y2, score in boxes.tolist()
            if score >= LEAST_SCORE
        ]
        seen.sort(key=lambda person: person.centre.real)
        chosen = assign(self._gains(seen, time_s))
        for old, new in chosen.items():
            seen[new].carry_on(self._known[old])
        missed = [person for old, person in enumerate(self._known) if old not in chosen]
        self._known = seen + [person for person in missed if time_s - person.seen_s < UNSEEN_S]
        return [person for person in seen if person.steps >= FEWEST_STEPS and person.followed_s >= SHORTEST_SPAN_S]

    def _gains(self, seen: list[Person], time_s: float) -> dict[Pair, float]:
        """`seen` runs from left to right."""
        xs, gains = [person.centre.real for person in seen], {}
        most = JITTER_HEIGHTS + START_HEIGHTS_S * min([1, *(time_s - person.seen_s for person in self._known)])
        for old, was in enumerate(self._known):
            gap_s = time_s - was.seen_s
            expected = was.centre + was.velocity * gap_s
            allowed = JITTER_HEIGHTS + gap_s * (SWERVE_HEIGHTS_S if was.steps else START_HEIGHTS_S)
            reach = allowed * was.height
            for new in range(bisect(xs, expected.real - reach), bisect(xs, expected.real + reach)):
                miss = abs(expected - seen[new].centre) / was.height + abs(math.log(was.height / seen[new].height))
                if miss < allowed:
                    gains[old, new] = most - miss
        return gains
