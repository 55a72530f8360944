"""`rylr:///dev/ttyUSB0`"""

import time
from collections import deque
from functools import partial

from actors.ports import Reply
from hardware.radios.address import TextOptions, options_for
from hardware.radios.driver import TRIES, ModuleError, RefusedError, SerialRadio
from hardware.radios.lines import Lines
from hardware.radios.rylr import codec
from hardware.radios.rylr.codec import Answer, Heard
from twin.scenario.radio import Radio

_ON_AIR = ("BAND", "PARAMETER", "CRFOP")


class RylrRadio(SerialRadio):
    require_form = staticmethod(partial(options_for, TextOptions))

    def __init__(self, url: str, settings: Radio, tell: Reply) -> None:
        options = self.require_form(url, settings)
        super().__init__(url, settings, tell, options, options.baud or 115_200, codec.MOST_BYTES)
        self._module = settings.module
        self._wanted = {  # the network comes before the parameters, since it decides which preambles are allowed
            "MODE": "0",
            "NETWORKID": "18" if settings.module == "rylr998" else "0",
            "BAND": str(settings.channel_hz),
            "PARAMETER": codec.parameter(settings.modulation),
            "CRFOP": str(settings.output_dbm),
        }
        self._reset = self._pin(options.reset) if options.reset else None
        self._lines, self._answers = Lines(), deque[Answer](maxlen=16)
        self._thread.start()

    def _set_up(self) -> str:
        if self._reset:
            self._reset.set(True)
        if not any(self._exchange(b"AT\r\n", "OK") for _ in range(TRIES)):
            if self._reset:
                self._pulse(self._reset)
            self._exchange(b"AT+RESET\r\n", "READY")
        said = self._ask(codec.query("VER"), "VER")
        version = said.value if said.name == "VER" else "REYAX"
        if (found := codec.module_of(version)) not in (None, self._module):
            raise ModuleError(f'is an {version}: set radio.module = "{found}"')
        self._check()
        wanted = self._wanted
        return f"{version} on {int(wanted['BAND']) / 1e6:g} MHz at {wanted['CRFOP']} dBm"

    def _check(self) -> None:
        for name in self._wanted:
            self._ensure(name)

    def _before_sending(self) -> None:
        for name in _ON_AIR:
            self._ensure(name)

    def _ensure(self, name: str) -> None:
        """Most settings go to the module's flash, so only one that differs is written."""
        value = self._wanted[name]

        def held() -> bool:
            answers = (self._ask(codec.query(name), name) for _ in range(2))  # one may be garbled
            return any(said.name == name and codec.plain(said.value) == value for said in answers)

        if not held():
            answer = self._ask(codec.assign(name, value), "OK")
            if not held():
                said = f" (error {answer.value})" if answer.name == "ERR" else ""
                raise RefusedError(f"does not take AT+{name}={value}{said}: check `radio` against the module's model")

    def _send(self, packet: bytes, airtime_s: float) -> None:
        """`+OK` may come before the packet or after it, so both it and the airtime are waited for."""
        for _ in range(2):
            ends_s = time.monotonic() + airtime_s
            answer = self._exchange(codec.send(codec.to_text(packet)), "OK", airtime_s)
            self._rest(ends_s - time.monotonic())
            if answer != Answer("ERR", codec.BUSY):  # the one answer which proves that nothing went out
                break
        if answer != Answer("OK"):
            said = f"answered a packet with error {answer.value}" if answer else "did not confirm a packet"
            raise ModuleError(f"{said}: check its power supply")

    def _ask(self, command: bytes, name: str) -> Answer:
        answer = None
        for _ in range(TRIES):
            if (answer := self._exchange(command, name) or answer) and answer.name == name:
                break
        if answer is None:
            raise ModuleError("does not answer: check its power, that TX and RX are crossed, and `baud`")
        return answer

    def _exchange(self, command: bytes, name: str, extra_s: float = 0.0) -> Answer | None:
        def answer() -> Answer | None:
            return next((said for said in self._answers if said.name in (name, "ERR")), None)

        self._answers.clear()
        self._line.write(command)
        self._until(answer, self._timeout_s + extra_s)
        return answer()

    def _took(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            match said := codec.parse(line):
                case Heard(text, rssi_dbm) if packet := codec.to_packet(text):
                    self._heard(packet, rssi_dbm)
                case Answer(name, value) if not (name == "ERR" and value in codec.ABOUT_RECEPTION):
                    self._answers.append(said)
                    if name == "READY":
                        self._check_soon()
