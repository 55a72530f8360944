"""The MQTT topics of a gateway, and what travels on them."""

import hashlib
import json
import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from actors.link.ledger import Record, Status
from actors.link.news import Order
from hardware.publishing.faults import Failing
from hardware.publishing.wording import sentence
from twin.scenario.gateway import GatewayOrder

_FORMAT = 1
_LONGEST_COMMAND_BYTES = 40


def slug(name: str) -> str:
    """Fit for a level of a topic and for Home Assistant. A name that had to change gets a hash, to keep it apart."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
    return name if plain == name else f"{plain.strip('_')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


class Topics:
    """`kinds` are those of each node's alerts, by its name."""

    def __init__(self, prefix: str, kinds: Mapping[str, Sequence[str]]) -> None:
        self.prefix, self.availability = prefix, f"{prefix}/gateway"
        self.own_status = f"{prefix}/gateway/status"
        self.kinds = {node: list(dict.fromkeys([*own, "test", "unknown"])) for node, own in kinds.items()}
        self.commands = (f"{prefix}/command", f"{prefix}/nodes/+/command")
        self._commanded = {self.commands[0]: (), **{self.of(node, "command"): (node,) for node in kinds}}

    def of(self, node: str, leaf: str) -> str:
        return f"{self.prefix}/nodes/{slug(node)}/{leaf}"

    def event(self, record: Record, now: datetime) -> tuple[str, str]:
        fields = record.model_dump(mode="json", include={"id", "node", "time", "time_sure", "received", "rssi_dbm"})
        if alert := record.alert:
            # Home Assistant drops an event whose type was not announced.
            fields["event_type"] = alert.kind if alert.kind in self.kinds.get(record.node, ()) else "unknown"
            fields |= {"kind": alert.kind, "zone": alert.zone, "east_m": alert.at[0], "north_m": alert.at[1]}
            fields |= {"count": alert.count, "confidence": alert.confidence, "measurement": alert.measurement}
        elif trouble := record.trouble:
            fields |= {"kind": trouble.kind, "over": trouble.over, "measurement": trouble.measurement}
        return self.of(record.node, "alert" if alert else "trouble"), _json({**fields, "text": sentence(record, now)})

    def state(self, status: Status) -> tuple[str, str]:
        online = False if "silent" in status.troubles else None if status.armed is None else True
        return self.of(status.node, "status"), _json({**status.model_dump(mode="json"), "online": online})

    def own_state(self, failing: Failing) -> dict[str, str]:
        return {self.own_status: _json({"troubles": sorted(failing), "details": failing})}

    def order(self, topic: str, payload: bytes) -> Order | None:
        """From `arm`, `disarm` or `snooze 30min`. Anything else is `None`."""
        if topic not in self._commanded or len(payload) > _LONGEST_COMMAND_BYTES:
            return None
        verb, _, duration = payload.decode(errors="replace").strip().lower().partition(" ")
        try:
            order = GatewayOrder.model_validate({"do": verb, "duration": duration or None})
        except ValidationError:
            return None
        is_exact = order.do == verb  # a site file may spell it loosely
        return Order(order.do, self._commanded[topic], order.duration or 0.0) if is_exact else None


def _json(fields: Mapping[str, Any]) -> str:
    """JSON has no infinity."""
    finite = {key: None if isinstance(v, float) and not math.isfinite(v) else v for key, v in fields.items()}
    return json.dumps({**finite, "format": _FORMAT}, ensure_ascii=False)
