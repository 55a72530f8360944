"""`e32:///dev/ttyUSB0?model=433T20D&m0=gpio23&m1=gpio24` and `e22:///dev/ttyS0?model=900T22S&m0=gpio22&m1=gpio27`"""

import re
from typing import Literal

from actors.errors import InputError
from actors.ports import Reply
from hardware.radios.address import Options, options_for
from hardware.radios.driver import RARELY_S, ModuleError, RefusedError, SerialRadio
from hardware.radios.ebyte import codec
from hardware.radios.ebyte.frames import ADDED_BYTES, Frames, frame
from hardware.radios.pins import PinName
from twin.scenario.radio import Radio

_MODE_CHANGE_S = 0.06  # what a common driver allows round a change of mode
_BYTE_S = 10 / codec.BAUD
_QUIET_BYTES = 3  # the module starts sending after a silence this long


class EbyteOptions(Options):
    """Either the mode pins are wired, or `jumpers` says how they have been set by hand."""

    model: str = ""
    m0: PinName | None = None
    m1: PinName | None = None
    jumpers: Literal["normal", "configure"] | None = None


class EbyteRadio(SerialRadio):
    """Settings go to flash, and only if they differ: those kept in memory would vanish unseen at a power cut."""

    longest_pause_s = RARELY_S  # a module that is in the wrong mode sends our question over the air

    @staticmethod
    def require_form(url: str, settings: Radio) -> tuple[EbyteOptions, codec.Model, codec.Tuning]:
        options = options_for(EbyteOptions, url, settings)
        try:
            model = codec.Model(settings.module, options.model)
            tuning = model.tuning(settings.channel_hz, settings.modulation.air_rate_bps, settings.output_dbm)
        except ValueError as error:
            raise InputError(f"{settings.module}: {error}") from None
        if bool(options.m1) == bool(options.jumpers) or (options.m0 and not options.m1):
            raise InputError(
                f"{settings.module}: add either the mode pins to the URL, as &m0=gpio22&m1=gpio27, "
                "or &jumpers=configure to set the module up once, and then &jumpers=normal"
            )
        return options, model, tuning

    def __init__(self, url: str, settings: Radio, tell: Reply) -> None:
        options, model, tuning = self.require_form(url, settings)
        super().__init__(url, settings, tell, options, codec.BAUD, model.packet_bytes - ADDED_BYTES)
        self._e22, self._jumpers = settings.module == "e22", options.jumpers
        self._family = codec.E22 if self._e22 else codec.E32
        self._registers = self._family.registers(tuning)
        self._m0, self._m1 = (self._pin(name) if name else None for name in (options.m0, options.m1))
        self._frames, self._answer = Frames(self._most_bytes, with_rssi=self._e22), b""
        self._summary = (
            f"{settings.module.upper()}-{model.label} on {settings.channel_hz / 1e6:g} MHz "
            f"at {settings.output_dbm} dBm and {settings.modulation.air_rate_bps} bit/s"
        )
        self._thread.start()

    def _set_up(self) -> str:
        if self._jumpers != "normal":
            self._configure()
        if self._jumpers == "configure":
            raise RefusedError("now has its settings: move its jumpers to the normal mode, and use jumpers=normal")
        if self._e22:
            self._check()
        else:
            self._rest(_MODE_CHANGE_S)  # in which a missing port shows
        return self._summary + (", if it was set up so: that cannot be read in this mode" if self._jumpers else "")

    def _check(self) -> None:
        if self._e22:
            if not self._exchange(codec.NOISE_QUERY, re.compile(codec.NOISE_ANSWER)):
                raise ModuleError("does not answer: check its power, that it was set up, and that M0 and M1 are low")
        elif not self._jumpers:
            self._configure()

    def _before_sending(self) -> None:
        pass

    def _configure(self) -> None:
        self._set_mode(configuring=True)
        if not self._has_its_settings():
            self._exchange(self._family.store(self._registers), self._family.reading)
            if not self._has_its_settings():
                raise RefusedError("does not keep its settings: check `model`; newer ones need `sf` of 9 or less")
        self._set_mode(configuring=False)

    def _has_its_settings(self) -> bool:
        for _ in range(2):  # one reading may be garbled
            if not self._exchange(self._family.read, self._family.reading):
                raise ModuleError("does not answer: check its power, that TX and RX are crossed, and the mode pins")
            if self._until(lambda: self._family.shows(self._answer, self._registers), _MODE_CHANGE_S):
                return True
        return False

    def _set_mode(self, configuring: bool) -> None:
        if self._m0:
            self._m0.set(configuring and not self._e22)
        if self._m1:
            self._m1.set(configuring)
            self._rest(_MODE_CHANGE_S)

    def _exchange(self, command: bytes, answer: re.Pattern[bytes]) -> bool:
        self._answer = b""
        self._line.write(command)
        return self._until(lambda: answer.search(self._answer), self._timeout_s)

    def _send(self, packet: bytes, airtime_s: float) -> None:
        """Nothing tells when the packet has left, so its time is waited out."""
        self._line.write(framed := frame(packet))
        self._rest((len(framed) + _QUIET_BYTES) * _BYTE_S + airtime_s)

    def _took(self, data: bytes) -> None:
        self._answer = self._answer[-64:] + data
        for packet, rssi_dbm in self._frames.feed(data):
            self._heard(packet, rssi_dbm)
