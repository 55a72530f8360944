"""Eq. 4: a behaviour defined by one example path, and matched by cosine similarity over shifts.

A path is cut into steps of equal length, which removes its pace and position. Steps are complex numbers, so one
product finds the best heading. What is compared is the direction of each step.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from actors.arrays import Floats
from actors.behaviours.scene import Every, Finding, Scene, confidence
from actors.behaviours.trail import MEMORY_S
from actors.settings import Name, Place, Settings

_STEPS = 24
_SLIP = 2  # steps by which a walker may run ahead of the example or behind it
_SIZES = np.geomspace(0.7, 1.4, 9)  # how much shorter or longer than the example a path may be
_EVERY_S = 0.45
_STRIDE_M = 0.4  # a path is thinned to this, or the jitter of someone standing would add up to a walk


def _steps(path: NDArray[np.complex128], lengths_m: Floats) -> NDArray[np.complex128]:
    """For each length, the directions of the equal steps that make up that much of the path's end."""
    along_m = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])
    marks_m = along_m[-1] - np.outer(lengths_m[lengths_m <= along_m[-1] + 1e-9], np.linspace(1, 0, _STEPS + 1))
    steps = np.diff(np.interp(marks_m, along_m, path))
    return np.asarray(steps / np.maximum(np.abs(steps), 1e-9))


def _warped_similarity(steps: NDArray[np.complex128], template: NDArray[np.complex128]) -> float:
    """The mean cosine under the best in-order pairing of steps, found recursively."""
    cosines = np.outer(steps, template.conj()).real.tolist()
    best = {(-1, -1): 0.0}
    for i in range(_STEPS):
        for j in range(max(i - _SLIP, 0), min(i + _SLIP + 1, _STEPS)):
            aside = max(best.get((i - 1, j), -math.inf), best.get((i, j - 1), -math.inf))
            best[i, j] = max(best.get((i - 1, j - 1), -math.inf) + 2 * cosines[i][j], aside + cosines[i][j])
    return best[_STEPS - 1, _STEPS - 1] / (2 * _STEPS)


class Example(Settings):
    """`similarity` is the least mean cosine that matches. With `mirrored`, left and right may swap."""

    name: Name
    path: Annotated[tuple[Place, ...], Field(min_length=3, max_length=10_000)]
    similarity: float = Field(0.93, gt=0, lt=1)
    mirrored: bool = True

    @model_validator(mode="after")
    def _unlike_a_walk(self) -> Self:
        template = Template(self)
        if not 3 <= template.length_m <= MEMORY_S:
            raise ValueError(f"the path is {template.length_m:.1f} m long: give one of 3 to {MEMORY_S:.0f} m")
        if template.similarity(np.array([[0, 0], [0, template.length_m]])) >= self.similarity - 0.03:
            raise ValueError("the path is so straight that every walker would match: give it sharper turns")
        return self


class Template:
    def __init__(self, example: Example) -> None:
        self.kinds = (example.name,)
        self._least = example.similarity
        path = np.array(example.path) @ np.array([1, 1j])
        self.length_m = float(np.abs(np.diff(path)).sum())
        [steps] = _steps(path, np.array([self.length_m]))
        self._templates = np.array([steps, steps.conj()] if example.mirrored else [steps])
        self._check = Every(_EVERY_S)

    def similarity(self, path: Floats) -> float:
        """How well the end of a path matches, from -1 to 1."""
        places = (path @ np.array([1, 1j])).tolist()
        kept = places[-1:]
        for place in reversed(places):
            if abs(place - kept[-1]) >= _STRIDE_M:
                kept.append(place)
        candidates = _steps(np.array(kept[::-1]), self.length_m * _SIZES.round(1))
        if not len(candidates):
            return -1.0
        products = candidates @ self._templates.conj().T
        size, side = np.unravel_index(np.abs(products).argmax(), products.shape)
        return _warped_similarity(
            candidates[size] * np.exp(-1j * np.angle(products[size, side])), self._templates[side]
        )

    def check(self, scene: Scene) -> Iterator[Finding]:
        if not self._check.is_due(scene.now_s):
            return
        for trail in scene.present:
            if (similarity := self.similarity(trail.path(MEMORY_S)[1])) >= self._least:
                sure = confidence([trail], 1 + (similarity - self._least) / (1 - self._least) / 2, 1)
                yield Finding(self.kinds[0], trail.motion.at, (trail,), similarity, sure)
