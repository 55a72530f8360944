"""A simulated Raspberry Pi."""

from collections import Counter
from collections.abc import Callable, Mapping

from actors.actor import Message
from actors.ports import Done, Reply
from twin.devices.profile import Profile
from twin.runtime.clock import Clock


class SimulatedBoard:
    """A job really runs, but its result is held for the profile's time. Jobs queue for the one CPU.

    When `stepped`, the work is counted but takes no time.
    """

    def __init__(self, clock: Clock, profile: Profile, *, stepped: bool = False) -> None:
        self._clock, self.profile, self._stepped = clock, profile, stepped
        self._free_s = self._worked_s = 0.0
        self.kinds_of_work: Counter[str] = Counter()

    def run(self, task: Callable[[], Done], reply: Reply) -> None:
        done = task()
        self.spend(done.work, reply, done.result)

    def spend(self, work: Mapping[str, float], reply: Reply, result: Message) -> None:
        duration_s, now_s = self.profile.duration_s(work), self._clock.now_s
        self._worked_s += duration_s
        self.kinds_of_work.update(work.keys())
        self._free_s = max(self._free_s, now_s) + (0 if self._stepped else duration_s)
        self._clock.after(self._free_s - now_s, reply, result)

    def busy_s(self, until_s: float) -> float:
        return min(self._worked_s - max(0.0, self._free_s - until_s), until_s)

    def energy_j(self, until_s: float) -> float:
        idle_w, busy_w = self.profile.idle_w.value, self.profile.busy_w.value
        return idle_w * until_s + (busy_w - idle_w) * self.busy_s(until_s)
