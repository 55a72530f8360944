"""What the serial radios and the store cost: python benchmarks/radios.py"""

import queue
import resource
import statistics
import tempfile
import threading
import time
from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path

from actors.actor import Transmit
from actors.link.ledger import log_key
from actors.link.packet import LONGEST_BYTES
from hardware.radios.emulation import EMULATORS, emulate_radio
from hardware.store import SqliteStore
from twin.devices.radio import Air
from twin.runtime.clock import WallClock
from twin.scenario.channel import Channel
from twin.scenario.radio import Radio

RECORDS, RECORD_BYTES = 365_000, 330  # 100 alerts a day for ten years


def radio(clock: WallClock, module: str) -> None:
    settings, states, answers = Radio(module=module), queue.SimpleQueue(), queue.SimpleQueue()
    on_air = Air(clock, Channel(), settings.channel_hz).add_node("node", (0, 0, 5), settings)
    with closing(emulate_radio(clock, on_air)) as emulator:
        driver = entry_points(group="ptz_twin.radios")[emulator.url.partition(":")[0]].load()
        with closing(driver(emulator.url, settings, states.put)) as port:
            assert states.get().working
            airtime_s, beyond_s = settings.modulation.packet_s(LONGEST_BYTES), []
            for _ in range(15):
                asked_s = time.monotonic()
                port.transmit(Transmit(bytes(LONGEST_BYTES), settings.modulation), answers.put)
                answers.get()
                beyond_s.append(time.monotonic() - asked_s - airtime_s)
            before_s = time.process_time()
            time.sleep(5)
            idle = (time.process_time() - before_s) / 5
    print(
        f"{module}: budgeted {airtime_s * 1000:.0f} ms, on air {on_air.airtime_s / 15 * 1000:.0f} ms, "
        f"answered {statistics.median(beyond_s) * 1000:.0f} ms later; idle {idle:.2%} of a core"
    )


def store(path: Path) -> None:
    for start in (0, 1000):
        with closing(SqliteStore(path)) as opened:
            for first in range(start, RECORDS if start else 1000, 1000):
                opened.write("gateway", {log_key(n): "x" * RECORD_BYTES for n in range(first, first + 1000)})
        before_s = time.process_time()
        with closing(SqliteStore(path)) as opened:
            opened.read("gateway")
            opened.history("gateway", log_key(500), 1)
            boot_s = time.process_time() - before_s
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"store of {path.stat().st_size / 1e6:.1f} MB: opens in {boot_s * 1000:.1f} ms, peak {peak_mb:.0f} MB")


def main() -> None:
    clock = WallClock()
    threading.Thread(target=clock.run, daemon=True).start()
    for module in EMULATORS:
        radio(clock, module)
    with tempfile.TemporaryDirectory() as folder:
        store(Path(folder, "gateway.db"))


if __name__ == "__main__":
    main()
