"""A deployed gateway, and nodes that raise alerts on a timetable.

They are the real uplinks with their provisioned keys, in this process. They share one simulated channel, which the
gateway hears through an emulated module on a pseudo-terminal.
"""

import threading
from contextlib import closing

import tomlkit

from actors.messages import Alert
from benchmarks.chain import PTZ_TWIN, Outlets, eventually
from benchmarks.speed import sites
from hardware.radios.emulation import emulate_radio
from twin.assembly.linking import uplink
from twin.devices.radio import Air
from twin.field.fitting import with_gateway
from twin.field.folder import load_node, node_folder
from twin.runtime.clock import WallClock
from twin.runtime.station import Devices, Software, Station
from twin.scenario.loading import load

ALERTS_A_MINUTE = 12
_RADIO = {"region": "IN865", "sf": 7, "module": "rylr896"}  # a band with no duty cycle, so that no alert has to wait


class Senders(Outlets):
    """Each node raises `size.people` times `ALERTS_A_MINUTE`."""

    def __init__(self, stack, folder, seed, size):
        super().__init__(stack, folder)
        self._seed, self._every_s, self._raised = seed, 60 / ALERTS_A_MINUTE / size.people, 0
        nodes = [sites.mast(seed, number, size) | {"radio": _RADIO} for number in range(size.nodes)]
        site = {"seed": seed, "nodes": nodes, "gateway": {"devices": {"trust_clock": True}}}
        (folder / "site.toml").write_text(tomlkit.dumps(site))
        scenario, self._clock = with_gateway(load(folder / "site.toml"), "rylr://", None, None), WallClock()
        air = Air(self._clock, scenario.channel, scenario.nodes[0].radio.channel_hz, seed)
        radios = [air.add_node(node.name, node.at, node.radio) for node in scenario.nodes]
        mast = air.add_gateway(scenario.gateway, [node.radio for node in scenario.nodes])
        module = stack.enter_context(closing(emulate_radio(self._clock, mast)))
        (time := threading.Thread(target=self._clock.run)).start()
        stack.callback(time.join)
        stack.callback(self._clock.stop)
        provision = ["provision", "site.toml", "--gateway-radio", module.url, *self.flags]
        self.launch([*PTZ_TWIN, *provision]).says("Copy each folder")
        self.gateway = self.launch([*PTZ_TWIN, "gateway", "deploy/gateway"])
        self.gateway.says("Radio: ")
        self._nodes = [(load_node(node_folder(folder / "deploy", radio.name)), radio) for radio in radios]

    def start(self, duration_s):
        """Each alert comes at a random moment of its own share of the time."""
        count = round(duration_s / self._every_s)
        for deployed, radio in self._nodes:
            rng = sites.stream(self._seed, "alerts", radio.name)
            times_s = [self._every_s * (turn + rng.random()) for turn in range(count)]
            self._clock.soon(self._boot, deployed, radio, times_s)
            self._raised += count

    def settles(self):
        def arrived():
            return len({alert["id"] for alert in self.published}), len(set(self.notified_ids()))

        eventually(lambda: min(arrived()) >= self._raised, lambda: f"of {self._raised} alerts, {arrived()} arrived")

    def _boot(self, deployed, radio, times_s):
        def alert():
            station.publish(Alert("running", self._clock.now_s, deployed.node.at[:2], 1, 1.0, 1.0))

        station = Station(radio.name, self._clock, Devices(radio=radio), [])
        station.boot(Software({"uplink": uplink(deployed.scenario, deployed.node, deployed.key)}))
        for time_s in times_s:
            self._clock.after(time_s, alert)
