"""Records and faults in words, for a phone."""

from datetime import datetime, timedelta

from actors.link.ledger import Record
from actors.messages import Alert, Trouble
from twin.wording import spoken

_ALERTS = {
    "zone_entry": "{who} in {place}",
    "zone_dwell": "{who} staying in {place}",
    "line_crossing": "{who} crossing {place}",
    "fence_jump": "{who} over the fence at {place}",
    "running": "{who} running at {place}",
    "loitering": "{who} loitering at {place}",
    "circling": "{who} circling at {place}",
    "gathering": "{who} gathering at {place}",
    "dispersion": "{who} scattering at {place}",
    "unusual": "Something unusual at {place}",
    "unknown": "Alert from {place}",
    "test": "Test alert from {place}",
}
# When it begins, and when it is over.
_TROUBLES = {
    "camera_blind": ("The camera of {node} cannot see", "The camera of {node} sees again"),
    "head_stuck": ("The head of {node} is stuck", "The head of {node} turns again"),
    "low_battery": ("Low battery at {node}", "The battery of {node} has recovered"),
    "overheating": ("{node} is overheating", "{node} has cooled down"),
    "under_voltage": ("Low supply voltage at {node}", "The supply of {node} is good again"),
    "store_failed": ("The disk of {node} is full or failing", "The disk of {node} works again"),
    "outbox_full": ("{node} has had to drop alerts", "{node} keeps all its alerts again"),
    "silent": ("{node} has gone silent", "{node} is heard again"),
    "settings_differ": ("The settings of {node} differ from the gateway's", "The settings of {node} agree again"),
}
_RECENT = timedelta(hours=12)  # anything older is given its date


def sentence(record: Record, now: datetime) -> str:
    """Such as "Person in Diesel store, 02:14". `now` has a time zone."""
    what = _alert(record.alert, record.node) if record.alert else _trouble(record.trouble, record.node)
    if (time := record.time) is None:
        return f"{what}, time unknown"
    day = "" if abs(now - time) < _RECENT else f"{time.day} {time:%b} "
    return f"{what}, {day}{time:%H:%M}{'' if record.time_sure else ' or earlier'}"


def fault_sentence(device: str, detail: str | None) -> str:
    """Of the gateway's own radio or store. With no `detail` it is over."""
    if detail is None:
        return f"The {device} of the gateway works again"
    return f"The {device} of the gateway has a fault, so alerts may not reach you\n{detail}".strip()


def _alert(alert: Alert, node: str) -> str:
    who, place = f"{alert.count} people" if alert.count > 1 else "Person", alert.zone or node
    if alert.kind in _ALERTS:
        return _ALERTS[alert.kind].format(who=who, place=place)
    return f"{_in_words(alert.kind)} at {place}"


def _trouble(trouble: Trouble | None, node: str) -> str:
    assert trouble
    return _TROUBLES[trouble.kind][trouble.over].format(node=node)


def _in_words(kind: str) -> str:
    words = spoken(kind)
    return words[:1].upper() + words[1:]
