"""What the drivers share: a thread that talks to the module by deadlines, and starts again after any failure."""

import threading
import time
from abc import abstractmethod
from collections import deque
from typing import ClassVar

from actors.actor import Transmit
from actors.messages import DeviceState, Received, Transmitted
from actors.ports import Reply
from hardware.address import parse, serial_path
from hardware.radios.address import Options
from hardware.radios.port import ClosedError, ModulePort
from twin.scenario.radio import Radio

TRIES = 3  # of a command that is safe to repeat
_FRESH_S = 3.0  # a packet states its alert's age, so one that has waited longer is left to the uplink's next try
RARELY_S = 600.0


class ModuleError(Exception):
    """The port works and the module does not. The text follows the port's name, and ends in a cure."""


class RefusedError(ModuleError):
    """A setting did not take. Trying again may write the module's flash, so it is seldom done."""


class SerialRadio(ModulePort):
    """A packet goes to the module once or not at all. Trying again is for the uplink, which counts the airtime.

    A subclass's methods run on the driver's thread only.
    """

    longest_pause_s: ClassVar[float] = 30.0
    """Between attempts to reach a module that does not answer."""

    def __init__(self, url: str, settings: Radio, tell: Reply, options: Options, baud: int, most_bytes: int) -> None:
        super().__init__(serial_path(parse(url)), baud)
        self._modulation, self._most_bytes, self._tell = settings.modulation, most_bytes, tell
        self._timeout_s, self._check_s = options.timeout, options.check
        self._waiting: deque[tuple[float, Transmit, Reply]] = deque()
        self._lock = threading.Lock()
        self._listener: Reply = lambda _: None
        self._said: DeviceState | None = None
        self._down, self._check_at_s, self._description = False, 0.0, ""
        self._thread = threading.Thread(target=self._run, name="radio", daemon=True)

    def transmit(self, request: Transmit, reply: Reply) -> None:
        with self._lock:
            if not self._down:
                self._waiting.append((time.monotonic(), request, reply))
                return self._wake()
        reply(Transmitted())

    def listen(self, reply: Reply) -> None:
        self._listener = reply

    def close(self) -> None:
        self._closed.set()
        self._wake()
        self._thread.join()

    @abstractmethod
    def _set_up(self) -> str:
        """Give the module its settings, see that they took, and describe it."""

    @abstractmethod
    def _check(self) -> None:
        """See that it still answers and has its settings."""

    @abstractmethod
    def _send(self, packet: bytes, airtime_s: float) -> None:
        """Return when the packet has left."""

    def _before_sending(self) -> None:
        """A module that was reset unseen would send on its factory frequency, and perhaps for far longer."""
        self._check()

    def _attend(self) -> None:
        """Do what the bytes taken in call for. Most modules listen unasked."""

    def _heard(self, packet: bytes, rssi_dbm: float | None) -> None:
        self._listener(Received(packet, rssi_dbm))

    def _check_soon(self) -> None:
        self._check_at_s = 0.0

    def _run(self) -> None:
        try:
            while not self._closed.is_set():
                try:
                    with self._reading():
                        self._keep_up()
                except ConnectionError as error:
                    self._fail(str(error))
                    self._closed.wait(self._timeout_s)
        except ClosedError:
            pass
        except Exception as error:
            self._fail(f"the driver of {self._line.name} stopped on {error!r}: restart it")
            raise
        finally:
            self._refuse_packets()
            for pin in self._pins:
                pin.close()

    def _keep_up(self) -> None:
        pause_s = self._timeout_s
        while True:
            try:
                self._description = f"{self._line.name}: {self._set_up()}"
                self._down, self._check_at_s, pause_s = False, time.monotonic() + self._check_s, self._timeout_s
                self._say(True, self._description)
                while True:
                    self._take_turn()
            except ModuleError as error:
                self._fail(f"the radio on {self._line.name} {error}")
                self._rest(RARELY_S if isinstance(error, RefusedError) else pause_s)
                pause_s = min(2 * pause_s, self.longest_pause_s)

    def _take_turn(self) -> None:
        self._attend()
        if self._waiting:
            asked_s, request, reply = self._waiting[0]  # if this fails, it is answered with the rest
            self._send_if_fit(request, asked_s)
            self._waiting.popleft()
            reply(Transmitted())
        elif (left_s := self._check_at_s - time.monotonic()) > 0:
            self._take_in(left_s)
        else:
            self._check_at_s = time.monotonic() + self._check_s
            self._check()

    def _send_if_fit(self, request: Transmit, asked_s: float) -> None:
        name, size = self._line.name, len(request.packet)
        airtime_s = self._modulation.packet_s(size)
        if request.modulation.tuning != self._modulation.tuning or request.modulation.packet_s(size) < airtime_s:
            return self._say(False, f"the radio on {name} has one modulation: give all nodes the same `radio` settings")
        if not 0 < size <= self._most_bytes:
            return self._say(False, f"the radio on {name} takes 1 to {self._most_bytes} bytes, not {size}")
        self._before_sending()
        if time.monotonic() - asked_s <= _FRESH_S:
            self._send(request.packet, airtime_s)
            self._say(True, self._description)

    def _fail(self, detail: str) -> None:
        self._refuse_packets()
        self._say(False, detail)

    def _refuse_packets(self) -> None:
        with self._lock:
            self._down, dropped, self._waiting = True, self._waiting, deque()
        for _, _, reply in dropped:
            reply(Transmitted())

    def _say(self, working: bool, detail: str) -> None:
        if (state := DeviceState("radio", working, detail)) != self._said:
            self._said = state
            self._tell(state)
