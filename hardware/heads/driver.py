"""What the drivers of all heads share: a thread, the watch on the connection, and the stop at the end."""

import atexit
import math
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, Generic, TypeVar

from actors.actor import Move, Turn
from actors.errors import InputError
from actors.geometry import Pose
from actors.messages import Arrived, DeviceState
from actors.ports import Reply
from hardware.address import PLACEHOLDER, Address, options, parse
from hardware.heads.gearing import Gearing
from hardware.heads.pilot import Pilot
from hardware.heads.unit import Unit
from hardware.heads.wire import STILL, Answered, Finished, Lost, News, Position, Report, Restarted, Wire
from twin.scenario.head import Head

_Unit = TypeVar("_Unit", bound=Unit)

_RESTING_POLLS = 4  # a head at rest is asked this many times less often
_GREET_S = 1.0
_FIRST_REPORT_S = 1.5  # from a head's first sign of life to its position, if it has one to give


class Driver(Generic[_Unit]):
    """A `HeadDriver` but for its wire. While the head is away, the last command waits for it.

    `state` is the last that was told, or `None` until the head has answered or failed to.
    """

    UNIT: type[_Unit]
    STARTS_S: ClassVar[float] = 0
    """How much longer than `timeout` the first answer may take."""

    def __init__(self, url: str, settings: Head, now: Callable[[], float], tell: Reply) -> None:
        address, self.unit = self._read(url)
        self.name, self._now, self._tell = address.name, now, tell
        self._inbox: queue.SimpleQueue[News | tuple[Move | Turn, Reply] | None] = queue.SimpleQueue()
        gearing = Gearing(self.unit, settings)
        self._wire = self._connect(address, gearing, self._inbox.put)
        self._pilot, self._piloting = Pilot(self._wire, gearing, settings, self._arrive), threading.RLock()
        self._command: Move | Turn | None = None
        self._reply: Reply | None = None
        self._heard_s = time.monotonic() + self.STARTS_S
        self._asked_s = self._greeted_s = -math.inf
        self._ready_s = math.inf  # when commands may go out
        self._unsent = self._ever_heard = False
        self._lost = self._refusal = ""
        self.state: DeviceState | None = None
        self._worker = threading.Thread(target=self._work, name="head", daemon=True)
        self._worker.start()
        atexit.register(self.close)

    @classmethod
    def require_form(cls, url: str, settings: Head) -> None:
        """A 1 will do for a login, a host or a port, but not for every option."""
        place, _, query = url.partition("?")
        if PLACEHOLDER.search(query):
            cls._read(PLACEHOLDER.sub("1", place))
        else:
            Gearing(cls._read(PLACEHOLDER.sub("1", url))[1], settings)

    @classmethod
    def _read(cls, url: str) -> tuple[Address, _Unit]:
        if not (address := parse(url)).scheme:
            raise InputError("a head's URL says where it is: write, say, visca:///dev/ttyUSB0 or onvif://192.168.0.90")
        cls._require_place(address)
        return address, options(cls.UNIT, address.query, address.name)

    @staticmethod
    def _require_place(address: Address) -> None:
        """The host or the port that this protocol needs."""

    def command(self, command: Move | Turn, reply: Reply) -> None:
        self._inbox.put((command, reply))

    def pose_at(self, time_s: float) -> Pose:
        with self._piloting:
            return self._pilot.where.pose_at(time_s - self._now() + time.monotonic())

    @property
    def reports_position(self) -> bool:
        """If not, poses are dead reckoning."""
        return self._pilot.where.has_feedback(time.monotonic())

    def close(self) -> None:
        atexit.unregister(self.close)
        self._inbox.put(None)
        self._worker.join()

    def _connect(self, address: Address, gearing: Gearing, report: Report) -> Wire:
        raise NotImplementedError

    def _work(self) -> None:
        try:
            self._wire.drive(STILL)  # the last program to use it may have been killed in mid-turn
            due_s = 0.0
            while True:
                with suppress(queue.Empty):
                    if (item := self._inbox.get(timeout=max(due_s - time.monotonic(), 0))) is None:
                        return
                    with self._piloting:
                        self._take(item, time.monotonic())
                with self._piloting:
                    due_s = self._tick(time.monotonic())
        except Exception as error:
            self._tell(DeviceState("head", False, f"{self.name}: its driver failed with {type(error).__name__}"))
            raise
        finally:
            self._wire.drive(STILL)
            self._wire.close()

    def _take(self, item: News | tuple[Move | Turn, Reply], now_s: float) -> None:
        match item:
            case (command, reply):
                self._command, self._reply, self._unsent = command, reply, True
                return
            case Lost(detail):
                self._heard_s = now_s
                self._lose(now_s, detail)
                return
            case Position() if self.unit.position:
                self._pilot.where.hear(item)
            case Answered(refusal) if refusal:
                self._refusal = f" (it said: {refusal})"
            case Finished():
                self._pilot.finish()
                self._asked_s = -math.inf
            case Restarted():
                self._greeted_s, self._ready_s, self._unsent = -math.inf, math.inf, True
                return
        if self._lost and not self._wire.answers and not self._ever_heard:
            self._unsent = True  # what was sent blind may have gone nowhere
        self._heard_s, self._ever_heard, self._lost = now_s, True, ""
        self._ready_s = min(self._ready_s, now_s + _FIRST_REPORT_S * self.unit.position)

    def _tick(self, now_s: float) -> float:
        unit, pilot = self.unit, self._pilot
        if math.isinf(self._ready_s) and now_s - self._greeted_s >= _GREET_S:
            self._greeted_s = now_s
            self._wire.greet()
        if now_s - self._heard_s > unit.timeout:
            silence = f"{self.name} does not answer: check its power, the cable and the address"
            if self._wire.answers or self._ever_heard:
                self._lose(now_s, self._lost or silence)
            elif math.isinf(self._ready_s):  # many cheap heads only listen
                cure = "add position=false if it never reports, and go_to=false if it can only be driven"
                self._lost, self._ready_s = f"{silence}, or {cure}", now_s
        if now_s >= self._ready_s or (self._ready_s < math.inf and pilot.where.knows_all(now_s)):
            if self._unsent and self._command:
                self._unsent, self._refusal = False, ""
                pilot.start(now_s, self._command)
            due_s = pilot.tick(now_s)
        else:
            due_s = self._ready_s
        poll_s = min(unit.poll * (1 if pilot.busy or self._unsent else _RESTING_POLLS), unit.timeout / 3, 1.0)
        if now_s - self._asked_s >= poll_s:
            self._asked_s = now_s
            self._wire.ask()
        self._publish()
        return min(due_s, self._asked_s + poll_s)

    def _lose(self, now_s: float, detail: str) -> None:
        if self._ready_s < math.inf:
            self._pilot.halt(now_s)
        self._lost, self._ready_s, self._unsent = detail, math.inf, True

    def _publish(self) -> None:
        fault = self._pilot.fault
        detail = self._lost or (fault and f"{self.name} {fault}{self._refusal}")
        was_working = self.state is None or self.state.working
        if was_working == bool(detail):
            self.state = DeviceState("head", not detail, detail or f"{self.name} works again")
            self._tell(self.state)
        elif self.state is None and self._ever_heard:
            self.state = DeviceState("head", True)

    def _arrive(self, pose: Pose) -> None:
        reply, self._reply = self._reply, None
        if reply:
            reply(Arrived(pose))
