import queue
import threading
import time
from contextlib import ExitStack, contextmanager
from importlib.metadata import entry_points

import pytest

from actors.actor import Transmit
from actors.messages import Transmitted
from hardware.radios.emulation import emulate_radio
from hardware.radios.emulator import Quirks
from twin.devices.radio import Air
from twin.runtime.clock import WallClock
from twin.scenario.channel import Channel
from twin.scenario.radio import Radio

PATIENCE_S = 30


class End:
    """One end of a link, behind the `Radio` port: a driver on an emulator, or else a simulated radio."""

    def __init__(self, bench, module, options="", **quirks):
        self.settings, self.clock = bench.settings(module), bench.clock
        self.on_air = bench.radio(self.settings)
        self.heard, self.states = queue.SimpleQueue(), []
        if module == "sx126x":
            self.port = self.on_air
            self.port.listen(self.heard.put)
        else:
            self.emulator = emulate_radio(bench.clock, self.on_air, Quirks(**quirks))
            bench.stack.callback(self.emulator.close)
            self.connect(self.emulator.url + "?&"["?" in self.emulator.url] + options)
            bench.stack.callback(lambda: self.port.close())

    def connect(self, url):
        self.url, self.states[:] = url, []
        driver = entry_points(group="ptz_twin.radios")[url.partition(":")[0]].load()
        self.port = driver(url, self.settings, self.states.append)
        self.port.listen(self.heard.put)

    def becomes(self, working):
        deadline_s = time.monotonic() + PATIENCE_S
        while not (self.states and (state := self.states[-1]).working == working):
            assert time.monotonic() < deadline_s, self.states
            time.sleep(0.005)
        return state.detail

    def send(self, *packets, modulation=None):
        """Returns when each has been answered."""
        answers = queue.SimpleQueue()
        for packet in packets:
            self.clock.soon(self.port.transmit, Transmit(packet, modulation or self.settings.modulation), answers.put)
        assert [answers.get(timeout=PATIENCE_S) for _ in packets] == [Transmitted()] * len(packets)

    def next(self):
        return self.heard.get(timeout=PATIENCE_S)


class Bench:
    """Radios 10 m apart, in air with 80 dB of loss over that."""

    def __init__(self, stack):
        self.stack, self.clock, self._count = stack, WallClock(), 0
        self._air = Air(self.clock, Channel(shadowing_db=0, exponent=2, extra_loss_db=28.8), 868e6)

    def settings(self, module):
        return Radio(region="EU868", module=module, sf=7, power_dbm=10)

    def radio(self, settings):
        self._count += 1
        return self._air.add_node(f"radio {self._count}", (10 * self._count, 0, 1), settings)

    def end(self, module, options="", ready=True, **quirks):
        end = End(self, module, options, **quirks)
        if ready and module != "sx126x":
            end.becomes(True)
        return end

    def peer(self, end):
        """A simulated radio on the same channel."""
        peer = End(self, "sx126x")
        peer.settings, peer.port.modulation = end.settings, end.settings.modulation
        return peer


@contextmanager
def running_bench():
    with ExitStack() as stack:
        bench = Bench(stack)
        thread = threading.Thread(target=bench.clock.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(bench.clock.soon, bench.clock.stop)
        yield bench


@pytest.fixture(scope="module")
def _brisk():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hardware.radios.port._READ_S", 0.01)
        patch.setattr("hardware.radios.ebyte.driver._MODE_CHANGE_S", 0.02)
        yield


@pytest.fixture
def bench(_brisk):
    with running_bench() as bench:
        yield bench


@pytest.fixture
def on_a_bench(_brisk, abreast):
    """Each module on a bench of its own, all at once."""

    def run(script, module):
        def case(module):
            with running_bench() as bench:
                script(bench, module)

        abreast(case, module)

    return run
