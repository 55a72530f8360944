"""Lays a remembered thumbnail over a new one: by the poses, then by the pixels, then in the new light."""

import math
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
import scipy
from numpy.typing import NDArray

from actors.arrays import Floats, Image
from actors.geometry import View
from actors.tracking.mount import KnownMount

Plane: TypeAlias = NDArray[Any]
"""One value, or one for each colour, at each cell of a thumbnail."""

# All assumed.
_REACH = 0.14  # of the picture's width: the greatest error of aim between two frames, 9° with a 60° lens
_FEWEST_CELLS = 400
_FEWEST_POINTS = 8
_PATCH = 15
_BLACK = 16  # grey levels added before the logarithm, so that noise in the dark is no great change
LEVELS = 255 / math.log(1 + 255 / _BLACK)
"""How many levels of a `logarithm` make a factor of e."""
_TO_LOG = (LEVELS * np.log1p(np.arange(256) / _BLACK)).round().astype(np.uint8)
_FROM_LOG = (_BLACK * np.expm1(np.arange(256) / LEVELS)).round().astype(np.uint8)
_LIGHT_CELLS, _LIGHT_SPAN = 4, 9  # local light is the median over 9 x 9 blocks of 4 x 4 cells


def logarithm(picture: Image) -> Plane:
    """In which a change of light adds, where in the picture it multiplies."""
    return cv2.LUT(picture, _TO_LOG)


def from_logarithm(logs: Plane) -> Image:
    return np.asarray(cv2.LUT(logs, _FROM_LOG))


def texture(picture: Image) -> Plane:
    """Detail with the light taken out, from -1 to 1."""
    grey = logarithm(np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (9, 9))
    return np.asarray(detail / (np.abs(detail) + 0.04 * LEVELS))


class Overlay(NamedTuple):
    """An old picture as a new view would show it. It covers `part` of that view, in the cells that are `shared`."""

    part: tuple[slice, slice]
    picture: Image
    shared: Plane


def overlay(old: Image, old_view: View, new_texture: Plane, view: View) -> Overlay | None:
    """`None` if the two share too little."""
    centres = _shift(0.5, 0.5)  # OpenCV's pixel centres are whole numbers
    lines, old_lines = (KnownMount((0, 0, 0)).sightlines(each).matrix @ centres for each in (view, old_view))
    to_old = np.asarray(np.linalg.solve(old_lines, lines), float)
    if (rough := _warp(old, to_old, view)) is None:
        return None
    fit = _misalignment(new_texture[rough.part], texture(rough.picture), rough.shared, round(_REACH * view.width))
    top, left = (each.start for each in rough.part)
    return _warp(old, np.asarray(to_old @ _shift(left, top) @ fit @ _shift(-left, -top), float), view)


def _shift(right: float, down: float) -> Floats:
    return np.array([[1, 0, right], [0, 1, down], [0, 0, 1]], float)


def _warp(old: Image, to_old: Floats, view: View) -> Overlay | None:
    size, backwards = (view.width, view.height), cv2.WARP_INVERSE_MAP
    inside = cv2.warpPerspective(np.ones(old.shape[:2], np.uint8), to_old, size, None, backwards | cv2.INTER_NEAREST)
    depth = to_old[2, 0] * np.arange(view.width) + (to_old[2, 1] * np.arange(view.height) + to_old[2, 2])[:, None]
    inside[depth <= 0] = 0
    if cv2.countNonZero(inside) < _FEWEST_CELLS:
        return None
    x, y, width, height = cv2.boundingRect(inside)
    picture = cv2.warpPerspective(
        old, to_old @ _shift(x, y), (width, height), None, backwards | cv2.INTER_LINEAR, cv2.BORDER_REPLICATE
    )
    part = slice(y, y + height), slice(x, x + width)
    return Overlay(part, np.asarray(picture), inside[part] > 0)


