"""Fresh actors for a recording, built from its settings or from changed ones."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from actors.actor import Actor
from actors.errors import InputError
from twin.assembly.linking import KEY_BYTES, gateway_software, twin_key, uplink
from twin.assembly.node import node_actors
from twin.live.radio import Apart
from twin.recording.differences import departures
from twin.recording.header import Header
from twin.recording.restoring import plug_ins
from twin.recording.seals import Seals, recalling
from twin.scenario.loading import changed
from twin.scenario.scenario import Scenario
from twin.secrecy import HIDDEN

# What a rule makes of the same tracks and sightings. All else changes the pictures, or what a network sees in them.
_WITHOUT_PIXELS = ("zones*", "location*", "nodes?*?.behaviours*", "nodes?*?.search.confirm")


def with_changes(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """Also takes the plug-in options that were kept out of the recording."""
    for key, value in changes.items():
        before, scenario = scenario, changed(scenario, {key: value})
        for where, old, _ in departures(before.model_dump(), scenario.model_dump()):
            path = where.replace("['", ".").replace("']", "").lstrip(".")
            if old != HIDDEN and not any(fnmatchcase(path, pattern) for pattern in _WITHOUT_PIXELS):
                raise InputError(
                    f"--set {key}: a replay has only what was seen then, so it can change zones, location, "
                    "behaviours and search.confirm: for this key, use `ptz-twin run --set`"
                )
    return scenario


class Cast:
    """`seals` is to hold those of the turn in hand."""

    def __init__(self, scenario: Scenario, header: Header, *, plugins: bool) -> None:
        self._scenario, self._header = scenario, header
        self._nodes = {node.name: node for node in scenario.nodes}
        self._real_key = header.source in ("node", "gateway") or "radio" in header.devices
        self._spare: dict[str, dict[str, Actor]] = {}
        self.seals: Seals = {}
        named = dict.fromkeys(kind for node in scenario.nodes for kind in plug_ins(node, jobs=False))
        if named and not plugins:
            raise InputError(f"a replay would run the code of {', '.join(named)}: if you trust it, add --plugins")

    def fresh(self, station: str, name: str) -> Actor | None:
        """`None` for an actor that these settings do not make."""
        if name == "gateway":
            return self._gateway()
        if name not in self._spare.get(station, ()) and station in self._nodes:
            self._spare[station] = self._of_node(station)
        return self._spare.get(station, {}).pop(name, None)

    def _of_node(self, station: str) -> dict[str, Actor]:
        scenario, node = self._scenario, self._nodes[station]
        actors = node_actors(scenario, node, twin_key(scenario, node))
        if self._real_key:
            link = uplink(scenario, node, bytes(KEY_BYTES), bytes.fromhex(self._header.entropy), recalling(self.seals))
            actors["uplink"] = Apart(link) if self._header.source == "live" else link
        return actors

    def _gateway(self) -> Actor:
        scenario = self._scenario
        if self._real_key:
            keys, entropy = [bytes(KEY_BYTES)] * len(scenario.nodes), bytes.fromhex(self._header.entropy)
            return gateway_software(scenario, keys, entropy, recalling(self.seals)).actors["gateway"]
        return gateway_software(scenario, [twin_key(scenario, node) for node in scenario.nodes]).actors["gateway"]
