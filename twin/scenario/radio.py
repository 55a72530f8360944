"""The settings of the radios, the gateway and the air between them."""

import math
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from actors.link.lora import REGIONS, Band, Modulation, RegionName
from actors.link.modules import MODULES, ModuleName
from actors.link.news import Mode
from actors.link.packet import LONGEST_BYTES
from actors.settings import ExistingFile, Mount, Name, Seconds, Settings, file_stamp, listed
from twin.network.survey import EXPONENTS, Survey, fit_path_loss
from twin.scenario.devices import GatewayDevices

_USUAL_DBM = 14
_LIGHT_M_S = 299_792_458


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
        asked_dbm = min(_USUAL_DBM, REGIONS[self.region].power_dbm) if self.power_dbm is None else self.power_dbm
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


class GatewayOrder(Settings):
    """Given to the gateway `at` a time in the run, for the named `nodes` or for all."""

    at: Seconds = 0
    do: Mode
    duration: Annotated[Seconds, Field(gt=0)] | None = None
    nodes: Annotated[tuple[Name, ...], Field(max_length=1000), BeforeValidator(listed)] = ()

    @model_validator(mode="after")
    def _only_a_snooze_ends(self) -> Self:
        if (self.do == "snooze") != (self.duration is not None):
            raise ValueError('"snooze" needs a `duration`, and "arm" and "disarm" take none')
        return self


class Gateway(Settings):
    """With a `radio` it is one module, and hears one modulation. Without, it is a concentrator, and hears them all."""

    at: Mount = (100, 0, 10)
    radio: Radio | None = None
    devices: GatewayDevices = GatewayDevices()
    orders: Annotated[tuple[GatewayOrder, ...], Field(max_length=10_000)] = ()

    def require_serving(self, radios: Mapping[str, Radio]) -> None:
        """`radios` are the nodes', by name."""
        if unknown := [name for order in self.orders for name in order.nodes if name not in radios]:
            raise ValueError(f'`gateway.orders` names "{unknown[0]}", which is no node: correct it')
        for name, radio in radios.items():
            if self.radio and _language(radio) != _language(self.radio):
                raise ValueError(
                    f'the gateway\'s one module ({_language(self.radio)}) cannot hear node "{name}" '
                    f"({_language(radio)}): give both the same `radio`"
                )
            if self.radio and radio.coding_rate != self.radio.coding_rate:
                raise ValueError(f'the gateway must answer node "{name}" as it speaks: give both one `coding_rate`')


def _language(radio: Radio) -> str:
    """Bare chips and the RN2483 put the same bytes on the air. Every other module frames them in its own way."""
    framing = f"{radio.module} framing" if MODULES[radio.module].framing_bytes else "no framing"
    return f"{radio.region}, {radio.channel_hz} Hz, SF{radio.sf}, {radio.bandwidth_khz} kHz, {framing}"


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
    measured_power_dbm: float = Field(_USUAL_DBM, ge=-20, le=40)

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
