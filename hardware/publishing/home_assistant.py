"""The messages from which Home Assistant makes a device of each node, and of the gateway."""

import json
from typing import Any, TypeAlias

from hardware.publishing.topics import Topics, slug

_Entities: TypeAlias = dict[tuple[str, str], dict[str, Any]]  # by component and name


def _from_status(expression: str, **more: Any) -> dict[str, Any]:
    """An unknown value renders as "None", which Home Assistant shows as unknown."""
    return {"value_template": f"{{{{ {expression} }}}}", **more}


def _measure(expression: str, device_class: str, unit: str, **more: Any) -> dict[str, Any]:
    return _from_status(
        expression, device_class=device_class, unit_of_measurement=unit, state_class="measurement", **more
    )


def _flag(expression: str, **more: Any) -> dict[str, Any]:
    return _from_status(expression, payload_on="True", payload_off="False", **more)


def _trouble(status: str) -> dict[str, Any]:
    return _flag(
        "value_json.troubles | count > 0",
        device_class="problem",
        json_attributes_topic=status,
        json_attributes_template="{{ {'troubles': value_json.troubles} | tojson }}",
    )


def gateway_discovery(topics: Topics, discovery_prefix: str) -> dict[str, str]:
    """Its id is that of no node, whose `slug` is never empty."""
    device = {"identifiers": [f"{slug(topics.prefix)}_"], "name": "Gateway", "model": "ptz-twin gateway"}
    entities = {("binary_sensor", "Trouble"): _trouble(topics.own_status)}
    return _configurations(topics, device, topics.own_status, entities, discovery_prefix)


def discovery(topics: Topics, node: str, discovery_prefix: str) -> dict[str, str]:
    """Each entity's configuration, by its topic. The switch shows the order, and a sensor the node's own word."""
    status, command = topics.of(node, "status"), topics.of(node, "command")
    percent = "none if value_json.battery is none else (100 * value_json.battery) | round | int"
    switch = {"command_topic": command, "payload_on": "arm", "payload_off": "disarm"}
    aside = {"entity_category": "diagnostic"}
    entities: _Entities = {
        ("event", "Alert"): {"state_topic": topics.of(node, "alert"), "event_types": topics.kinds[node]},
        ("binary_sensor", "Online"): _flag("value_json.online", device_class="connectivity"),
        ("binary_sensor", "Trouble"): _trouble(status),
        ("binary_sensor", "Armed at the node"): _flag("value_json.armed"),
        ("sensor", "Battery"): _measure(percent, "battery", "%"),
        ("sensor", "Temperature"): _measure("value_json.temperature_c", "temperature", "°C", **aside),
        ("sensor", "Signal"): _measure("value_json.rssi_dbm", "signal_strength", "dBm", **aside),
        ("sensor", "Snoozed until"): _from_status("value_json.snoozed_until", device_class="timestamp"),
        ("switch", "Armed"): _from_status("'disarm' if value_json.order == 'disarm' else 'arm'", **switch),
        ("button", "Snooze for an hour"): {"command_topic": command, "payload_press": "snooze 1h"},
    }
    device = {"identifiers": [f"{slug(topics.prefix)}_{slug(node)}"], "name": node, "model": "ptz-twin node"}
    return _configurations(topics, device, status, entities, discovery_prefix)


def _configurations(
    topics: Topics, device: dict[str, Any], status: str, entities: _Entities, discovery_prefix: str
) -> dict[str, str]:
    shared = {"availability_topic": topics.availability, "qos": 1, "device": device, "origin": {"name": "ptz-twin"}}
    messages = {}
    for (component, name), own in entities.items():
        unique_id = f"{device['identifiers'][0]}_{name.lower().replace(' ', '_')}"
        source = {"state_topic": status} if "value_template" in own else {}
        config = {"name": name, "unique_id": unique_id, **source, **own, **shared}
        messages[f"{discovery_prefix}/{component}/{unique_id}/config"] = json.dumps(config)
    return messages
