"""The settings of a radio."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from actors.link.lora import REGIONS, Band, Modulation, RegionName
from actors.link.modules import MODULES, ModuleName
from actors.link.packet import LONGEST_BYTES
from actors.settings import Name, Seconds, Settings

USUAL_DBM = 14


class Tuning(Settings):
    """A module, and a channel and modulation that it can be set to."""

    region: RegionName = "EU433"
    sf: int = Field(9, ge=5, le=12)
    module: ModuleName = "sx126x"
    frequency_hz: int | None = None
    bandwidth_khz: Literal[125, 250, 500] = 125
    coding_rate: int = Field(5, ge=5, le=8)

    @property
    def _width_khz(self) -> int:
        """Ebyte does not publish the bandwidth behind an air rate, so the widest is assumed."""
        return self.bandwidth_khz if MODULES[self.module].grid_hz is None else 500

    @property
    def channel_hz(self) -> int:
        """`frequency_hz`; unset, the nearest to the region's first channel that suits the module and the bandwidth."""
        if self.frequency_hz is not None:
            return self.frequency_hz
        region, grid_hz = REGIONS[self.region], MODULES[self.module].grid_hz
        first_hz = region.frequency_hz
        if grid_hz is None:
            near = [first_hz + 12_500 * step for step in range(20)]
        else:
            near = [first_hz // 10**6 * 10**6 + grid_hz + 10**6 * step for step in (0, 1, -1)]
        return next(
            hz
            for hz in near
            if (band := region.band(hz, self._width_khz * 1000)) and band.duty_cycle >= 0.01  # the rest are too mean
        )

    @property
    def band(self) -> Band:
        region = REGIONS[self.region]
        if not (band := region.band(self.channel_hz, self._width_khz * 1000)):
            spans = ", ".join(f"{band.low_hz / 1e6:g}-{band.high_hz / 1e6:g}" for band in region.bands)
            raise ValueError(
                f"a channel of {self._width_khz} kHz at {self.channel_hz} Hz is not inside a band of {self.region} "
                f"({spans} MHz): change `frequency_hz`"
            )
        return band

    @property
    def modulation(self) -> Modulation:
        preamble = 12 if self.sf < 7 else MODULES[self.module].preamble  # Semtech's stack lengthens it at SF5 and SF6
        bandwidth_hz = self.bandwidth_khz * 1000
        return Modulation(
            self.sf, bandwidth_hz, self.coding_rate, preamble, module=self.module, frequency_hz=self.channel_hz
        )

    @model_validator(mode="after")
    def _within_the_module(self) -> Self:
        name, module = self.module, MODULES[self.module]
        if not (factors := module.sf.get(self.bandwidth_khz)):
            raise ValueError(f"{name} has no choice of bandwidth: remove `bandwidth_khz`")
        if self.sf not in factors:
            raise ValueError(f"{name} does SF{factors[0]} to SF{factors[-1]} at {self.bandwidth_khz} kHz: change `sf`")
        if module.grid_hz is not None and self.coding_rate != 5:
            raise ValueError(f"{name} has no choice of coding rate: remove `coding_rate`")
        if module.grid_hz is not None and self.channel_hz % 10**6 != module.grid_hz:
            raise ValueError(f"{name} tunes to whole megahertz plus {module.grid_hz} Hz: change `frequency_hz`")
        if name == "rn2483" and self.region in ("US915", "AS923"):
            raise ValueError(f"rn2483 works at 433 and 868 MHz, not in {self.region}: change `module`")
        _ = self.band
        return self


class Radio(Tuning):
    """`power_dbm` is radiated power, antenna included. Unset, it is 14 dBm or the region's limit if that is lower.

    `heartbeat`, `urgent` and `outbox` are a node's, and mean nothing on a gateway.
    """

    power_dbm: float | None = None
    antenna_gain_db: float = Field(0, ge=-30, le=20)
    heartbeat: Annotated[Seconds, Field(ge=10, le=86400)] = 1800
    urgent: Annotated[tuple[Name, ...], Field(max_length=250)] = (
        "fence_jump",
        "line_crossing",
        "zone_entry",
        "zone_dwell",
    )
    outbox: int = Field(500, ge=1, le=1000)

    @property
    def output_dbm(self) -> int:
        """What the module is set to: its highest level that radiates no more than is asked."""
        levels, gain_db = MODULES[self.module].levels_dbm, self.antenna_gain_db
        asked_dbm = min(USUAL_DBM, REGIONS[self.region].power_dbm) if self.power_dbm is None else self.power_dbm
        if asked_dbm < levels[0] + gain_db or (self.power_dbm is not None and asked_dbm > levels[-1] + gain_db):
            raise ValueError(
                f"with this antenna, {self.module} radiates {levels[0] + gain_db:g} to {levels[-1] + gain_db:g} dBm, "
                f"not {asked_dbm:g}: change `power_dbm` or `antenna_gain_db`"
            )
        return max(level for level in levels if level + gain_db <= asked_dbm)

    @property
    def radiated_dbm(self) -> float:
        return self.output_dbm + self.antenna_gain_db

    @model_validator(mode="after")
    def _within_the_region(self) -> Self:
        region, airtime_s = REGIONS[self.region], self.modulation.packet_s(LONGEST_BYTES)
        if (self.radiated_dbm if self.power_dbm is None else self.power_dbm) > region.power_dbm:
            raise ValueError(f"{self.region} allows {region.power_dbm:g} dBm: lower `power_dbm`")
        if airtime_s > region.dwell_s:
            raise ValueError(
                f"an alert at SF{self.sf} is on air for {airtime_s * 1000:.0f} ms, "
                f"and {self.region} allows {region.dwell_s * 1000:.0f} ms: lower `sf`"
            )
        if self.heartbeat < (least_s := math.ceil(2 * airtime_s / self.band.duty_cycle)):
            raise ValueError(
                f"heartbeats would take over half of the band's airtime: lower `sf`, or set `heartbeat` to {least_s}s"
            )
        _ = self.output_dbm
        return self
