"""Stand-ins for the two built-in networks. The real jobs call them, with a `Sketch` for a picture."""

import math
from functools import lru_cache
from typing import TypeAlias, cast

import numpy as np

from actors.arrays import Boxes, Descriptors, Floats, Image
from actors.geometry import View, overlap
from actors.vision.appearance import Encoder
from actors.vision.detector import OnnxDetector
from twin.fast.curves import logistic, normal_share
from twin.fast.luck import EDGES, LOOK, LOOK_SIZE, PART, SCORE, Luck
from twin.fast.rates import NORMAL_STEPS, SCORE_LEVELS, Rates, Strays
from twin.fast.sketch import Sitter, Sketch, cues_of, share_inside
from twin.streams import stream

Row: TypeAlias = tuple[float, float, float, float, float]

_LEAST_IN_WINDOW = 0.5  # of the part of a person that is in the picture
_VIEWS_IN_A_SPHERE = 20  # of 60° by 36°, in which strays were counted


class DrawnDetector(OnnxDetector):
    """Takes in as many pixels as the real one, so that it costs the board the same."""

    def __init__(self, real: OnnxDetector, rates: Rates, luck: Luck, strays: "StrayBoxes") -> None:
        super().__init__(real._layout, real._nms_overlap)
        self._rates, self._luck, self._strays = rates, luck, strays
        self._tails = np.array(rates.tails)

    def detect(self, image: Image, scale: float | None = None) -> Boxes:
        seen = cast(Sketch, image)
        whole_scale, window = self.scale_for(seen.view.width, seen.view.height), seen.window
        picture = (0, 0, seen.view.width, seen.view.height)
        people = [
            person
            for person in seen.people
            if share_inside(person.box, window) > _LEAST_IN_WINDOW * share_inside(person.box, picture)
        ]
        rows = self._people(people, seen.taken_s, scale or whole_scale) if people else []
        rows += [box for box in self._strays.at(seen, whole_scale) if share_inside(box[:4], window) > _LEAST_IN_WINDOW]
        left, top = seen.corner
        rows.sort(key=lambda row: -row[4])
        moved = [(x1 - left, y1 - top, x2 - left, y2 - top, score) for x1, y1, x2, y2, score in rows]
        return np.array(moved, np.float32).reshape(-1, 5)

    def _people(self, people: list[Sitter], time_s: float, scale: float) -> list[Row]:
        rates, cues = self._rates, cues_of(people, scale)
        luck = np.array([self._luck.of(person, time_s) for person in people])
        hardship, part_draws = (map(normal_share, luck[:, which].tolist()) for which in (SCORE, PART))
        scores = [
            float(np.interp(-draw, -chances, SCORE_LEVELS, left=0))
            for draw, chances in zip(hardship, rates.reaching(cues), strict=True)
        ]
        shape = rates.box(np.column_stack([cues, scores]))
        errors = shape[:, :4] + np.exp(shape[:, 4:]) * np.interp(luck[:, EDGES], NORMAL_STEPS, self._tails)
        rows = []
        for person, error, score, draw in zip(people, errors.tolist(), scores, part_draws, strict=True):
            if score:
                rows.append(_offset(person, error, score))
            if score and draw < rates.part_chance:
                *edges, lesser = rates.parts[int(draw / rates.part_chance * len(rates.parts))]
                rows.append(_offset(person, edges, min(lesser, score)))
        return [row for row in rows if row[2] > row[0] and row[3] > row[1]]


def _offset(person: Sitter, edges: list[float], score: float) -> Row:
    (x1, y1, x2, y2), (left, top, right, bottom), height = person.box, edges, person.height_px
    return x1 + left * height, y1 + top * height, x2 + right * height, y2 + bottom * height, score


class StrayBoxes:
    """Bits of scenery that look a little like a person. They keep their direction, as real ones do."""

    def __init__(self, rates: Rates, seed: int, node: str) -> None:
        self._rng, self._jitter = stream(seed, node, "strays"), rates.stray_jitter
        self._spots = {light == "grey": self._scatter(strays) for light, strays in rates.strays.items()}
        self._in_view = lru_cache(maxsize=1)(self._project)

    def at(self, seen: Sketch, scale: float) -> list[Row]:
        boxes = self._in_view(seen.view, seen.grey, scale)
        return [
            (x1, y1, x2, y2, score)
            for x1, y1, x2, y2, usual in boxes
            if (score := usual * math.exp(self._rng.normal(0, self._jitter))) >= SCORE_LEVELS[0]
        ]

    def _scatter(self, strays: Strays) -> tuple[Floats, list[list[float]]]:
        count = self._rng.poisson(strays.per_frame * _VIEWS_IN_A_SPHERE)
        return self._rng.standard_normal((count, 3)), self._rng.choice(np.array(strays.samples), count).tolist()

    def _project(self, view: View, grey: bool, scale: float) -> list[Row]:
        directions, samples = self._spots[grey]
        pixels, depths = view.project(directions)
        return [
            (x - width / 2 / scale, y - height / 2 / scale, x + width / 2 / scale, y + height / 2 / scale, score)
            for (x, y), depth, (width, height, score) in zip(pixels.tolist(), depths.tolist(), samples, strict=True)
            if depth > 0 and 0 < x < view.width and 0 < y < view.height
        ]


class DrawnEncoder(Encoder):
    """A descriptor is a part that everyone shares, a part that is its person's own, and a blemish."""

    def __init__(self, real: Encoder, rates: Rates, luck: Luck, seed: int) -> None:
        self._size, self.length = real._size, 1 + 2 * LOOK_SIZE
        self._rates, self._luck, self._seed = rates, luck, seed
        self._own = lru_cache(maxsize=256)(self._own_look)

    def encode(self, image: Image, boxes: Boxes) -> Descriptors:
        seen = cast(Sketch, image)
        rows = np.zeros((len(boxes), self.length), np.float32)
        for row, (x1, y1, x2, y2, score) in zip(rows, boxes.tolist(), strict=True):
            fits = {person: fit for person in seen.people if (fit := overlap(person.box, (x1, y1, x2, y2)))}
            if not fits:
                row[: 1 + LOOK_SIZE] = self._own(-1 - int(x1 // 32), seen.grey)
                continue
            person = max(fits, key=fits.__getitem__)
            blemish = float(logistic(self._rates.blemish(np.append(cues_of([person], 1.0)[0], score)))[0])
            noise = self._luck.of(person, seen.taken_s)[LOOK]
            row[: 1 + LOOK_SIZE] = math.sqrt(1 - blemish) * self._own(person.figure, seen.grey)
            row[1 + LOOK_SIZE :] = math.sqrt(blemish / LOOK_SIZE) * noise
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _own_look(self, figure: int, grey: bool) -> Floats:
        looks = self._rates.looks["grey" if grey else "colour"]
        own = stream(self._seed, "descriptor", figure).standard_normal(LOOK_SIZE)
        own[looks.dimensions :] = 0
        return np.append(math.sqrt(looks.alike), math.sqrt(1 - looks.alike) * own / np.linalg.norm(own))
