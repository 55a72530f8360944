"""The airtime that one radio has spent in the last hour."""

import json
from collections import deque

_HOUR_S = 3600.0
_SLOT_S = 60.0  # packets this close share an entry, dated by the latest, so the ledger stays small


class AirtimeBudget:
    """Lets a burst of alerts through at once, yet keeps every sliding hour within the duty cycle."""

    def __init__(self, duty_cycle: float) -> None:
        self._allowance_s = duty_cycle * _HOUR_S
        self._spent: deque[tuple[float, float]] = deque()

    def wait_s(self, now_s: float, airtime_s: float) -> float:
        """How long until a packet of this length may start."""
        excess_s = sum(spent_s for _, spent_s in self._spent) + airtime_s - self._allowance_s
        free_s = now_s
        for ended_s, spent_s in self._spent:
            if excess_s <= 0:
                break
            excess_s, free_s = excess_s - spent_s, ended_s + _HOUR_S
        return max(0.0, free_s - now_s)

    def spend(self, now_s: float, airtime_s: float) -> None:
        while self._spent and self._spent[0][0] + _HOUR_S <= now_s:
            self._spent.popleft()
        ends_s = now_s + airtime_s
        if self._spent and self._spent[-1][0] // _SLOT_S == ends_s // _SLOT_S:
            airtime_s += self._spent.pop()[1]
        self._spent.append((ends_s, airtime_s))

    def dump(self) -> str:
        return json.dumps(sum(spent_s for _, spent_s in self._spent))

    def restore(self, now_s: float, dumped: str) -> None:
        """A node cannot tell how long it was off, so all that it had spent counts as spent just now."""
        self._spent = deque([(now_s, float(json.loads(dumped)))])
