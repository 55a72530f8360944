"""Fits log-distance path loss to a table of signal strength against distance."""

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
    table = read_table(Path(path), (_RSSI, _DISTANCE))
    readings, (rssis_dbm, distances_m) = table.lines, table.numbers.T
    table.require((rssis_dbm >= -180) & (rssis_dbm < 0), "{0:g} is no RSSI: give dBm, from -180 to below 0")
    table.require((distances_m > 0) & (distances_m < 1e6), "{1:g} is no distance: give metres, above 0")
    if len(readings) < _FEWEST:
        raise InputError(f"{path} holds {len(readings)} readings: a fit needs at least {_FEWEST}")
    nearest_m, farthest_m = float(distances_m.min()), float(distances_m.max())
    if farthest_m < _LEAST_SPAN * nearest_m:
        raise InputError(f"{path} spans only {nearest_m:g} to {farthest_m:g} m: add readings nearer or farther")
    decibels = -10 * np.log10(distances_m)
    exponent, at_1m_dbm = map(float, np.polyfit(decibels, rssis_dbm, 1))
    if not EXPONENTS[0] <= exponent <= EXPONENTS[1]:
        raise InputError(
            f"{path} fits an exponent of {exponent:.2f}, and real ground gives {EXPONENTS[0]:g} to {EXPONENTS[1]:g}: "
            "check the columns, and add readings over a wider range of distances"
        )
    spread_db = float(np.std(rssis_dbm - at_1m_dbm - exponent * decibels, ddof=2))
    return Survey(exponent, spread_db, at_1m_dbm, len(readings), nearest_m, farthest_m)
