"""A run's folder, read back. Nothing in it is executed."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from actors.errors import InputError
from actors.messages import Alert
from actors.settings import LONGEST_S
from twin.devices.profile import Profile, load_profile
from twin.live.result import DeviceNews
from twin.output import exhibits
from twin.output.exhibits import Exhibits, Look, Still
from twin.output.names import EXHIBITS, SERIES, SUMMARY
from twin.output.saved import read_saved
from twin.recording.header import FILE as RECORDING
from twin.recording.restoring import restore
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.scoring.events import Event, ReceivedAlert
from twin.scoring.result import FORMAT, NodeResult, Reading, ReceivedTrouble, UserCommand
from twin.wording import moment_text


class Summary(BaseModel):
    """summary.json, with the keys of a simulated run or those of a `live` one. A real camera has no `events`."""

    model_config = ConfigDict(allow_inf_nan=False)

    name: str = Field(alias="scenario")
    seed: int
    length_s: Annotated[float, Field(gt=0, le=2 * LONGEST_S)]
    frames: int
    events: list[Event] | None
    alerts: list[ReceivedAlert]
    troubles: list[ReceivedTrouble]
    airtime_s: float
    nodes: list[NodeResult] = []
    commands: list[UserCommand] = []
    fast: bool = False
    digest: str = ""
    live: bool = False
    node: str = ""
    devices: dict[str, str] = {}
    fps: float = 0.0
    packets: int = 0
    peak_c: float | None = None
    throttled: bool | None = None
    lag_s: float | None = None
    waiting: list[Alert] = []
    device_news: list[DeviceNews] = []
    notes: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _one_length(cls, tree: dict[str, Any]) -> dict[str, Any]:
        return tree | {"length_s": tree["seconds" if tree.get("live") else "simulated_s"]}

    @field_validator("nodes", mode="before")
    @classmethod
    def _series_come_later(cls, nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [node | {"series": []} for node in nodes]

    @model_validator(mode="after")
    def _outcomes_are_whole(self) -> Self:
        if any((event.latency_s if event.alerted else event.miss_cause) is None for event in self.events or ()):
            raise ValueError("an event is neither caught nor missed")
        return self


class _Series(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    nodes: dict[str, list[Reading]]

    @field_validator("nodes", mode="before")
    @classmethod
    def _by_row(cls, nodes: Any) -> dict[str, list[dict[str, Any]]]:
        return {
            name: [dict(zip(columns, row, strict=True)) for row in zip(*dict(columns).values(), strict=True)]
            for name, columns in dict(nodes).items()
        }


@dataclass(frozen=True, slots=True)
class SavedRun:
    """Each of the summary's nodes has its series. `gaps` say, in sentences, what the folder lacks.

    `missing` are the files that the scenario named and this machine lacks. `profiles` are by node.
    """

    folder: Path
    summary: Summary
    written: datetime | None = None
    scenario: Scenario | None = None
    missing: list[str] = field(default_factory=list)
    profiles: dict[str, Profile] = field(default_factory=dict)
    looks: dict[str, list[Look]] = field(default_factory=dict)
    stills: list[Still] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def start(self) -> datetime | None:
        return self.scenario.start_moment if self.scenario else None

    @property
    def settings(self) -> dict[str, Node]:
        return {node.name: node for node in self.scenario.nodes} if self.scenario else {}

    def when(self, time_s: float) -> str:
        return moment_text(time_s, self.start, self.summary.length_s)


def read_summary(path: Path) -> Summary:
    return read_saved(path, FORMAT, Summary, "run")


def read_run(place: str | Path) -> SavedRun:
    """From a run's folder, or a summary such as one of a sweep's runs. Files beside the summary may be absent."""
    path = Path(place, SUMMARY) if Path(place).is_dir() else Path(place)
    run = SavedRun(path.parent, read_summary(path))
    if path.name != SUMMARY:
        return replace(run, gaps=["Only the run's summary is kept, so there is no site plan, picture or chart."])
    if run.summary.nodes and (run.folder / SERIES).exists():
        series = read_saved(run.folder / SERIES, FORMAT, _Series, "run").nodes
        for node in run.summary.nodes:
            node.series.extend(series.get(node.name, ()))
    elif run.summary.nodes:
        run.gaps.append(f"The folder has no {SERIES}, so there are no charts over time.")
    return _with_exhibits(run)


def _with_exhibits(run: SavedRun) -> SavedRun:
    """Failing those, a recording holds the scenario."""
    if (path := run.folder / EXHIBITS).exists():
        kept = read_saved(path, exhibits.FORMAT, Exhibits, "run")
        if kept.header.run != run.summary.digest:
            raise InputError(f"{path} is of another run than the {SUMMARY} beside it: remove it, or run again")
    elif (path := run.folder / RECORDING).exists():
        from twin.recording.reader import open_recording  # It loads every actor.

        kept = Exhibits(open_recording(path).header)
        run.gaps.append(f"The folder has no {EXHIBITS}, so there are no simulated pictures: run again for those.")
    else:
        return replace(run, gaps=[*run.gaps, f"The folder has no {EXHIBITS}, so there is no site plan or picture."])
    run = replace(run, written=kept.header.began, looks=kept.looks, stills=kept.stills)
    with TemporaryDirectory() as scratch:
        try:
            scenario, missing = restore(kept.header, path, Path(scratch))
        except InputError:
            return replace(run, gaps=[*run.gaps, "The run's scenario does not load here, so there is no site plan."])
        profiles = {node.name: load_profile(node.board) for node in scenario.nodes}
    return replace(run, scenario=scenario, missing=missing, profiles=profiles)
