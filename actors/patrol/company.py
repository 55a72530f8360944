"""Who is near whom in one frame."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from actors.behaviours.trail import Motion
from actors.geometry import Point

# All assumed.
_BESIDE_M, _HUDDLE_M, _PARTY_M = 2.0, 4.0, 10.0
_SOON_S = 2.0
_CLOSING, _CLOSING_M = 0.8, 0.3  # a party closes in if its spread will soon be this share of what it is, less this
_RADII_M = np.array([_BESIDE_M, _HUDDLE_M, _PARTY_M])[:, None, None]


class Company:
    """People are known by their index. Each has a place, may have `stood` on it, and has a motion if they walk.

    All pairs are weighed at once, as arrays of complex numbers, so that a crowd costs little more for each person.
    """

    def __init__(self, places: Sequence[Point], stood: Sequence[bool], walks: Sequence[Motion | None]) -> None:
        self._places, self._stood, self._walks = places, stood, walks

    def is_alone(self, index: int) -> bool:
        return len(self._places) == 1 or self._counts[0][index] == 1

    def in_party(self, index: int, least: int) -> bool:
        return len(self._places) >= least and self._counts[2][index] >= least

    def crowd_at(self, index: int, least: int) -> Point | None:
        """Where so many stand together with this person, or soon will, as they walk."""
        if self._counts[1][index] >= least and self._standing[index] >= least - 1:
            middle = complex(self._points[self._near[1, index]].mean())
            return middle.real, middle.imag
        if self._walks[index]:
            walkers, is_closing, middle = self._meetings[index]
            if walkers >= least and is_closing:
                return middle.real, middle.imag
        return None

    @cached_property
    def _points(self) -> NDArray[np.complex128]:
        return np.array([complex(*place) for place in self._places])

    @cached_property
    def _near(self) -> NDArray[np.bool_]:
        """Whether each two are beside each other, in a huddle, and in a party."""
        return np.asarray(np.abs(self._points[:, None] - self._points) < _RADII_M)

    @cached_property
    def _counts(self) -> list[list[int]]:
        return list(self._near.sum(axis=2).tolist())

    @cached_property
    def _standing(self) -> list[int]:
        return list((self._near[1] & np.array(self._stood)).sum(axis=1).tolist())

    @cached_property
    def _meetings(self) -> dict[int, tuple[int, bool, complex]]:
        """For each walker: how many of their party walk, whether those close in, and where their middle will be."""
        walks = {index: walk for index, walk in enumerate(self._walks) if walk}
        party = self._near[2].take([*walks], 0).take([*walks], 1)
        counts = party.sum(axis=1)
        shares = party / counts[:, None]
        now_and_soon = np.array([[complex(*walk.after(s)) for walk in walks.values()] for s in (0, _SOON_S)])
        middles = now_and_soon @ shares.T
        now_m, soon_m = (np.abs(middles[..., None] - now_and_soon[:, None]) * shares).sum(axis=2)
        closing = soon_m < _CLOSING * now_m - _CLOSING_M
        return dict(zip(walks, zip(counts.tolist(), closing.tolist(), middles[1].tolist(), strict=True), strict=True))
