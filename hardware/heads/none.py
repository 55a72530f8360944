"""No head: a camera on a fixed bracket."""

from collections.abc import Callable

from actors.actor import Move, Turn
from actors.geometry import Pose, wrap_deg
from actors.messages import Arrived, DeviceState
from actors.ports import Reply
from actors.settings import Settings
from hardware.address import options
from twin.scenario.head import Head, Pan, Tilt


class Bracket(Settings):
    pan_deg: Pan | None = None
    tilt_deg: Tilt | None = None


class NoHead:
    """It points where its URL says, or else where the first `Move` asks, as that of a fixed patrol does.

    Asked to point anywhere else, it reports that once and does not arrive, since a patrol would ask again at once.
    """

    name, reports_position = "none", False

    def __init__(self, url: str, settings: Head, now: Callable[[], float], tell: Reply) -> None:
        self._bracket, self._tell = self.require_form(url, settings), tell
        self._first: Move | None = None
        self.state = DeviceState("head", True)

    @classmethod
    def require_form(cls, url: str, settings: Head) -> Bracket:
        return options(Bracket, url.partition("?")[2], cls.name)

    def command(self, command: Move | Turn, reply: Reply) -> None:
        if isinstance(command, Move):
            self._first = self._first or command
        if isinstance(command, Move) and self._first and command.pose == self._first.pose:
            reply(Arrived(self.pose_at(0)))
        elif command != Turn(0) and self.state.working:
            self.state = DeviceState("head", False, 'there is no head to turn: set patrol.kind = "fixed"')
            self._tell(self.state)

    def pose_at(self, time_s: float) -> Pose:
        asked, (pan_deg, tilt_deg) = self._first.pose if self._first else Pose(), dict(self._bracket).values()
        return Pose(
            wrap_deg(asked.pan_deg if pan_deg is None else pan_deg),
            asked.tilt_deg if tilt_deg is None else tilt_deg,
            asked.zoom,
        )

    def close(self) -> None:
        pass
