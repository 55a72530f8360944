"""A chip's temperature: two lags, one quick and one slow, behind the power that it draws."""

import math
from dataclasses import dataclass

from actors.messages import Vitals
from twin.devices.profile import Cooling, Profile


@dataclass(slots=True)
class Heat:
    """`board_c` follows the air and the power slowly; `rise_c` is how far the chip is above it."""

    cooling: Cooling
    board_c: float
    rise_c: float

    @classmethod
    def settled(cls, cooling: Cooling, power_w: float, air_c: float) -> "Heat":
        return cls(cooling, air_c + cooling.board_c_per_w * power_w, cooling.chip_c_per_w * power_w)

    @property
    def chip_c(self) -> float:
        return self.board_c + self.rise_c

    def vitals(self, profile: Profile) -> Vitals:
        share = clock_share(profile, self.chip_c)
        return Vitals(temperature_c=self.chip_c, clock_mhz=share * profile.clock_mhz, throttled=share < 1)

    def advance(self, seconds: float, power_w: float, air_c: float) -> None:
        """Exact for any length of time in which power and air stay the same."""
        cooling = self.cooling
        self.rise_c -= (cooling.chip_c_per_w * power_w - self.rise_c) * math.expm1(-seconds / cooling.chip_s)
        self.board_c -= (air_c + cooling.board_c_per_w * power_w - self.board_c) * math.expm1(
            -seconds / cooling.board_s
        )


def clock_share(profile: Profile, chip_c: float) -> float:
    """How much of its top clock the firmware allows. Only the ends are documented; a line between them is assumed."""
    start_c, end_c = profile.throttle_c
    if chip_c <= start_c:
        return 1.0
    return 1 - (1 - profile.slowest_mhz / profile.clock_mhz) * min((chip_c - start_c) / (end_c - start_c), 1)
