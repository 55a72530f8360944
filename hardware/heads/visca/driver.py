"""A VISCA head."""

from actors.errors import InputError
from hardware.address import Address, serial_path
from hardware.heads.conversation import Conversation, Packet
from hardware.heads.driver import Driver
from hardware.heads.gearing import Codes, Gearing, Motor, Triple
from hardware.heads.lines import SocketLine
from hardware.heads.visca import codec
from hardware.heads.visca.codec import Answer, Error, Kind, Payload
from hardware.heads.visca.unit import PORTS, SERIAL, SONY, TCP, ViscaUnit
from hardware.heads.wire import STILL, Answered, Finished, Position, Report, Restarted, Wire
from hardware.serial_line import SerialLine

_ANSWER_S = 0.15  # a serial camera takes about 35 ms
_SOCKETS = (1, 2)


class ViscaHead(Driver[ViscaUnit]):
    UNIT = ViscaUnit

    @staticmethod
    def _require_place(address: Address) -> None:
        if address.scheme == SERIAL:
            serial_path(address)
        elif not address.host:
            raise InputError(f"{address.scheme}:// lacks the head's host: write {address.scheme}://192.168.0.90")

    def _connect(self, address: Address, gearing: Gearing, report: Report) -> Wire:
        return _ViscaWire(address, self.unit, gearing, report)


class _ViscaWire(Conversation):
    finishes = answers = True

    def __init__(self, address: Address, unit: ViscaUnit, gearing: Gearing, report: Report) -> None:
        self._unit, self._gearing, self._scheme, self.goes_to = unit, gearing, address.scheme, unit.go_to
        self._splitter, self._sequence = codec.Splitter((unit.address + 8) << 4), 0
        self._busy: set[int] = set()
        self._refusable: list[bytes] = []
        self._informs = self._obeyed = False
        if address.scheme == SERIAL:
            super().__init__(SerialLine(address.path, unit.baud), report)
            return
        usual_port = PORTS[SONY] if address.scheme == SONY else 0  # some Sony cameras answer only to that port
        reply_port = None if address.scheme == TCP else usual_port if unit.reply_port is None else unit.reply_port
        super().__init__(SocketLine(address, PORTS[address.scheme], reply_port), report)

    def greet(self) -> None:
        first = {SERIAL: [bytes([codec.BROADCAST]) + codec.SET_ADDRESS + codec.END], SONY: [codec.RESET_SEQUENCE]}
        greeting = [Packet(data, _ANSWER_S) for data in first.get(self._scheme, [])]
        # A camera that was out of step has ignored the stop.
        self._open_with([*greeting, *self._packets([codec.CLEAR, *self._driving(STILL)], tries=1)])

    def go(self, target: Triple) -> None:
        pan, tilt, zoom = (round(value * scale) for value, scale in zip(target, self._unit.scales, strict=True))
        go_to = codec.go_to(self._gearing.top_codes, pan, tilt, self._unit.pan_nibbles)
        self._replace([go_to, *[codec.zoom_to(zoom)] * self._gearing.zooms])

    def drive(self, codes: Codes) -> None:
        if codes != STILL:
            self._replace(self._driving(codes))
            return
        with self._lock:
            self._refusable = stop = self._driving(STILL)
            again = [*map(codec.cancel, sorted(self._busy)), stop[0]] if self._busy else []
            self._interrupt(self._packets([stop[0], *again, *stop[1:]]))

    def ask(self) -> None:
        if self._obeyed and not self._informs and self._line_works:  # it ignores questions, so its silence says nothing
            self._report(Answered())
        self._enquire(self._packets([codec.ASK_POSITION, *[codec.ASK_ZOOM] * self._gearing.zooms], tries=1))

    def _driving(self, codes: Codes) -> list[bytes]:
        return [codec.drive(codes), *[codec.zoom(codes[Motor.ZOOM])] * self._gearing.zooms]

    def _replace(self, bodies: list[bytes]) -> None:
        with self._lock:
            self._refusable = bodies
            self._order(self._packets([*map(codec.cancel, sorted(self._busy)), *bodies]))

    def _packets(self, bodies: list[bytes], tries: int = 2) -> list[Packet]:
        return [Packet(codec.command(self._unit.address, body), _ANSWER_S, tries) for body in bodies]

    def _framed(self, data: bytes) -> bytes:
        self._obeyed &= data[1:2] == b"\x09"
        if self._scheme != SONY:
            return data
        if data == codec.RESET_SEQUENCE:
            self._sequence = 0
            return codec.wrap(Payload.CONTROL, 0, data)
        self._sequence += 1
        return codec.wrap(Payload.INQUIRY if data[1] == 9 else Payload.COMMAND, self._sequence, data)

    def _hear(self, data: bytes) -> None:
        if self._scheme == SONY:
            kind, _, data = codec.unwrap(data) or (0, 0, b"")
            if kind in (Payload.CONTROL, Payload.CONTROL_REPLY):
                self._hear_control(data)
                return
        for packet in self._splitter.feed(data):
            if answer := codec.read_answer(packet):
                self._take(answer)

    def _hear_control(self, data: bytes) -> None:
        repeated = self._awaited and self._awaited.tries == 1 and self._awaited.data[1:2] == b"\x01"
        self._answered()
        if data == codec.BAD_SEQUENCE and not repeated:  # to a repeat, it means that the first copy was obeyed
            self._report(Restarted())

    def _take(self, answer: Answer) -> None:
        self._obeyed = True
        self._informs |= answer.kind is Kind.DONE and bool(answer.data)
        match answer:
            case Answer(Kind.POWER_UP):
                self._busy.clear()
                self._report(Restarted())
            case Answer(Kind.ACCEPTED, socket):
                self._busy.add(socket)
                self._answered()
            case Answer(Kind.DONE, 0, data):
                self._take_position(data, self._answered())
            case Answer(Kind.DONE, socket):  # it can come between any other packet and its answer
                self._busy.discard(socket)
                ordering = self._orders or self._next_orders or (self._awaited and self._awaited.data[1:2] == b"\x01")
                if not (self._busy or ordering):
                    self._report(Finished())
            case Answer(Kind.ERROR, socket, data):
                self._take_error(socket, Error(data[0]))
        if answer.kind is not Kind.POWER_UP:
            self._report(Answered())

    def _take_position(self, data: bytes, time_s: float) -> None:
        fields = {Motor.ZOOM: data} if len(data) == 4 else {Motor.PAN: data[:-4], Motor.TILT: data[-4:]}
        for motor, field in fields.items():
            if field:
                units = codec.number(field, signed=motor is not Motor.ZOOM)
                self._report(Position(motor, units / self._unit.scales[motor], time_s))

    def _take_error(self, socket: int, error: Error) -> None:
        asked = self._awaited.data[1:2] if self._awaited else b""
        self._informs |= asked == b"\x09" and not socket
        self._busy.discard(socket)
        if error is not Error.CANCELLED or asked == codec.cancel(socket):
            self._answered()
        if error is Error.BUSY and self._refusable:
            bodies, self._refusable = self._refusable, []
            self._interrupt(self._packets([*map(codec.cancel, _SOCKETS), *bodies]))
        elif asked == b"\x01" and error not in (Error.CANCELLED, Error.NOTHING_TO_CANCEL):
            self._report(Answered(error.name.lower().replace("_", " ")))
