"""The light at each moment of a run, and how a camera exposes for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from actors.arrays import Floats
from twin.scenario.site import Lamp
from twin.world.calendar import Calendar

# Light on open ground by the sun's elevation: rough figures for a clear sky, down to a moonless night near a village.
_SUN_DEG, _LUX = (-12, -6, -3, 0, 5, 10), (0.02, 3.4, 60, 600, 4500, 10_000)
# Blue, green and red in the picture, by eye: night, the blue hour, sunset and day.
_TINT_DEG, _TINTS = (-10, -3, 2, 10), np.array([(0.7, 0.55, 0.45), (0.8, 0.55, 0.42), (0.55, 0.7, 0.92), (1, 1, 1)])
_GAIN_LIMIT_LUX = 10.0  # Around this the camera runs out of gain and exposure, and the picture starts to darken.
_NIGHT_LUX, _DAY_LUX = 5.0, 500.0  # Between these the exposure lengthens. Below the first, infrared comes on.
_STEP_S, _STEP_DEG = 5.0, 0.25  # The light changes in steps, so that most frames can reuse the last one's.


@dataclass(frozen=True)
class Light:
    """`lamps` are those that are on, and `infrared_m` is 0 unless the camera's infrared is."""

    sun_deg: float = _SUN_DEG[-1]
    lamps: tuple[Lamp, ...] = ()
    infrared_m: float = 0.0

    @property
    def is_day(self) -> bool:
        """Whether the bake shows the site as it is."""
        return self.sun_deg >= _SUN_DEG[-1]

    @property
    def sunshine(self) -> float:
        """The strength of the sun's shadows, from 0 to 1."""
        return max(self.sun_deg / _SUN_DEG[-1], 0)

    @cached_property
    def lux(self) -> float:
        return math.exp(np.interp(self.sun_deg, _SUN_DEG, np.log(_LUX)))

    @cached_property
    def darkness(self) -> float:
        """How far the camera has gone from its exposure and noise by day (0) to those by night (1)."""
        return min(max(math.log(_DAY_LUX / self.lux) / math.log(_DAY_LUX / _NIGHT_LUX), 0), 1)

    @cached_property
    def ambient(self) -> Floats:
        """The exposure that the sky gives to blue, green and red."""
        return self.exposure(self.lux * np.array([np.interp(self.sun_deg, _TINT_DEG, tint) for tint in _TINTS.T]))

    def exposure(self, bgr_lux: Floats) -> Floats:
        """As a share of the light that makes a surface look as it does by day."""
        return (np.full(3, bgr_lux.mean()) if self.infrared_m else bgr_lux) / (self.lux + _GAIN_LIMIT_LUX)


DAY = Light()


class Lighting:
    """For one camera, whose infrared reaches `infrared_m`. With no calendar it is always day."""

    def __init__(self, calendar: Calendar | None, lamps: Sequence[Lamp] = (), infrared_m: float = 0.0) -> None:
        self._calendar, self._lamps, self._infrared_m = calendar, lamps, infrared_m
        self._in_step = lru_cache(maxsize=4)(self._light)

    def at(self, time_s: float) -> Light:
        return self._in_step(time_s // _STEP_S)

    def spells(self, duration_s: float) -> list[tuple[Light, float]]:
        """The light through a run, and for how many seconds each holds. Coarser for runs of over three hours."""
        step_s = _STEP_S * math.ceil(duration_s / _STEP_S / 2000)
        return [(self.at(at_s), min(step_s, duration_s - at_s)) for at_s in np.arange(0, duration_s, step_s).tolist()]

    def _light(self, step: float) -> Light:
        calendar, time_s = self._calendar, step * _STEP_S
        if calendar is None:
            return DAY
        sky = Light(max(round(calendar.sun_elevation_deg(time_s) / _STEP_DEG) * _STEP_DEG, _SUN_DEG[0]))
        if sky.is_day:
            return DAY
        lamps = tuple(lamp for lamp in self._lamps if calendar.holds(lamp.hours, time_s))
        return Light(sky.sun_deg, lamps, self._infrared_m if sky.lux < _NIGHT_LUX else 0.0)
