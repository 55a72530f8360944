"""Plays a session at a chosen speed, and answers a display that is somewhere else."""

import math
import queue
import time
from collections.abc import Callable
from dataclasses import dataclass

from actors.errors import InputError
from twin.control.overview import Overview
from twin.control.rates import Rates
from twin.control.requests import Request
from twin.control.session import Session

_SLICE_S = 0.05  # of the host's time, between looks at the clock
_MOST_OWED_S = 0.5  # a host that falls farther behind does not hurry to catch up
_FASTEST_PLAYBACK = 4096.0


@dataclass(frozen=True, slots=True)
class Pace:
    """An infinite `speed` is flat out. A run on the wall clock ignores it."""

    speed: float = 1.0
    paused: bool = False


@dataclass(frozen=True, slots=True)
class Look:
    """Asks for one `Shown`, as soon as anything has changed."""

    node: str | None = None


@dataclass(frozen=True, slots=True)
class Shown:
    """`speed` is the one achieved."""

    overview: Overview
    speed: float


@dataclass(frozen=True, slots=True)
class Refused:
    reason: str


Asked = Request | Pace | Look


class Player:
    """It starts paused. Each request is answered with a `Shown` or a `Refused`, and `None` ends it."""

    def __init__(
        self, session: Session, asked: queue.SimpleQueue[Asked | None], tell: Callable[[object], None]
    ) -> None:
        self._session, self._asked, self._tell = session, asked, tell
        self._paced = "pace" in session.setting.abilities
        self._pace, self._node = Pace(paused=self._paced), next(iter(session.setting.masts))
        self._wanted, self._changed = False, True
        self._ticked_s, self._owed_s = time.monotonic(), 0.0
        self._played_s, self._covered_s, self._speeds = 0.0, 0.0, Rates()

    def play(self) -> None:
        while True:
            try:
                asked = self._asked.get(timeout=self._idle_s())
            except queue.Empty:
                pass
            else:
                if asked is None:
                    return
                self._answer(asked)
            if self._asked.empty():
                if self._wanted and self._changed:
                    self._show()
                self._advance()

    @property
    def _playing(self) -> bool:
        return not (self._pace.paused or self._session.finished)

    def _idle_s(self) -> float | None:
        if self._wanted and self._changed:
            return 0
        if not self._playing:
            return None
        return _SLICE_S if self._paced and not self._owed_s else 0

    def _answer(self, asked: Asked) -> None:
        if not self._playing:
            self._ticked_s = time.monotonic()
        if isinstance(asked, Look):
            self._changed |= asked.node not in (None, self._node)
            self._node = asked.node or self._node
        elif isinstance(asked, Pace):
            self._pace, self._owed_s, self._changed = asked if self._paced else self._pace, 0.0, True
        else:
            try:
                self._session.post(asked)
            except InputError as error:
                return self._tell(Refused(str(error)))
            self._changed = True
        self._wanted = True

    def _advance(self) -> None:
        session, now_s = self._session, time.monotonic()
        elapsed_s, self._ticked_s = now_s - self._ticked_s, now_s
        if not self._playing:
            return
        speed = min(self._pace.speed, _FASTEST_PLAYBACK if "seek" in session.setting.abilities else math.inf)
        due_s = min(self._owed_s + elapsed_s * speed, _MOST_OWED_S * speed) if speed < math.inf else math.inf
        before_s = session.now_s
        if self._paced:
            session.advance(due_s, lambda: not self._asked.empty() or time.monotonic() > now_s + _SLICE_S)
        else:
            session.advance(_SLICE_S / 2)
        covered_s = session.now_s - before_s
        self._owed_s = due_s - covered_s if due_s - covered_s > 1e-6 else 0.0
        self._played_s, self._covered_s, self._changed = self._played_s + elapsed_s, self._covered_s + covered_s, True

    def _show(self) -> None:
        speed = self._speeds.per_s(self._played_s, {"": self._covered_s})[""]
        self._tell(Shown(self._session.overview(self._node, hurried=self._playing), speed))
        self._wanted = self._changed = False
