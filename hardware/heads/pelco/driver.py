"""A Pelco-D head."""

from typing import ClassVar

from pydantic import Field

from hardware.address import Address, serial_path
from hardware.heads.conversation import Conversation, Packet
from hardware.heads.driver import Driver
from hardware.heads.gearing import Codes, Gearing, Motor, Triple
from hardware.heads.pelco import codec
from hardware.heads.pelco.codec import Frame, Opcode
from hardware.heads.unit import Baud, Unit
from hardware.heads.wire import STILL, Answered, Position, Report, Wire
from hardware.serial_line import SerialLine

_GAP_S, _ANSWER_S = 0.02, 0.1  # beyond the time on the wire; assumed
_RARELY = 10  # a question about tilt or zoom that goes unanswered is put only once in this many rounds


class PelcoUnit(Unit):
    SPEED_CODES: ClassVar[tuple[int, int]] = (codec.FASTEST, codec.FASTEST)

    address: int = Field(1, ge=0, le=254)
    baud: Baud = 9600
    zoom_units: int = Field(0xFFFF, ge=1, le=0xFFFF)


class PelcoHead(Driver[PelcoUnit]):
    UNIT = PelcoUnit

    @staticmethod
    def _require_place(address: Address) -> None:
        serial_path(address)

    def _connect(self, address: Address, gearing: Gearing, report: Report) -> Wire:
        return _PelcoWire(address, self.unit, gearing, report)


class _PelcoWire(Conversation):
    finishes = answers = False

    def __init__(self, address: Address, unit: PelcoUnit, gearing: Gearing, report: Report) -> None:
        self._unit, self._motors, self.goes_to = unit, gearing.motors, unit.go_to
        self._splitter, self._unanswered = codec.Splitter(unit.address), dict.fromkeys(Motor, 0)
        self._both_ways_s = 2 * codec.LENGTH * 10 / unit.baud
        super().__init__(SerialLine(address.path, unit.baud), report)

    def greet(self) -> None:
        self._open_with([self._packet(codec.drive(STILL)), self._packet(Frame(Opcode.ZOOM_SPEED, 3))])

    def go(self, target: Triple) -> None:
        values = [codec.to_value(motor, target[motor], self._unit.zoom_units) for motor in Motor]
        self._order([self._packet(Frame(codec.GO_TO[motor], values[motor])) for motor in self._motors])

    def drive(self, codes: Codes) -> None:
        packet = self._packet(codec.drive(codes))
        if codes == STILL:
            self._interrupt([packet._replace(tries=2)])  # on a half-duplex line the first may run into an answer
        else:
            self._order([packet])

    def ask(self) -> None:
        if not self._unit.position:
            if self._line_works:  # which is all that can be known
                self._report(Answered())
            return
        with self._lock:
            if self._questions:
                return
            asked = [
                m for m in self._motors if m is Motor.PAN or not self._ignored(m) or self._unanswered[m] % _RARELY == 0
            ]
            self._unanswered = {motor: count + 1 for motor, count in self._unanswered.items()}
            self._enquire([self._packet(Frame(codec.ASK[motor]), _ANSWER_S) for motor in asked])

    def _ignored(self, motor: Motor) -> bool:
        return self._unanswered[motor] >= 3

    def _packet(self, frame: Frame, wait_s: float = _GAP_S) -> Packet:
        return Packet(frame.encode(self._unit.address), wait_s + self._both_ways_s)

    def _hear(self, data: bytes) -> None:
        for frame in self._splitter.feed(data):
            if frame.opcode in codec.POSITION:
                motor = Motor(codec.POSITION.index(frame.opcode))
                if self._ignored(motor):
                    self._unanswered = dict.fromkeys(Motor, 0)
                self._unanswered[motor] = 0
                self._report(
                    Position(motor, codec.from_value(motor, frame.value, self._unit.zoom_units), self._answered())
                )