def _misalignment(new: Plane, old: Plane, shared: Plane, reach: int) -> Floats:
    """The 3 x 3 map from new cells to old ones: the best shift, refined by what most small patches agree on."""
    shift = _best_shift(new * shared, old * shared, reach)
    fit = _shift(*shift.tolist())
    inner = cv2.erode(shared.astype(np.uint8), np.ones((7, 7), np.uint8), borderValue=(0,))
    points = np.argwhere(inner[5::_PATCH, 5::_PATCH])[:, ::-1].astype(np.float32, order="C") * _PATCH + 5
    if len(points) < _FEWEST_POINTS:
        return fit
    landed, found, _ = cv2.calcOpticalFlowPyrLK(
        (new * 127 + 128).astype(np.uint8),
        (old * 127 + 128).astype(np.uint8),
        points,
        points + shift,
        winSize=(_PATCH, _PATCH),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    if np.count_nonzero(followed := found.ravel() > 0) >= _FEWEST_POINTS:
        affine, agreeing = cv2.estimateAffine2D(points[followed], landed[followed], None, cv2.RANSAC, 0.8, 60)
        plausible = affine is not None and np.abs(affine[:, :2] - np.eye(2)).max() < 0.2
        if plausible and np.count_nonzero(agreeing) >= max(_FEWEST_POINTS, 0.4 * len(points)):
            fit[:2] = affine
    return fit


def _best_shift(new: Plane, old: Plane, reach: int) -> Plane:
    """By cross-correlation. Of equal peaks, as a fence gives, the nearest to the reported pose wins."""
    below, beside = (cv2.getOptimalDFTSize(max(side, 2 * reach + 1)) - side for side in new.shape)
    spectra = [cv2.dft(cv2.copyMakeBorder(each, 0, below, 0, beside, cv2.BORDER_CONSTANT)) for each in (old, new)]
    spectrum = cv2.mulSpectrums(spectra[0], spectra[1], 0, conjB=True)
    steps = np.arange(-reach, reach + 1)
    prior = np.exp(-0.5 * (steps / (reach + 1)) ** 2)
    fits = cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT)[np.ix_(steps, steps)] * prior * prior[:, None]
    row, column = np.unravel_index(fits.argmax(), fits.shape)
    return np.array([steps[column], steps[row]], np.float32) * np.float32(fits.max() > 0)


def relit(old: Plane, new: Plane, shared: Plane) -> Plane:
    """The old logarithms in the new light: one map of colours for the whole, then a gain that varies slowly.

    Both follow the majority of the cells, so an object stays a difference.
    """
    height, width = shared.shape
    blocks = math.ceil(width / _LIGHT_CELLS), math.ceil(height / _LIGHT_CELLS)
    before, after = (cv2.resize(cv2.blur(each, (_LIGHT_CELLS,) * 2), blocks).astype(np.float32) for each in (old, new))
    whole = cv2.resize(cv2.erode(shared.view(np.uint8), np.ones((_LIGHT_CELLS,) * 2, np.uint8)), blocks) > 0
    if np.count_nonzero(whole) < _FEWEST_POINTS:
        return old
    colours = _colour_map(before[whole][::2] / LEVELS, after[whole][::2] / LEVELS) * (1, 1, 1, LEVELS)
    rows, columns = scipy.ndimage.distance_transform_edt(~whole, return_distances=False, return_indices=True)
    gain = (after - cv2.transform(before, colours))[rows, columns]
    local = cv2.medianBlur((gain + 128.5).clip(0, 255).astype(np.uint8), _LIGHT_SPAN)
    return np.asarray(cv2.addWeighted(cv2.transform(old, colours), 1, cv2.resize(local, (width, height)), 1, -128))


def _colour_map(before: Plane, after: Plane) -> Plane:
    """A 3 x 4 matrix, by reweighted least squares from a plain gain. It covers exposure, white balance and infrared."""
    middle = before.mean(axis=0)
    terms, change = np.column_stack([before - middle, np.ones(len(before))]), after - before
    fit = np.vstack([np.zeros((3, 3)), np.sort(change, axis=0)[len(change) // 2]])
    for _ in range(2):
        error = np.abs(change - terms @ fit).sum(axis=1)
        weighted = terms.T / (1 + np.square(np.square(error / (1.5 * np.sort(error)[len(error) // 2] + 0.01))))
        fit = np.linalg.solve(weighted @ terms + np.diag([1e-3, 1e-3, 1e-3, 0]) * len(before), weighted @ change)
    return np.column_stack([np.eye(3) + fit[:3].T, fit[3] - middle @ fit[:3]])
