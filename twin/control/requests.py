"""What can be posted to a session, beside the commands of `twin.recording.commands`."""

from dataclasses import dataclass
from typing import TypeAlias

from twin.recording.commands import FaultAdded, PersonAdded, Steered


@dataclass(frozen=True, slots=True)
class Nudge:
    """Steers so many steps from where it was last sent. A step is a sixth of the view, or a third more zoom."""

    node: str
    right: float = 0
    up: float = 0
    closer: float = 0


@dataclass(frozen=True, slots=True)
class Intrusion:
    """Adds someone who `does` one of the kinds of `incidents`, in this node's view if there is room there."""

    node: str
    does: str
    zone: str | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """To a node's next analysed frame or, in a recording, back to the one before. A run waits only some seconds."""

    node: str
    back: bool = False


@dataclass(frozen=True, slots=True)
class Seek:
    time_s: float
    relative: bool = False


Request: TypeAlias = Nudge | Intrusion | Step | Seek | Steered | PersonAdded | FaultAdded
