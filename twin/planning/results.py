"""A plan's result, which is also the format of plan.json."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from twin.sweeps.figures import Figures, Run
from twin.sweeps.intervals import Estimate
from twin.sweeps.results import read_from

FORMAT = 1
FILE, SITE_FILE = "plan.json", "site.toml"

Requirement: TypeAlias = Literal["caught", "false_alerts_per_day", "days_without_sun"]


@dataclass(frozen=True, slots=True)
class Check:
    """One requirement against one design. It is `met` by the measured value, and `shown` by the whole interval.

    `found` is `None` where nothing could be measured: no events, or no battery.
    """

    requirement: Requirement
    needed: float
    found: Estimate | None
    met: bool
    shown: bool


@dataclass(frozen=True, slots=True)
class Candidate:
    """A design as one stage judged it. `picks` has the name of the option taken for each choice.

    Its runs stop as soon as it cannot pass, so the figures of one that has not `passed` are rough, and err low.
    One that is not `decided` was set aside for better bets. `error` says why it could not be built or run.
    """

    picks: dict[str, str]
    changes: dict[str, Any]
    price: float
    passed: bool
    checks: list[Check]
    figures: Figures | None
    runs: list[Run]
    error: str | None = None
    decided: bool = True


@dataclass(frozen=True, slots=True)
class Plan:
    """`searched` is in the order of trying. `confirmed` were run on fresh seeds with the real networks, in
    turn. With no winner, `binding` names the requirements in the way, and `nearest` came closest.

    `designs` counts the whole space, and `cheaper_untried` the undecided ones that might still beat the winner.
    `verdict` and `notes` are sentences to show.
    """

    scenario: str
    requirements: dict[str, float]
    within_s: float | None
    designs: int
    fast: bool
    search_seeds: list[int]
    confirm_seeds: list[int]
    searched: list[Candidate]
    confirmed: list[Candidate]
    winner: Candidate | None
    nearest: Candidate | None
    binding: list[Requirement]
    cheaper_untried: int
    verdict: str
    notes: list[str]

    @property
    def search_runs(self) -> int:
        return sum(len(candidate.runs) for candidate in self.searched)

    @property
    def confirm_runs(self) -> int:
        return sum(len(candidate.runs) for candidate in self.confirmed)

    def summary(self) -> dict[str, Any]:
        """What `plan --json` prints and plan.json holds."""
        return {"format": FORMAT, **asdict(self)}


def read_plan(folder: str | Path) -> Plan:
    """From a plan's folder, or its plan.json."""
    return read_from(Path(folder), FILE, FORMAT, Plan)
