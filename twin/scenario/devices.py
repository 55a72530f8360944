"""The settings of a node's devices, the gateway and the air between them.

Defaults are estimates for a cheap network PTZ camera, unless a comment gives a source.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from actors.link.lora import REGIONS, Modulation, RegionName
from actors.link.packet import ALERT_BYTES
from actors.settings import Mount, Seconds, Settings
from twin.scenario.software import Pan, Tilt


class Camera(Settings):
    """As the light fails, `exposure` and `noise` go over to their night values. `infrared_m = 0` means no infrared."""

    width: int = Field(640, ge=32, le=4096)
    height: int = Field(360, ge=32, le=4096)
    fov_deg: float = Field(60, ge=1, le=150)
    fps: float = Field(30, ge=0.01, le=240)
    delay: Annotated[Seconds, Field(le=5)] = 0.15
    exposure: Annotated[Seconds, Field(le=1)] = 0.004
    noise: float = Field(2, ge=0, le=50)
    watts: float = Field(1.3, ge=0, le=100)  # the 250 mA that Raspberry Pi gives for its camera module
    night_exposure: Annotated[Seconds, Field(le=1)] = 0.033
    night_noise: float = Field(5, ge=0, le=50)
    infrared_m: float = Field(30, ge=0, le=1000)
    infrared_watts: float = Field(3, ge=0, le=200)


class Head(Settings):
    """With no `pan_limits_deg` it turns without end."""

    pan_limits_deg: tuple[Pan, Pan] | None = None
    tilt_limits_deg: tuple[Tilt, Tilt] = (-90, 30)
    max_zoom: float = Field(10, ge=1, le=100)
    speed_deg_s: float = Field(100, gt=0, le=1000)  # a Sony EVI-D70's top pan speed
    acceleration_deg_s2: float = Field(300, gt=0, le=100_000)
    delay: Annotated[Seconds, Field(le=10)] = 0.1
    zoom_time: Annotated[Seconds, Field(gt=0, le=60)] = 3
    watts: float = Field(3, ge=0, le=200)

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        for key in ("pan_limits_deg", "tilt_limits_deg"):
            if (limits := getattr(self, key)) and limits[0] > limits[1]:
                raise ValueError(f"`{key}` starts above its end: put the lower limit first")
        return self


class Radio(Settings):
    """`power_dbm` is radiated power, antenna included. Unset, it is 14 dBm or the region's limit if that is lower."""

    region: RegionName = "EU433"
    sf: int = Field(9, ge=5, le=12)
    bandwidth_khz: Literal[125, 250, 500] = 125
    coding_rate: int = Field(5, ge=5, le=8)
    power_dbm: float | None = Field(None, ge=-20)

    @property
    def modulation(self) -> Modulation:
        # Semtech's stack lengthens the preamble at SF5 and SF6.
        return Modulation(self.sf, self.bandwidth_khz * 1000, self.coding_rate, preamble=12 if self.sf < 7 else 8)

    @property
    def radiated_dbm(self) -> float:
        return min(14, REGIONS[self.region].power_dbm) if self.power_dbm is None else self.power_dbm

    @model_validator(mode="after")
    def _within_the_region(self) -> Self:
        region, airtime_s = REGIONS[self.region], self.modulation.airtime_s(ALERT_BYTES)
        if self.radiated_dbm > region.power_dbm:
            raise ValueError(f"{self.region} allows {region.power_dbm:g} dBm: lower `power_dbm`")
        if airtime_s > region.dwell_s:
            raise ValueError(
                f"an alert at SF{self.sf} is on air for {airtime_s * 1000:.0f} ms, "
                f"and {self.region} allows {region.dwell_s * 1000:.0f} ms: lower `sf`"
            )
        return self


class Gateway(Settings):
    at: Mount = (100, 0, 10)


class Channel(Settings):
    """Path loss is that of free space over the first metre, plus `extra_loss_db`, then falls by `exponent`."""

    exponent: float = Field(3, ge=1.5, le=6)
    extra_loss_db: float = Field(10, ge=-30, le=200)
