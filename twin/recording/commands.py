"""What a user does to a run while it is under way. Observers hear of each from the station `USER`."""

from collections.abc import Sequence
from dataclasses import dataclass

from actors.actor import Message, Move, Turn
from twin.runtime.station import Observer
from twin.scenario.faults import Fault
from twin.scenario.people import Person
from twin.scoring.result import UserCommand
from twin.wording import span, spoken

USER = "user"


@dataclass(frozen=True, slots=True)
class Command(Message):
    """As text, each says what was done."""


@dataclass(frozen=True, slots=True)
class Steered(Command):
    """`None` hands the head back to the patrol."""

    node: str
    command: Move | Turn | None

    def __str__(self) -> str:
        match self.command:
            case Move(to):
                return f"{self.node} steered to pan {to.pan_deg:z.0f}°, tilt {to.tilt_deg:z.0f}°, zoom {to.zoom:.1f}"
            case Turn(speed_deg_s):
                return f"{self.node} turned at {speed_deg_s:g}°/s"
        return f"{self.node} back on patrol"


@dataclass(frozen=True, slots=True)
class PersonAdded(Command):
    person: Person

    def __str__(self) -> str:
        return f"intruder added: {spoken(self.person.does)}"


@dataclass(frozen=True, slots=True)
class FaultAdded(Command):
    fault: Fault

    def __str__(self) -> str:
        return f"fault added: {fault_text(self.fault)}" + (f" for {span(s)}" if (s := self.fault.duration) else "")


def fault_text(fault: Fault) -> str:
    return spoken(fault.kind) + f" at {fault.node}" * bool(fault.node)


class CommandLog(list[UserCommand]):
    """The commands of one run, for its result."""

    def announce(self, now_s: float, command: Command, observers: Sequence[Observer]) -> None:
        self.append(UserCommand(now_s, str(command)))
        for observe in observers:
            observe(now_s, USER, command)
