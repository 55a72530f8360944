"""A simulated Raspberry Pi."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from actors.actor import Message
from actors.messages import Vitals
from actors.ports import Done, Reply
from twin.devices.cores import Cores, Stage
from twin.devices.heat import clock_share
from twin.devices.meter import AIR_STEP_S, Draw, Meter
from twin.devices.profile import Origin, Profile
from twin.devices.workload import Workload
from twin.runtime.clock import Clock

_GOVERNOR_S = 0.5  # how often the clock of a working chip is set anew; an eighth of the quickest lag
_RESTART_BELOW_HALT_C = 20.0  # assumed


@dataclass(frozen=True, slots=True)
class BoardReport:
    """`load` is the share of the time with a job in hand, and `core_load` the share of all the cores' time."""

    name: str
    cooling: str
    load: float
    core_load: float
    peak_c: float
    throttled_s: float
    halts: int
    memory_mb: float
    memory_limit_mb: float
    figures: dict[str, tuple[float, Origin, tuple[float, float] | None]]
    """Value, origin and range of each figure that the run used."""
    cooling_origin: Origin


@dataclass(slots=True)
class _Job:
    stages: deque[Stage]
    finish: Callable[[], None] | None


class SimulatedBoard:
    """A job really runs, but its result is held for the profile's time. Jobs share the cores, and heat slows them.

    Networks run on `threads`. A video stream of `stream_mpx_s` is decoded all the time, whether or not its frames are
    wanted. When `stepped`, a result comes at once, and the work is done behind it.
    """

    def __init__(
        self,
        clock: Clock,
        profile: Profile,
        *,
        stepped: bool = False,
        cooling: str = "none",
        air_c: Callable[[float], float] = lambda time_s: 25.0,
        on_halt: Callable[[], None] | None = None,
        threads: int = 1,
        stream_mpx_s: float = 0.0,
    ) -> None:
        self._clock, self.profile, self._stepped, self._cooling = clock, profile, stepped, cooling
        self._on_halt = on_halt
        self._meter = Meter(profile, profile.cooled_by(cooling), air_c, clock.now_s)
        self._jobs: list[_Job] = []
        self._on, self._planned_s, self._plan_number = True, clock.now_s, 0
        self._workload = Workload(profile)
        self.worked = self._workload.totals
        """How much of each kind of work the jobs have brought."""
        self._carried: Draw | None = None
        stream = {"decode_mpx": stream_mpx_s} if stream_mpx_s else {}
        self._cores = Cores(profile, threads, stream)
        self._workload.add(stream)
        self._plan()

    def run(self, task: Callable[[], Done], reply: Reply) -> None:
        if self._on:
            done = task()
            self.spend(done.work, reply, done.result)

    def spend(self, work: Mapping[str, float], reply: Reply, result: Message) -> None:
        self._progress()
        if not self._on:
            return
        if self._carried:
            self._clock.after(0, reply, result)
            return
        self._workload.add(work)
        stages = self._cores.stages(work)
        if self._stepped or not stages:
            self._clock.after(0, reply, result)
        if self._stepped and self._jobs:
            self._jobs[0].stages += stages
        elif stages:
            self._jobs.append(_Job(stages, None if self._stepped else partial(reply, result)))
        self._plan()

    def carry(self, work_per_s: Mapping[str, float]) -> None:
        """Bear a steady load in place of all jobs, which then cost nothing more. An empty one ends that."""
        self._progress()
        self._carried = self._cores.mean(work_per_s) if work_per_s else None
        self._plan()

    def switch(self, on: bool) -> None:
        """Off, it drops the work in hand, draws nothing and cools."""
        self._progress()
        self._on = on
        if not on:
            self._stop()
            self._meter.draw = Draw(0.0, running=False)
        self._plan()

    @property
    def cool_enough(self) -> bool:
        """To start again after overheating."""
        return self._read(self._clock.now_s).heat.chip_c <= self.profile.halt_c.value - _RESTART_BELOW_HALT_C

    @property
    def throttled(self) -> bool:
        """When it last worked."""
        return clock_share(self.profile, self._meter.heat.chip_c) < 1

    def vitals(self) -> Vitals:
        return self._read(self._clock.now_s).heat.vitals(self.profile)

    def glance(self) -> tuple[Vitals, float]:
        """Its vitals, and how long it has had a job in hand. Unlike a reading, it never brings a halt to light."""
        meter = self._meter.ahead(self._clock.now_s)
        return meter.heat.vitals(self.profile), meter.busy_s

    def energy_j(self, until_s: float) -> float:
        """Since the start. `until_s` is now, or the end of the run."""
        return self._read(until_s).energy_j

    def report(self, until_s: float) -> BoardReport:
        meter, profile = self._read(until_s), self.profile
        used = self._workload.prices()
        used |= {key: getattr(profile, key) for key in ("idle_w", "one_core_w", "busy_w", "system_mb")}
        used |= {"halt_c": profile.halt_c} if meter.halts else {}
        return BoardReport(
            profile.name,
            self._cooling,
            load=meter.busy_s / (until_s or 1),
            core_load=meter.core_s / (until_s or 1) / profile.cores,
            peak_c=meter.peak_c,
            throttled_s=meter.throttled_s,
            halts=meter.halts,
            memory_mb=self._workload.memory_mb,
            memory_limit_mb=profile.memory_mb,
            figures={key: (figure.value, figure.origin, figure.range) for key, figure in used.items()},
            cooling_origin=meter.heat.cooling.origin,
        )

    def _read(self, until_s: float) -> Meter:
        """Only whole steps are kept, so that a run comes out the same however often it is read."""
        self._advance(self._clock.now_s // AIR_STEP_S * AIR_STEP_S)
        return self._meter.ahead(until_s)

    def _advance(self, until_s: float) -> None:
        self._meter.advance(until_s)
        if self._on and not self._meter.draw.running:
            self._on = False
            self._stop()
            if self._on_halt:
                self._clock.after(0, self._on_halt)

    def _stop(self) -> None:
        self._jobs, self._carried = [], None

    def _progress(self) -> None:
        now_s = self._clock.now_s
        self._advance(now_s)
        for job in self._jobs:
            job.stages[0].left_s -= job.stages[0].rate * (now_s - self._planned_s)
        self._planned_s = now_s

    def _plan(self) -> None:
        """Share the cores among the jobs in hand, and wake when the first will be done."""
        self._plan_number += 1
        if not self._on:
            return
        if stages := [job.stages[0] for job in self._jobs]:
            self._meter.draw = self._cores.share(stages, clock_share(self.profile, self._meter.heat.chip_c))
            wait_s = min(_GOVERNOR_S, *(stage.left_s / stage.rate for stage in stages))
            self._clock.after(max(wait_s, 0), self._wake, self._plan_number)
        else:
            self._meter.draw = self._carried or self._cores.idle

    def _wake(self, plan_number: int) -> None:
        if plan_number != self._plan_number:
            return
        self._progress()
        for job in self._jobs:
            if job.stages[0].left_s < 1e-7:
                job.stages.popleft()
        finished, self._jobs = [job for job in self._jobs if not job.stages], [job for job in self._jobs if job.stages]
        self._plan()
        for job in finished:
            if job.finish:
                job.finish()
