"""Fits the pace and the build of a view to samples of its ordinary footage."""

import math

import numpy as np
import scipy

from actors.arrays import Floats
from actors.usual.model import GRID, Build
from actors.usual.movement import Size

BRISK = 0.9
"""The quantile of speed that is the pace. A higher one would be moved by a little unusual footage."""
SHARING_CELLS = (1.5, 1.5, 0.6)
"""The Gaussian over which neighbouring rows, columns and headings share their evidence."""
PRIOR_POINT_S = 4.0
"""A cell with this much evidence, in seconds of one point, trusts it as much as the trend over the whole view."""
DOUBT = 0.25
DOUBT_POINT_S = 0.3
"""Where nothing was seen the pace is a guess, and its log is raised by `DOUBT`; by half that at this much evidence."""
WALK_HEIGHTS_S = 0.9
"""A brisk walk, 1.55 m/s: the pace of a view in which too few people moved."""
FEWEST_POINTS = 100
FEWEST_BOXES = 30
LEAST_SPREAD = 0.05
"""Adults' heights alone vary by about this share."""
_BIN = 0.05
_BINS = 120
"""Log speeds about the trend are counted in bins this wide, this many."""


def fit_build(boxes: Floats, size: Size) -> Build:
    """From rows of centre x, centre y, width and height. Without them a person is a sixth of the picture high."""
    if len(boxes) < FEWEST_BOXES:
        return Build((size[1] / 6, 0.0, 0.0), 0.4, (1.0, 1.0))
    middle = boxes[:, :2].mean(axis=0)
    terms = np.column_stack((np.ones(len(boxes)), (boxes[:, :2] - middle) / size))
    level, *slopes = _quantile_regression(terms, boxes[:, 3], np.ones(len(boxes)), 0.5)
    b, c = np.divide(slopes, size).tolist()
    plane = (float(level - middle @ (b, c)), b, c)
    errors = np.log(boxes[:, 2:] / Build(plane, 1.0, (1.0, 1.0)).height_at(boxes[:, :2])[:, None])
    typical = np.median(errors, axis=0)
    spread = np.maximum(1.4826 * np.median(np.abs(errors - typical), axis=0), LEAST_SPREAD)
    return Build(plane, math.exp(typical[0]), tuple(spread.tolist()))


def fit_log_pace(on_people: Floats, elsewhere: Floats, build: Build, size: Size) -> Floats:
    """The table of paces, from rows of x, y, heading, log speed and the seconds that the row stands for.

    People set the trend over the whole view, and each cell departs from it as far as its own evidence goes.
    Other motion can only raise a cell's pace: a road makes speed usual, but swaying leaves do not make walking strange.
    """
    centres = _cell_centres(size)
    if len(on_people) >= FEWEST_POINTS:
        # A corner where people linger yields most of the points, and must not decide for the whole view.
        _, cell, counts = np.unique(_cells(on_people, size), return_inverse=True, return_counts=True)
        weights = _quantile_regression(
            _terms(on_people, size), on_people[:, 3], counts[cell].astype(np.float64) ** -0.5, BRISK
        )
        trend = _terms(centres, size) @ weights
        residuals = [rows[:, 3] - _terms(rows, size) @ weights for rows in (on_people, elsewhere)]
    else:
        trend = np.log(WALK_HEIGHTS_S * build.height_at(centres))
        residuals = [rows[:, 3] - np.log(WALK_HEIGHTS_S * build.height_at(rows)) for rows in (on_people, elsewhere)]

    people, others = _histograms(on_people, residuals[0], size), _histograms(elsewhere, residuals[1], size)
    prior = np.exp(-0.5 * ((np.arange(_BINS) + 0.5 - _BINS / 2) * _BIN / 0.3 + 1.28) ** 2)  # its BRISK quantile is 0
    prior *= PRIOR_POINT_S / prior.sum()
    departure = np.maximum(_quantile(people + prior), _quantile(people + others + prior))
    doubt = DOUBT * DOUBT_POINT_S / (DOUBT_POINT_S + people.sum(axis=-1))
    return np.asarray(trend.reshape(GRID) + departure + doubt, float).round(3)


def _cell_centres(size: Size) -> Floats:
    row, column, heading = np.indices(GRID).reshape(3, -1)
    return np.column_stack(
        ((column + 0.5) * size[0] / GRID[1], (row + 0.5) * size[1] / GRID[0], heading * math.tau / GRID[2])
    )


def _cells(rows: Floats, size: Size) -> np.ndarray:
    place = rows[:, 1] * GRID[0] / size[1], rows[:, 0] * GRID[1] / size[0], np.round(rows[:, 2] * GRID[2] / math.tau)
    return np.asarray(np.ravel_multi_index(tuple(np.array(place, int)), GRID, mode=("clip", "clip", "wrap")))


def _terms(rows: Floats, size: Size) -> Floats:
    """Perspective makes log speed about linear in the place, and foreshortening makes it an ellipse in the heading."""
    twice = 2 * rows[:, 2]
    return np.column_stack((np.ones(len(rows)), rows[:, :2] / size - 0.5, np.cos(twice), np.sin(twice)))


def _quantile_regression(terms: Floats, values: Floats, weights: Floats, quantile: float) -> Floats:
    """By reweighted least squares. A slight ridge keeps level any slope that the samples say nothing about."""
    ridge = np.diag([0.0] + [1e-4] * (terms.shape[1] - 1))
    pull = weights
    for _ in range(30):
        weighted = terms.T * (pull / pull.sum())
        fit = np.linalg.solve(weighted @ terms + ridge, weighted @ values)
        errors = values - terms @ fit
        pull = weights * np.where(errors > 0, quantile, 1 - quantile) / np.maximum(np.abs(errors), 0.03)
    return np.asarray(fit, float)


def _histograms(rows: Floats, residuals: Floats, size: Size) -> Floats:
    """For each cell, the point-seconds in and around it at each log speed about the trend."""
    bins = (residuals / _BIN + _BINS / 2).clip(0, _BINS - 1).astype(int)
    counts = np.bincount(_cells(rows, size) * _BINS + bins, rows[:, 4], math.prod(GRID) * _BINS).astype(float)
    shared: Floats = scipy.ndimage.gaussian_filter(
        counts.reshape(*GRID, _BINS), (*SHARING_CELLS, 0), mode=("nearest", "nearest", "wrap", "nearest")
    )
    return shared


def _quantile(histograms: Floats) -> Floats:
    """The `BRISK` quantile of each histogram: every bin adds the share of itself that lies below it."""
    before = histograms.cumsum(axis=-1) - histograms
    wanted = BRISK * histograms.sum(axis=-1, keepdims=True)
    below = ((wanted - before) / np.maximum(histograms, 1e-12)).clip(0, 1).sum(axis=-1)
    return np.asarray((below - _BINS / 2) * _BIN, float)
