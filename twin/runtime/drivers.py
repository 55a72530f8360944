"""What a driver of a real device is, beyond its port. Drivers are found by URL scheme, through entry points.

A driver's constructor raises `InputError` for a URL that it cannot use. A device that is absent or fails later is no
error: the driver says so once through `tell`, as a `DeviceState`, keeps trying, and says when it works again.

A driver may have a static `require_form(url, settings)`, which raises the same error but opens nothing. `provision`
calls it, on another machine.
"""

from collections.abc import Callable
from typing import Protocol

from actors.geometry import Pose
from actors.ports import Head, Radio, Reply, Store
from twin.scenario import head, radio


class HeadDriver(Head, Protocol):
    """In the group `ptz_twin.heads`. `now` reads the clock that `pose_at` is asked by, from any thread."""

    def __init__(self, url: str, settings: head.Head, now: Callable[[], float], tell: Reply) -> None: ...

    def pose_at(self, time_s: float) -> Pose:
        """In the site's terms, at a moment of the last few seconds."""

    def close(self) -> None:
        """Stops the motors."""


class RadioDriver(Radio, Protocol):
    """In the group `ptz_twin.radios`. Every `Transmit` is answered with `Transmitted`, even one that failed."""

    def __init__(self, url: str, settings: radio.Radio, tell: Reply) -> None: ...

    def close(self) -> None: ...


class StoreDriver(Store, Protocol):
    def close(self) -> None: ...
