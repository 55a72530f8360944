"""What simulations, hardware runs and recordings have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from actors.errors import InputError
from actors.geometry import Pose, View
from twin.control.brake import Brake
from twin.control.logbook import Logbook
from twin.control.overview import Gauges, Overview, Setting
from twin.control.requests import Request
from twin.control.surroundings import Surroundings
from twin.runtime.clock import Enough
from twin.scenario.scenario import Scenario

_SPARSE_FPS = 0.6  # a lull has a frame every 2 s at most


@dataclass(frozen=True, slots=True)
class Outcome:
    """`summary` is what `run --json` prints. A recording has none, nor has a run that never began."""

    summary: dict[str, Any] | None = None
    score: str = ""
    saved_in: Path | None = None


class Session(ABC):
    """Looking changes nothing. Use it in a `with`, or `close` it: that stops every device, and saves the run so far."""

    setting: Setting
    brake: Brake | None = None

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._nodes = scenario, {node.name: node for node in scenario.nodes}
        self._logbooks: defaultdict[str, Logbook] = defaultdict(Logbook)
        self._surroundings: defaultdict[str, Surroundings] = defaultdict(Surroundings)

    @property
    @abstractmethod
    def now_s(self) -> float: ...

    @property
    @abstractmethod
    def finished(self) -> bool: ...

    @abstractmethod
    def advance(self, seconds: float, enough: Enough | None = None) -> None:
        """Never past the end. It may break off when `enough` says so."""

    @abstractmethod
    def post(self, request: Request) -> None:
        """What it cannot do raises `InputError`, and changes nothing."""

    @abstractmethod
    def overview(self, node: str | None = None, *, hurried: bool = False) -> Overview:
        """Of the first node, unless another is named. When `hurried`, a timeline that is slow to make may be old."""

    def close(self, failure: BaseException | None = None) -> Outcome:
        """After a `failure`, no result is saved."""
        return Outcome()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        self.close(failure)

    def named(self, node: str | None) -> str:
        """That node, if there is one of the name, or with no name the first."""
        if node is not None and node not in self.setting.masts:
            raise InputError(f'there is no node "{node}" here: use one of {", ".join([*self.setting.masts][:10])}')
        return node or next(iter(self.setting.masts))

    def _logged_gauges(self, node: str, state: str) -> Gauges:
        """In a lull, fast mode skips frames that the node would analyse, and so they give no rate."""
        gauges = self._logbooks[node].gauges(self.now_s)
        sparse = (gauges.fps or 0) < min(_SPARSE_FPS, self._nodes[node].detector.max_fps / 2)
        return replace(gauges, fps=None) if sparse and self.setting.fast and state == "running" else gauges

    def _view(self, node: str, pose: Pose) -> View:
        """A real camera's picture has a size of its own."""
        seen, camera = self._logbooks[node].seen, self._nodes[node].camera
        size = seen.frame.view if seen else camera
        return View(size.width, size.height, camera.fov_deg, pose)
