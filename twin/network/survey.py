"""Fits log-distance path loss to a table of signal strength against distance."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actors.errors import InputError
from twin.tables import Column, read_table

_RSSI = Column(("rssi", "rssi_dbm"), "dbm")
_DISTANCE = Column(("distance", "distance_m", "dist", "dist_m"), "m")
_FEWEST = 5
_LEAST_SPAN = 2.0  # the farthest reading over the nearest: over less, the slope is mostly noise
EXPONENTS = (1.5, 6.0)  # from a corridor that guides the wave to the inside of a building


@dataclass(frozen=True, slots=True)
class Survey:
    """RSSI is `rssi_at_1m_dbm` - 10 `exponent` log10(metres), give or take `spread_db` (one standard deviation)."""

    exponent: float
    spread_db: float
    rssi_at_1m_dbm: float
    readings: int
    nearest_m: float
    farthest_m: float


def fit_path_loss(path: str | Path) -> Survey:
    """By least squares, from the columns `rssi` (dBm) and `distance` (metres)."""
    # The triangle of a QR factorisation holds all that least squares needs of any number of rows.
    triangle, readings, nearest_m, farthest_m = np.empty((0, 3)), 0, math.inf, 0.0
    for block in read_table(Path(path), (_RSSI, _DISTANCE)):
        rssis_dbm, distances_m = block.numbers.T
        block.require((rssis_dbm >= -180) & (rssis_dbm < 0), "{0:g} is no RSSI: give dBm, from -180 to below 0")
        block.require((distances_m > 0) & (distances_m < 1e6), "{1:g} is no distance: give metres, above 0")
        rows = np.c_[-10 * np.log10(distances_m), np.ones(len(rssis_dbm)), rssis_dbm]
        triangle, readings = np.asarray(np.linalg.qr(np.r_[triangle, rows], "r")), readings + len(rows)
        nearest_m, farthest_m = min(nearest_m, float(distances_m.min())), max(farthest_m, float(distances_m.max()))
    if readings < _FEWEST:
        raise InputError(f"{path} holds {readings} readings: a fit needs at least {_FEWEST}")
    if farthest_m < _LEAST_SPAN * nearest_m:
        raise InputError(f"{path} spans only {nearest_m:g} to {farthest_m:g} m: add readings nearer or farther")
    exponent, at_1m_dbm = np.linalg.solve(triangle[:2, :2], triangle[:2, 2]).tolist()
    if not EXPONENTS[0] <= exponent <= EXPONENTS[1]:
        raise InputError(
            f"{path} fits an exponent of {exponent:.2f}, and real ground gives {EXPONENTS[0]:g} to {EXPONENTS[1]:g}: "
            "check the columns, and add readings over a wider range of distances"
        )
    spread_db = abs(float(triangle[2, 2])) / math.sqrt(readings - 2)
    return Survey(exponent, spread_db, at_1m_dbm, readings, nearest_m, farthest_m)
