"""The settings of the air between radios."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from actors.settings import ExistingFile, Settings, file_stamp
from twin.network.survey import EXPONENTS, Survey, fit_path_loss
from twin.scenario.radio import USUAL_DBM

_LIGHT_M_S = 299_792_458


class Channel(Settings):
    """Path loss is that of free space over the first metre, plus `extra_loss_db`, then falls by `exponent`.

    `shadowing_db` is drawn once for each pair of radios, and `fading_db` for each packet: both are standard deviations.
    `measurements`, taken from a sender of `measured_power_dbm`, replace the first three.
    """

    exponent: float = Field(3, ge=EXPONENTS[0], le=EXPONENTS[1])
    extra_loss_db: float = Field(10, ge=-30, le=200)
    shadowing_db: float = Field(4.8, ge=0, le=30)  # the spread of 17,479 rural readings by Université Gaston Berger
    fading_db: float = Field(0, ge=0, le=30)
    interference: Literal["goursaud", "croce"] = "goursaud"
    measurements: ExistingFile | None = None
    measured_power_dbm: float = Field(USUAL_DBM, ge=-20, le=40)

    def path_loss(self, frequency_hz: float) -> tuple[float, float, float]:
        """The loss over the first metre in dB, the exponent, and the shadowing in dB."""
        if self.measurements is None:
            free_space_db = 20 * math.log10(4 * math.pi * frequency_hz / _LIGHT_M_S)
            return free_space_db + self.extra_loss_db, self.exponent, self.shadowing_db
        survey = _survey(self.measurements, file_stamp(self.measurements))
        return self.measured_power_dbm - survey.rssi_at_1m_dbm, survey.exponent, survey.spread_db

    @model_validator(mode="after")
    def _measured_or_given(self) -> Self:
        if self.measurements:
            for key in ("exponent", "extra_loss_db", "shadowing_db"):
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise ValueError(f"`{key}` is fitted from `measurements`: remove one of the two")
            _survey(self.measurements, file_stamp(self.measurements))
        return self


@lru_cache(4)
def _survey(path: Path, stamp: object) -> Survey:
    return fit_path_loss(path)
