"""What a solar panel gives, by pvlib's models of the clear sky, of light on a slope and of a warm cell."""

import hashlib
import math
from contextlib import suppress
from datetime import UTC
from functools import lru_cache
from importlib.metadata import version
from zipfile import BadZipFile

import numpy as np

from actors.arrays import Floats
from actors.disk_cache import cache_folder, replacing, trim
from actors.extras import needing
from twin.power.sky import Sky
from twin.scenario.power import Panel

_FORMAT = 1  # Raise it with any change to the model, so that what is cached is worked out again.
_MOST_CACHED_BYTES = 5_000_000
_STEP_S = 600.0
_OVERCAST = 0.35  # of the clear sky's light on level ground; assumed, and checked by benchmarks/solar.py
_PER_C = -0.0047  # PVWatts' standard crystalline module


class Harvest:
    """One panel's energy through a run, ahead of the charge controller and the battery."""

    def __init__(self, panel: Panel, sky: Sky, duration_s: float) -> None:
        watts = panel.watts * (1 - panel.losses) * _share_of_rating(*_aim(panel, sky), sky, duration_s)
        self._watts: list[float] = watts.tolist()
        self._before_j: list[float] = ((watts.cumsum() - watts) * _STEP_S).tolist()

    def energy_j(self, until_s: float) -> float:
        step = min(int(until_s // _STEP_S), len(self._watts) - 1)
        return self._before_j[step] + self._watts[step] * (until_s - step * _STEP_S)


def _aim(panel: Panel, sky: Sky) -> tuple[float, float]:
    latitude_deg = sky.location.latitude_deg
    return (
        min(abs(latitude_deg) + 15, 90) if panel.tilt_deg is None else panel.tilt_deg,
        180 * (latitude_deg >= 0) if panel.facing_deg is None else panel.facing_deg,
    )


@lru_cache(4)
def _share_of_rating(tilt_deg: float, facing_deg: float, sky: Sky, duration_s: float) -> Floats:
    """In the middle of each step. It is kept on disk, since importing pvlib takes as long as the rest of a start."""
    with needing("solar"):
        model = _FORMAT, version("pvlib")
    times_s = (np.arange(math.ceil(duration_s / _STEP_S)) + 0.5) * _STEP_S
    cloud, air_c = (np.array([at(time_s) for time_s in times_s.tolist()]) for at in (sky.cloud, sky.air_c))
    given = repr((model, tilt_deg, facing_deg, sky.start.timestamp(), sky.location)).encode()
    path = cache_folder("sun") / f"{hashlib.sha256(given + cloud.tobytes() + air_c.tobytes()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, LookupError, EOFError, BadZipFile), np.load(path) as kept:
        return np.asarray(kept["shares"], float)
    shares = _modelled(tilt_deg, facing_deg, sky, times_s, cloud, air_c)
    with suppress(OSError):
        with replacing(path) as file:
            np.savez(file, shares=shares)
        trim(path.parent, _MOST_CACHED_BYTES)
    return shares


def _modelled(tilt_deg: float, facing_deg: float, sky: Sky, times_s: Floats, cloud: Floats, air_c: Floats) -> Floats:
    """Cloud takes its share of the sun's beam, and what it lets through is diffuse."""
    import pvlib
    from pandas import Timestamp, to_timedelta

    moments = Timestamp(sky.start.astimezone(UTC)) + to_timedelta(times_s, unit="s")
    place = pvlib.location.Location(sky.location.latitude_deg, sky.location.longitude_deg)
    sun = place.get_solarposition(moments)
    clear = place.get_clearsky(moments, solar_position=sun)
    on_panel = pvlib.irradiance.get_total_irradiance(
        tilt_deg,
        facing_deg,
        sun["apparent_zenith"],
        sun["azimuth"],
        dni=clear["dni"] * (1 - cloud),
        ghi=clear["ghi"] * (1 - cloud + _OVERCAST * cloud),
        dhi=clear["dhi"] * (1 - cloud) + clear["ghi"] * _OVERCAST * cloud,
    )["poa_global"].fillna(0)
    cell_c = pvlib.temperature.faiman(on_panel, air_c)
    return np.asarray(pvlib.pvsystem.pvwatts_dc(on_panel, cell_c, 1, _PER_C), float).clip(0)
