"""Sums up a zone or a fence in a sentence or two."""

import numpy as np
from numpy.typing import NDArray

from actors.arrays import Floats
from actors.geometry import Point
from twin.mapping.places import Target
from twin.mapping.results import Cover, Hour, Layers, Verdict, shares_of
from twin.wording import span


def verdict_on(target: Target, hour: Hour, layers: Layers) -> Verdict:
    shares, seen = shares_of(layers.cover), layers.cover >= Cover.MARGINAL
    blind_at = None if seen.all() else _middle_of_largest(target.feet[:, :2], ~seen)
    least_px_per_m = float(layers.px_per_m[seen].min()) if seen.any() else None
    revisit_s = float(layers.revisit_s[seen].max()) if seen.any() else None
    text = ", ".join(f"{_percent(share)} {name.replace('_', ' ')}" for name, share in shares.items()) + "."
    if blind_at and seen.any():
        text += f" Blind round ({blind_at[0]:z.0f}, {blind_at[1]:z.0f})."
    if revisit_s is not None:
        worst = f"{least_px_per_m:.0f} px/m, and {span(revisit_s)} between looks"
        text += f" {'Where seen, at' if blind_at else 'At'} worst {worst}."
    return Verdict(target.name, target.kind, hour, shares, least_px_per_m, revisit_s, blind_at, text)


def _percent(share: float) -> str:
    """Neither a small blind spot nor its absence from the rest is rounded away."""
    return "100%" if share == 1 else f"{min(max(share, 0.01), 0.99):.0%}"


def _middle_of_largest(points: Floats, blind: NDArray[np.bool_]) -> Point:
    """The blind place nearest the middle of the largest patch of them."""
    steps_m = np.hypot(*np.diff(points, axis=0).T)
    across_m = np.diff(np.unique(points[:, 1])).max(initial=0)
    places = points[blind]
    patches = _patches(places, 1.5 * max(np.median(steps_m) if len(steps_m) else 0, across_m))
    patch = places[patches == np.bincount(patches).argmax()]
    x, y = patch[np.hypot(*(patch - patch.mean(axis=0)).T).argmin()].tolist()
    return x, y


def _patches(places: Floats, within_m: float) -> NDArray[np.intp]:
    """For each of at most a thousand places, the first of its patch. SciPy's graphs take 0.4 s to import."""
    near = np.hypot(*(axis[:, None] - axis for axis in places.T)) <= within_m
    patches = np.full(len(places), -1)
    for first in range(len(places)):
        edge = [first] if patches[first] < 0 else []
        while edge:
            patches[edge] = first
            edge = np.flatnonzero(near[edge].any(axis=0) & (patches < 0)).tolist()
    return patches
