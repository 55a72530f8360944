"""The options that commands share."""

import math
from typing import Annotated

from typer import CallbackParam, Option

from actors.errors import InputError


def finite(option: CallbackParam, value: float | None) -> float | None:
    """The callback of an option that takes a fraction."""
    if value is not None and not math.isfinite(value):
        raise InputError(f"{option.opts[0]} {value}: give a finite number")
    return value


Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")]
Json = Annotated[bool, Option("--json", help="Print the summary as one JSON object.")]
Video = Annotated[bool, Option("--video", help="Also write an annotated mp4.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
Duration = Annotated[str | None, Option(metavar="TIME", help="How long, such as 90s or 10min.")]
Seed = Annotated[int | None, Option(min=0, help="One seed gives one result.")]
