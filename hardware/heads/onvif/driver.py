"""An ONVIF head."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from actors.errors import InputError
from hardware.address import Address
from hardware.heads.driver import Driver
from hardware.heads.gearing import Codes, Gearing, Motor, Triple
from hardware.heads.onvif.session import Session, Unusable, refusal
from hardware.heads.onvif.unit import OnvifUnit, Spaces
from hardware.heads.wire import STILL, Answered, Lost, Position, Report, Wire

_Request: TypeAlias = Callable[[Session], Awaitable[None]]

_LOGIN_S = 30.0  # most of it is for reading the WSDL files on a slow board
_RETRY_S = 0.5
_REFUSED_RETRY_S = 60.0  # cameras lock an account after a few wrong passwords in a row
_CLOSE_S = 1.5


class OnvifHead(Driver[OnvifUnit]):
    UNIT, STARTS_S = OnvifUnit, _LOGIN_S

    @staticmethod
    def _require_place(address: Address) -> None:
        if not address.host:
            raise InputError("onvif:// lacks the camera's host: write onvif://user:password@192.168.0.90")

    def _connect(self, address: Address, gearing: Gearing, report: Report) -> Wire:
        return _OnvifWire(address, self.unit, gearing, report)


class _OnvifWire:
    """Orders go one after another, questions beside them, and a stop beside both, on a connection of its own."""

    finishes, answers = False, True

    def __init__(self, address: Address, unit: OnvifUnit, gearing: Gearing, report: Report) -> None:
        self._address, self._unit, self._gearing, self._report = address, unit, gearing, report
        self._spaces, self.goes_to = Spaces(unit, gearing), unit.go_to
        self._session: Session | None = None
        self._order: _Request | None = None
        self._stops: set[asyncio.Task[None]] = set()
        self._sending = False
        self._ordered, self._asked, self._closing = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._run(),), daemon=True)
        self._thread.start()

    def greet(self) -> None:
        pass

    def go(self, target: Triple) -> None:
        pan, tilt, zoom = (self._spaces.position(motor, target[motor]) for motor in Motor)
        speed = self._velocity(self._gearing.top_codes)
        self._loop.call_soon_threadsafe(self._queue, lambda session: session.go((pan, tilt, zoom), speed))

    def drive(self, codes: Codes) -> None:
        if codes == STILL:
            self._loop.call_soon_threadsafe(self._stop)
        else:
            self._loop.call_soon_threadsafe(self._queue, lambda session: session.drive(self._velocity(codes)))

    def ask(self) -> None:
        self._loop.call_soon_threadsafe(self._asked.set)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._loop.close()

    def _velocity(self, codes: Codes) -> Triple:
        pan, tilt, zoom = (self._spaces.velocity(motor, codes[motor]) for motor in Motor)
        return pan, tilt, zoom

    def _queue(self, order: _Request) -> None:
        self._order = order
        self._ordered.set()

    def _stop(self) -> None:
        self._order = None
        task = asyncio.create_task(self._send(Session.stop))
        self._stops.add(task)
        task.add_done_callback(self._stops.discard)
        if self._sending:  # the order that is under way could land after this stop
            self._queue(Session.stop)

    async def _run(self) -> None:
        tasks = [asyncio.create_task(work()) for work in (self._stay_connected, self._obey)]
        await self._closing.wait()
        until_s = time.monotonic() + _CLOSE_S
        while (self._stops or self._order or self._sending) and time.monotonic() < until_s:
            await asyncio.sleep(0.01)
        for task in (tasks := [*tasks, *self._stops]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._session:
            await self._session.close()

    async def _obey(self) -> None:
        while await self._ordered.wait():
            self._ordered.clear()
            await asyncio.gather(*self._stops)
            if order := self._order:
                self._order, self._sending = None, True
                await self._send(order)
                self._sending = False

    async def _send(self, request: _Request) -> None:
        try:
            if self._session:
                await asyncio.wait_for(request(self._session), self._unit.timeout)
        except Exception as error:  # the library lets through those of every layer beneath it
            if reason := refusal(error):
                self._report(Answered(reason))

    async def _stay_connected(self) -> None:
        while True:
            try:
                await self._poll(await self._log_in())
            except Unusable as error:
                self._report(Lost(f"{self._address.name} {error}"))
                await asyncio.sleep(_REFUSED_RETRY_S)
            except Exception as error:  # its text is left out, since it may quote a request
                cure = "check its power, the cable and the port, and that ONVIF is switched on"
                self._report(Lost(f"{self._address.name} does not answer ({type(error).__name__}): {cure}"))
                await asyncio.sleep(_RETRY_S)

    async def _log_in(self) -> Session:
        """The old session is kept until there is a new one, so that a stop can still be tried."""
        session = Session(self._address, self._unit, zooms=self._gearing.zooms)
        try:
            await asyncio.wait_for(session.open(), self._unit.timeout * 3 if self._session else _LOGIN_S)
            old, self._session, self.goes_to = self._session, session, self._unit.go_to and session.goes_to
        except BaseException:
            await session.close()
            raise
        if old:
            await old.close()
        await self._send(Session.stop)
        return session

    async def _poll(self, session: Session) -> None:
        heard_s = time.monotonic()
        while await self._asked.wait():
            self._asked.clear()
            asked_s, position = time.monotonic(), {}
            try:
                position = await asyncio.wait_for(session.position(), self._unit.timeout)
            except Exception as error:
                if not refusal(error):
                    if time.monotonic() - heard_s < self._unit.timeout:  # one garbled answer is no lost camera
                        continue
                    raise
            heard_s = time.monotonic()
            for motor, value in position.items():
                self._report(Position(motor, self._spaces.own(motor, value), (asked_s + heard_s) / 2))
            self._report(Answered())
