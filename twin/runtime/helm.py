"""Who steers a head: the node's actors, or a user who has taken over."""

from collections.abc import Callable
from dataclasses import replace

from actors.actor import Move, Turn
from actors.ports import Reply


class Helm:
    """While a user's command is `held`, the actors' go no further. The last of them is taken up again afterwards."""

    def __init__(self, drive: Callable[[Move | Turn, Reply], None], soon: Callable[..., None]) -> None:
        self._drive, self._soon = drive, soon
        self.held: Move | Turn | None = None
        self._wanted: tuple[Move | Turn, Reply] | None = None
        self._last_move: Move | None = None

    def ask(self, command: Move | Turn, reply: Reply) -> None:
        """For an actor."""
        self._wanted = command, reply
        if isinstance(command, Move):
            self._last_move = command
        self._resume()

    def take(self, command: Move | Turn | None) -> None:
        """For a user. `None` hands the head back."""
        held, self.held = self.held, command
        if command:
            self._drive(command, lambda arrived: None)
        elif isinstance(held, Move) and self._last_move and self._wanted and isinstance(self._wanted[0], Turn):
            # A turn sets neither the tilt nor the zoom, so those are put back first.
            pose = replace(self._last_move.pose, pan_deg=held.pose.pan_deg)
            self._drive(Move(pose), lambda arrived: self._soon(self._resume))
        elif held:
            self._resume()

    def forget(self) -> None:
        """The actors are gone."""
        self._wanted = self._last_move = None

    def _resume(self) -> None:
        if self._wanted and not self.held:
            self._drive(*self._wanted)
