"""The settings of a node's supply and sleep. Defaults are estimates, unless a comment gives a source."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from actors.settings import Place, Seconds, Settings, Share
from twin.scenario.site import Hours

Efficiency = Annotated[float, Field(ge=0.1, le=1)]


class Battery(Settings):
    """Its size is `wh`, or `mah` at `volts`. The node goes down at `cutoff`, and starts again at `restart`."""

    wh: float | None = Field(None, ge=0.1, le=1e6)
    mah: float | None = Field(None, ge=30, le=1e8)
    volts: float = Field(3.7, ge=1, le=100)  # a power bank's mAh are those of its lithium-ion cells, not of its 5 V
    charge: Share = 1
    cutoff: Share = 0.1
    low: Share = 0.25
    restart: Share = 0.2
    efficiency: Efficiency = 0.95
    charges_above_c: float = Field(0, ge=-60, le=30)  # a lithium battery's guard refuses a charge in frost

    @property
    def capacity_wh(self) -> float:
        return self.wh or (self.mah or 0) * self.volts / 1000

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.wh is None) == (self.mah is None):
            raise ValueError("give a battery's size once: as `wh`, or as `mah` with `volts`")
        if self.restart < self.cutoff + 0.01:
            raise ValueError(f"the node would start and stop without end: raise `restart` above {self.cutoff + 0.01:g}")
        if self.low <= self.cutoff:
            raise ValueError(f"the node would go down before it warns: raise `low` above {self.cutoff:g}")
        return self


class Panel(Settings):
    """Unless set, it faces the equator, 15° steeper than the latitude, which suits winter."""

    watts: float = Field(gt=0, le=100_000)
    tilt_deg: float | None = Field(None, ge=0, le=90)
    facing_deg: float | None = Field(None, ge=-360, le=360)
    losses: Share = 0.14  # PVWatts' default for dirt, shade, wiring and age


class MotionSensor(Settings):
    """A passive infrared sensor. Unless set, it is at the node and faces where the camera does at the start."""

    at: Place | None = None
    facing_deg: float | None = Field(None, ge=-360, le=360)
    range_m: float = Field(12, gt=0, le=200)
    angle_deg: float = Field(110, gt=0, le=360)
    watts: float = Field(0.001, ge=0, le=10)


class Power(Settings):
    """A node is on the mains unless it has a battery. With both, the battery is a standby.

    Outside the hours of `awake` it sleeps, and within `wake_on_motion` its sensors wake it. Unset, `awake` is
    "always", or "never" for a node with sensors.
    """

    mains: bool | None = None
    battery: Battery | None = None
    panel: Panel | None = None
    efficiency: Efficiency = 0.9
    standby_w: float = Field(0, ge=0, le=100)
    awake: Hours | None = None
    motion_sensors: tuple[MotionSensor, ...] = Field((), max_length=32)
    wake_on_motion: Hours = "always"
    linger: Annotated[Seconds, Field(ge=1, le=3600)] = 30
    wake_delay: Annotated[Seconds, Field(le=600)] | None = None

    @property
    def on_mains(self) -> bool:
        return self.battery is None if self.mains is None else self.mains

    @property
    def hours_awake(self) -> str:
        return (self.awake or ("never" if self.motion_sensors else "always")).strip().lower()

    @property
    def sleeps(self) -> bool:
        return self.hours_awake != "always"

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if not self.battery and (self.panel or not self.on_mains):
            raise ValueError("a node off the mains or with a `panel` needs a battery: add battery = { wh = 200 }")
        if self.hours_awake == "never" and not self.motion_sensors:
            raise ValueError(
                'a node that is never `awake` sees nothing: add `motion_sensors`, or hours such as "dusk-dawn"'
            )
        return self
