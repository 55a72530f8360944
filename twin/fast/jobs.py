"""Stand-ins for the jobs that read pixels without a network."""

import math
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from actors.arrays import Image
from actors.geometry import Box
from actors.ports import Done
from actors.strangeness import Score, ScoreFound
from actors.usual.scoring import Strangeness
from actors.vision.jobs import Changed, FindChange
from twin.fast.curves import logistic
from twin.fast.rates import Rates
from twin.fast.sketch import Sketch, cues_of, shift_px

_MEASURED_WIDTH = 640  # the change gate works on a thumbnail, so its rates are in pixels of a picture this wide


@dataclass(slots=True)
class DrawnChangeJob:
    name = "change"
    serves = FindChange
    rates: Rates
    rng: np.random.Generator
    _reference: Sketch | None = field(default=None, init=False)

    def run(self, image: Image, request: FindChange) -> Done:
        seen = cast(Sketch, image)
        regions = self._regions(self._reference or seen, seen)
        if regions or request.forget or self._reference is None:
            self._reference = seen
        return Done(Changed(regions), {"change": 1})

    def _regions(self, before: Sketch, seen: Sketch) -> tuple[Box, ...]:
        if before.view != seen.view:
            return (seen.window,)
        if not before.people and not seen.people:
            return ()
        scale = _MEASURED_WIDTH / seen.view.width
        was, now = ({person.figure: person for person in each.people} for each in (before, seen))
        people = list((was | now).values())
        earlier = [was.get(person.figure, person) for person in people]
        shifts_px = [
            shift_px(old.box, new.box) if new.figure in was and new.figure in now else new.height_px
            for old, new in zip(earlier, people, strict=True)
        ]
        cues = np.column_stack([cues_of(people, scale), [math.log1p(shift * scale) for shift in shifts_px]])
        noticed = (self.rng.random(len(people)) < logistic(self.rates.change(cues)[:, 0])).tolist()
        margin_px = self.rates.change_margin_px / scale
        pairs = zip(earlier, people, noticed, strict=True)
        return tuple(_around(old.box, new.box, margin_px, seen.window) for old, new, moved in pairs if moved)


def _around(a: Box, b: Box, margin_px: float, picture: Box) -> Box:
    left, top = max(min(a[0], b[0]) - margin_px, 0), max(min(a[1], b[1]) - margin_px, 0)
    return left, top, min(max(a[2], b[2]) + margin_px, picture[2]), min(max(a[3], b[3]) + margin_px, picture[3])


class UnscoredJob:
    """Without a learned view a frame's score raises no alert, so only its cost is kept."""

    name = "score"
    serves = Score

    def run(self, image: Image, request: Score) -> Done:
        return Done(ScoreFound(Strangeness(0.0, None)), {"score": 1})
