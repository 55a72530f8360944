"""The gauges of the computer that this runs on, as Linux and a Raspberry Pi's firmware show them."""

import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from actors.messages import Vitals
from actors.ports import Reply

# The bits of `vcgencmd get_throttled`, from Raspberry Pi's documentation.
_UNDER_VOLTAGE, _WAS_UNDER_VOLTAGE = 0x1, 0x10000
_SLOWED = 0x2 | 0x4 | 0x8  # clock capped, throttled, soft temperature limit
_PROCESSOR_ZONES = ("cpu-thermal", "cpu_thermal", "soc-thermal", "x86_pkg_temp")


def board_model(root: Path = Path("/")) -> str | None:
    """Such as "Raspberry Pi 4 Model B Rev 1.4"."""
    return _text(root / "proc/device-tree/model") or _text(root / "sys/class/dmi/id/product_name") or None


class HostGauges:
    """What cannot be read is `None`. That goes for the kernel's own clock figure, which stays up under throttling."""

    def __init__(self, root: Path = Path("/"), vcgencmd: str = "vcgencmd", timeout_s: float = 2.0) -> None:
        self._sys, self._vcgencmd, self._timeout_s = root / "sys", vcgencmd, timeout_s
        self._lock = threading.Lock()
        self._last_bits: int | None = None
        self._stuck: subprocess.Popen[bytes] | None = None

    @property
    def has_dipped(self) -> bool:
        """Whether the supply had been too low at any time since boot, as of the last reading."""
        return bool((self._last_bits or 0) & _WAS_UNDER_VOLTAGE)

    def read(self, reply: Reply) -> None:
        threading.Thread(target=lambda: reply(self.vitals()), name="gauges", daemon=True).start()

    def vitals(self) -> Vitals:
        """Blocks while the firmware is asked."""
        with self._lock:
            bits, clock_hz = (
                self._throttle_bits(),
                self._firmware(r"frequency\(\d+\)=(\d{1,10})", "measure_clock", "arm"),
            )
            return Vitals(
                temperature_c=self._temperature_c(),
                clock_mhz=int(clock_hz) / 1e6 if clock_hz and int(clock_hz) else None,
                throttled=None if bits is None else bool(bits & _SLOWED),
                under_voltage=self._under_voltage(bits),
                battery=self._battery(),
            )

    def _temperature_c(self) -> float | None:
        zone = next(self._devices("thermal", "type", *_PROCESSOR_ZONES), self._sys / "class/thermal/thermal_zone0")
        millidegrees = _number(zone / "temp", -60_000, 150_000)
        return None if millidegrees is None else millidegrees / 1000

    def _throttle_bits(self) -> int | None:
        said = self._firmware(r"throttled=0x([0-9a-fA-F]+)", "get_throttled")
        with suppress(ValueError):
            return int(said or _text(self._sys / "devices/platform/soc/soc:firmware/get_throttled"), 16)
        return None

    def _under_voltage(self, bits: int | None) -> bool | None:
        """The first dip since boot counts even if it came and went between two readings."""
        if bits is None:
            monitor = next(self._devices("hwmon", "name", "rpi_volt"), None)
            alarm = _number(monitor / "in0_lcrit_alarm", 0, 1) if monitor else None
            return None if alarm is None else bool(alarm)
        new_bits, self._last_bits = bits & ~(bits if self._last_bits is None else self._last_bits), bits
        return bool(bits & _UNDER_VOLTAGE or new_bits & _WAS_UNDER_VOLTAGE)

    def _battery(self) -> float | None:
        for supply in self._devices("power_supply", "type", "Battery", "UPS"):
            ours = _text(supply / "scope") != "Device" and _text(supply / "present") != "0"  # not a mouse's, say
            if ours and (percent := _number(supply / "capacity", 0, 110)) is not None:
                return min(percent / 100, 1.0)
        return None

    def _devices(self, kind: str, attribute: str, *wanted: str) -> Iterator[Path]:
        return (found for found in sorted(self._sys.glob(f"class/{kind}/*")) if _text(found / attribute) in wanted)

    def _firmware(self, answer: str, *question: str) -> str | None:
        """A `vcgencmd` that hangs in the kernel outlives its kill, so it is not waited for, and no other is started."""
        if self._stuck and self._stuck.poll() is None:
            return None
        try:
            asked = subprocess.Popen([self._vcgencmd, *question], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        except OSError:
            return None
        try:
            said = re.fullmatch(answer, asked.communicate(timeout=self._timeout_s)[0].decode(errors="replace").strip())
        except subprocess.TimeoutExpired:
            asked.kill()
            self._stuck = asked
            return None
        return said[1] if said else None


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip("\0 \n")
    except OSError:
        return ""


def _number(path: Path, least: int, most: int) -> int | None:
    with suppress(ValueError):
        if least <= (number := int(_text(path))) <= most:
            return number
    return None
