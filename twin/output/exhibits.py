"""What a run keeps for its report beside the figures: the scenario, where the cameras pointed, and a few frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from actors.geometry import Box, Pose, View
from actors.objects.windows import Verdict
from twin.recording.header import Header

FORMAT = 1


class Tracked(NamedTuple):
    """`alerted` says that the alert named this track."""

    identity: int
    box: Box
    alerted: bool


@dataclass(frozen=True, slots=True)
class Still:
    """One analysed frame. It is of an `event` or of a false `alert`, by their index in the summary.

    `raised` says that the node raised the alert on it. `truth` is where the event's people or object really were, in
    the pixels of `view`. `jpeg` is in base64, and may be smaller than the view. Fast mode has none.
    """

    node: str
    time_s: float
    view: View
    raised: bool
    tracks: list[Tracked]
    windows: tuple[Verdict, ...] = ()
    truth: list[Box] = field(default_factory=list)
    jpeg: str | None = None
    smear_px: tuple[float, float] = (0.0, 0.0)
    event: int | None = None
    alert: int | None = None

    def __post_init__(self) -> None:
        if not min(self.view.width, self.view.height, self.view.fov_deg, self.view.pose.zoom) > 0:
            raise ValueError("no camera has such a view")


class Look(NamedTuple):
    """A pose, and the number of analysed frames that were taken near it."""

    pose: Pose
    frames: int


@dataclass(frozen=True, slots=True)
class Exhibits:
    """`header` is as in a recording, with the run's digest for `run`. `looks` are by node.

    `videos` has the SHA-256 of each video that the run wrote, by its name.
    """

    header: Header
    looks: dict[str, list[Look]] = field(default_factory=dict)
    stills: list[Still] = field(default_factory=list)
    videos: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT
