"""Puts real devices into a site's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from actors.errors import InputError
from twin.plugins import registered
from twin.scenario.devices import SIMULATED, GatewayDevices, NodeDevices, Url
from twin.scenario.loading import changed
from twin.scenario.node import Node
from twin.scenario.radio import Radio
from twin.scenario.scenario import Scenario


def hardware(name: str) -> Any:
    """One of `gauges`, `store`, `publisher` and `radio_settings`."""
    return registered("hardware")[name].load()


def node_named(scenario: Scenario, name: str | None) -> Node:
    """A site's only node needs no name."""
    nodes = {node.name: node for node in scenario.nodes}
    if name is None and len(nodes) == 1:
        return scenario.nodes[0]
    if name is None or name not in nodes:
        problem = "the site has several nodes" if name is None else f'the site has no node "{name}"'
        raise InputError(f"{problem}: give --node with one of {', '.join(list(nodes)[:10])}")
    return nodes[name]


def with_devices(scenario: Scenario, node: str | None, devices: Mapping[str, str | None]) -> Scenario:
    """`devices` are the flags, by name. One that is `None` stays as the site has it, and a board may be a profile."""
    changes = {f"devices.{key}": value for key, value in devices.items() if value is not None}
    if changes.get("devices.board", "host") not in ("host", SIMULATED):
        changes |= {"board": changes["devices.board"], "devices.board": SIMULATED}
    if changes or node is not None:
        name = node_named(scenario, node).name
        scenario = changed(scenario, {f"nodes.{name}.{key}": value for key, value in changes.items()})
    return with_modules(scenario)


def as_flagged(
    scenario: Scenario, node: str | None, devices: Mapping[str, str | None], all_simulated: bool
) -> tuple[Scenario, bool]:
    """What `run` and `tui` make of their flags, and whether that has any real device."""
    scenario = with_devices(simulated(scenario) if all_simulated else scenario, node, devices)
    return scenario, any(each.devices.real for each in scenario.nodes if node in (None, each.name))


def with_gateway(scenario: Scenario, radio: str | None, mqtt: str | None, notify: Sequence[str] | None) -> Scenario:
    """Each that is given takes the place of the site's."""
    given = {"radio": radio, "mqtt": mqtt, "notify": notify or None}
    changes = {f"gateway.devices.{key}": value for key, value in given.items() if value is not None}
    return with_modules(changed(scenario, changes))


def with_modules(scenario: Scenario) -> Scenario:
    """A radio's URL decides its module, and so the airtime. One with neither URL nor `module` follows the others.

    A real gateway that has no `radio` of its own is tuned like the first node.
    """
    gateway, changes = scenario.gateway, dict[str, Any]()
    any_url = next(filter(None, [gateway.devices.radio, *(node.devices.radio for node in scenario.nodes)]), None)

    def fitted(radio: Radio, url: Url | None) -> Radio:
        url = url or (None if "module" in radio.model_fields_set else any_url)
        return hardware("radio_settings")(url.get_secret_value(), radio) if url else radio

    radios = [fitted(node.radio, node.devices.radio) for node in scenario.nodes]
    for node, radio in zip(scenario.nodes, radios, strict=True):
        if radio.module != node.radio.module:
            changes[f"nodes.{node.name}.radio.module"] = radio.module
    if gateway.radio or gateway.devices.radio:
        own = fitted(gateway.radio or radios[0], gateway.devices.radio)
        changes |= {} if own == gateway.radio else {"gateway.radio": own.model_dump(exclude_unset=True)}
    return changed(scenario, changes)


def simulated(scenario: Scenario) -> Scenario:
    """The twin of a site: no real devices, but the airtime of the modules that it names."""
    if not any("devices" in end.model_fields_set for end in (scenario.gateway, *scenario.nodes)):
        return scenario
    scenario = with_modules(scenario)
    # A patrol that is fixed only for want of a head has to stay so.
    kept = {f"nodes.{n.name}.patrol.kind": n.patrol.kind for n in scenario.nodes if n.devices.fixed}
    nodes = tuple(node.model_copy(update={"devices": NodeDevices()}) for node in changed(scenario, kept).nodes)
    gateway = scenario.gateway.model_copy(update={"devices": GatewayDevices()})
    return scenario.model_copy(update={"nodes": nodes, "gateway": gateway})
