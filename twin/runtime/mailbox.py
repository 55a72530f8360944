"""An actor's unread messages."""

from collections import Counter, deque

from actors.actor import Address, Message
from actors.messages import Alert, GivenUp, Received, Trouble

BOUND = 1024
HELD_BOUND = 1000  # the largest outbox; the rest is room for what comes while the backlog is read


class Mailbox:
    """The newest frame replaces an unread one. A full mailbox stops the run.

    While `held`, its owner waits for the store, reads nothing and is deaf. A packet's sender tries again, and one that
    had waited here would make its alert seem younger than it is. A held mailbox that is full gives up the oldest
    message of the commonest kind, and tells its owner how many were alerts.
    """

    def __init__(self, owner: Address) -> None:
        self.owner = owner
        self._unread: deque[Message] = deque()
        self.held, self._given_up = False, 0

    def __len__(self) -> int:
        return len(self._unread) + bool(self._given_up)

    def put(self, message: Message) -> None:
        if self.held and isinstance(message, Received):
            return
        if message.newest_wins and self._unread:
            self._unread = deque(other for other in self._unread if type(other) is not type(message))
        if self.held and len(self._unread) >= HELD_BOUND:
            self._give_up_one()
        if len(self._unread) >= BOUND:
            raise OverflowError(f"{self.owner.node}/{self.owner.actor} has {BOUND} unread messages")
        self._unread.append(message)

    def take(self) -> Message:
        if self._given_up:
            count, self._given_up = self._given_up, 0
            return GivenUp(count)
        return self._unread.popleft()

    def _give_up_one(self) -> None:
        kinds = [message.kind if isinstance(message, Alert | Trouble) else type(message) for message in self._unread]
        [(commonest, _)] = Counter(kinds).most_common(1)
        index = kinds.index(commonest)
        self._given_up += isinstance(self._unread[index], Alert | Trouble)
        del self._unread[index]
