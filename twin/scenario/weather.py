"""The settings of the air and the clouds."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from actors.settings import Settings, Share, listed


class Weather(Settings):
    """`air_c` is the day's mean, and `swing_c` runs from the night's coldest to the afternoon's warmest.

    `cloud` is the share of the daylight with the sun hidden: one figure, or one for each calendar day, repeated.
    """

    air_c: float = Field(20, ge=-60, le=70)
    swing_c: float = Field(0, ge=0, le=50)
    cloud: Annotated[tuple[Share, ...], Field(min_length=1, max_length=367), BeforeValidator(listed)] = (0.5,)
