"""The checks of a gateway's broker and notification URLs. They leave a running gateway alone."""

import queue
import secrets
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime

from actors.link.ledger import Record, log_key
from hardware.publishing.broker import Broker
from hardware.publishing.outlet import GATEWAY, OutletError, OutletState
from hardware.publishing.topics import Topics
from twin.checkup.findings import Finding, guarded
from twin.checkup.hatch import trial_alert
from twin.runtime.store import MemoryStore
from twin.scenario.scenario import Scenario


def check_outlets(scenario: Scenario, *, test_alert: bool, wait_s: float) -> Iterator[Finding]:
    """A test alert goes to each as if from the first node, and is stored nowhere."""
    given, node, now = scenario.gateway.devices, scenario.nodes[0], datetime.now(scenario.start_moment.tzinfo)
    alert = trial_alert(0, node.at[:2])
    record = Record(node=node.name, id=f"{secrets.token_hex(6)}-0", time=now, received=now, alert=alert)
    if given.mqtt:
        yield from guarded("broker", _broker(given.mqtt.get_secret_value(), record if test_alert else None))
    for number, url in enumerate(given.notify, 1):
        yield from guarded("notify", _notify(url.get_secret_value(), number, record if test_alert else None, wait_s))
    if not (given.mqtt or given.notify):
        yield Finding("outlets", "note", "alerts are only stored", "set gateway.devices.mqtt or gateway.devices.notify")


def _broker(url: str, record: Record | None) -> Iterator[Finding]:
    from hardware.publishing.connection import Connection

    broker = Broker(url)
    name, messages = broker.address.name, {f"{broker.prefix}/doctor": "checking"}
    if record:
        messages = dict([Topics(broker.prefix, {record.node: ()}).event(record, datetime.now(UTC))])
    try:
        with closing(Connection(broker, None, lambda *_: None, lambda: None)) as visit:
            visit.open([])
            refused = visit.publish(messages, retain=False)
    except OutletError as error:
        yield Finding.complaint("broker", f"{name} {error}")
        return
    if refused:
        yield Finding("broker", "fix", f"{name} refuses {refused[0]}", f"let this user write to {broker.prefix}/#")
    elif broker.options.protocol != "5":
        found = f"{name} takes the login, but MQTT 3.1.1 does not say whether it keeps a message"
        yield Finding("broker", "unknown", found, "subscribe, and use --test-alert")
    else:
        yield Finding("broker", "ok", f"{name} took {'the test alert' if record else 'a message'} on {min(messages)}")


def _notify(url: str, number: int, record: Record | None, wait_s: float) -> Iterator[Finding]:
    from hardware.publishing.notifying import AppriseOutlet

    store, told = MemoryStore(), queue.SimpleQueue[OutletState]()
    outlet = AppriseOutlet(url, number, store, told.put)
    if not record:
        yield Finding("notify", "unknown", f"{outlet.name} is well formed", "add --test-alert to send to it")
        return
    store.write(GATEWAY, {log_key(1): record.model_dump_json()})
    outlet.start(log_key(0))
    try:
        state = told.get(timeout=wait_s)
    except queue.Empty:
        state = OutletState(outlet.name, False, f"gave no answer in {wait_s:.0f} s: check the network")
    finally:
        outlet.stop()
    if state.working:
        yield Finding("notify", "ok", f"{outlet.name} took the test alert")
    else:
        yield Finding.complaint("notify", f"{outlet.name} {state.detail.replace(', which is kept', '')}")
