"""What is wrong with the gateway itself. It is kept in memory, since the store may be what has failed."""

import time
from typing import TypeAlias

from actors.messages import DeviceState

Failing: TypeAlias = dict[str, str]
"""What is wrong with each device that has failed, by its name."""

_GRACE_S = 10.0  # assumed: long enough for a USB adapter to come back, and for a driver to reset its module


class Faults:
    """One thread notes them, and any may ask."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[float, str]] = {}

    def note(self, state: DeviceState) -> None:
        others = dict(self._open)
        since_s, _ = others.pop(state.device, (time.monotonic(), ""))
        self._open = others if state.working else {**others, state.device: (since_s, state.detail)}

    def now(self) -> set[str]:
        return set(self._open)

    def lasting(self) -> Failing:
        latest_s = time.monotonic() - _GRACE_S
        return {device: detail for device, (since_s, detail) in self._open.items() if since_s <= latest_s}
