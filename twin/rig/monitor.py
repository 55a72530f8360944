"""An observer of the outboxes, and of the troubles that reach the gateway."""

from collections import Counter, defaultdict

from actors.actor import Message
from actors.messages import Outbox, Reported, TroubleKind
from twin.scoring.result import ReceivedTrouble


class Monitor:
    def __init__(self) -> None:
        self.outboxes: Counter[str] = Counter()
        self.troubles: list[ReceivedTrouble] = []
        self._over: defaultdict[str, dict[TroubleKind, bool]] = defaultdict(dict)

    def __call__(self, now_s: float, node: str, message: Message) -> None:
        match message:
            case Outbox(waiting):
                self.outboxes[node] = waiting
            case Reported(name, told):
                self.troubles.append(ReceivedTrouble(told.kind, told.over, told.time_s, now_s, name, told.measurement))
                self._over[name][told.kind] = told.over

    def standing(self, node: str) -> tuple[TroubleKind, ...]:
        return tuple(kind for kind, over in self._over[node].items() if not over)
