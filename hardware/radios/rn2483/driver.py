"""`rn2483:///dev/ttyUSB0`"""

import re
from collections import deque
from functools import partial

from actors.ports import Reply
from hardware.radios.address import TextOptions, options_for
from hardware.radios.driver import TRIES, ModuleError, SerialRadio
from hardware.radios.lines import Lines
from hardware.radios.rn2483 import codec
from twin.scenario.radio import Radio

_WINDOW_S = 0.2  # how long firmware that cannot be told to stop listening may keep a packet waiting
_SILENT = "does not answer: check its power, and that TX and RX are crossed"


class Rn2483Radio(SerialRadio):
    """The module hears one packet for each `radio rx`, and sends none while it listens."""

    require_form = staticmethod(partial(options_for, TextOptions))

    def __init__(self, url: str, settings: Radio, tell: Reply) -> None:
        options = self.require_form(url, settings)
        super().__init__(url, settings, tell, options, options.baud or 57_600, codec.MOST_BYTES)
        self._wanted = codec.parameters(settings.modulation, settings.output_dbm)
        self._reset = self._pin(options.reset) if options.reset else None
        self._lines, self._answers = Lines(), deque[str](maxlen=16)
        self._firmware: tuple[int, ...] = ()
        self._caught: bytes | None = None
        self._receiving = False
        self._thread.start()

    def _set_up(self) -> str:
        if self._reset:
            self._pulse(self._reset)
        self._configure()
        self._attend()
        firmware, wanted = ".".join(map(str, self._firmware)), self._wanted
        return f"RN2483 {firmware} on {int(wanted['freq']) / 1e6:g} MHz at {wanted['pwr']} dBm"

    def _configure(self) -> None:
        self._firmware, self._receiving = (), False
        for _ in range(TRIES):
            self._line.write(codec.LEARN_BAUD)  # which also ends any half-written line
            self._rest(0.05)
            self._line.write(codec.command("sys reset"))
            if self._until(lambda: self._firmware, self._timeout_s):
                break
        else:
            raise ModuleError(_SILENT)
        self._pause_lorawan()
        for name, value in self._wanted.items():
            accepted = self._ask(f"radio set {name} {value}", "ok")
            held = self._ask(f"radio get {name}", f"{re.escape(value)}|invalid_param")
            if held != value and not (accepted and held):  # a firmware may have no question for a setting
                raise ModuleError(f"does not take `radio set {name} {value}`: check `radio` against the module's model")

    def _pause_lorawan(self) -> None:
        """The pause runs out after 49 days, so each check renews it."""
        if not self._ask("mac pause", r"[1-9]\d*").isdecimal():
            raise ModuleError("does not leave LoRaWAN mode: switch it off and on")

    def _check(self) -> None:
        if self._receiving and self._firmware >= codec.RXSTOP_SINCE:
            self._ask("radio rxstop", "ok")
        elif self._receiving:
            longest_s = _WINDOW_S + self._modulation.packet_s(codec.MOST_BYTES) + self._timeout_s
            self._until(lambda: not self._receiving, longest_s)
        self._receiving = False
        if self._ask("radio get wdt", r"\d+") != codec.WATCHDOG_MS:
            self._configure()
        self._pause_lorawan()

    def _send(self, packet: bytes, airtime_s: float) -> None:
        outcome = self._exchange(codec.send(packet), "radio_tx_ok|radio_err", airtime_s)
        if outcome != "radio_tx_ok":
            raise ModuleError(f"answered a packet with {outcome or 'nothing'}: check its power supply")
        self._attend()

    def _attend(self) -> None:
        while not self._receiving:
            packet, self._caught, rssi = self._caught, None, ""
            try:
                if packet and self._firmware >= codec.RXSTOP_SINCE:
                    rssi = self._exchange("radio get rssi", r"-\d+")
                self._start_receiving()
            finally:
                if packet:
                    self._heard(packet, int(rssi) if rssi.startswith("-") else None)

    def _start_receiving(self) -> None:
        window = max(round(_WINDOW_S * self._modulation.bandwidth_hz / 2**self._modulation.sf), 8)
        self._receiving = True
        if self._exchange(f"radio rx {0 if self._firmware >= codec.RXSTOP_SINCE else window}", "ok") != "ok":
            raise ModuleError("does not start listening: check its power supply")

    def _ask(self, words: str, expected: str) -> str:
        """An answer other than the one expected gives an empty string, once the tries are used up."""
        answered = False
        for _ in range(TRIES):
            if re.fullmatch(expected, answer := self._exchange(words, expected)):
                return answer
            answered = answered or bool(self._answers)
        if not answered:
            raise ModuleError(_SILENT)
        return ""

    def _exchange(self, words: str, expected: str, extra_s: float = 0.0) -> str:
        def answer() -> str:
            return next((said for said in self._answers if re.fullmatch(f"{expected}|busy|invalid_param", said)), "")

        self._answers.clear()
        self._line.write(codec.command(words))
        self._until(answer, self._timeout_s + extra_s)
        return answer()

    def _took(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            match codec.parse(line):
                case codec.Heard(packet):
                    self._caught, self._receiving = packet, False
                case codec.Banner(firmware):
                    if self._firmware:
                        self._check_soon()
                    self._firmware = firmware
                case "radio_err" if self._receiving:  # the watchdog, the end of a window or a damaged packet
                    self._receiving = False
                case str(answer):
                    self._answers.append(answer)
                    if self._receiving and answer not in ("ok", "busy"):  # perhaps the end of reception, garbled
                        self._check_soon()
