import json
import re
import signal
import subprocess
import sys
import traceback

import jinja2
import pytest

from actors.errors import InputError
from actors.link.news import Order
from actors.messages import DeviceState
from actors.ports import StoreError

ONLINE = "ptz-twin/gateway"


@pytest.mark.parametrize("query", ["", "?protocol=3.1.1"])
def test_an_alert_reaches_a_subscriber_between_online_and_offline(broker, gateway, query):
    listener = broker.subscriber()
    gateway.start(broker.url + query)
    gateway.alert()
    gateway.catches_up()
    gateway.stop()
    gateway.eventually(lambda: listener.on(ONLINE) == ["online", "offline"])
    [alert] = map(json.loads, listener.on("ptz-twin/nodes/gate/alert"))
    assert alert.items() >= {"id": "life-1", "event_type": "zone_entry", "zone": "Diesel store", "east_m": 8}.items()
    assert (alert["time"], alert["text"]) == ("2025-03-20T02:14:00+05:30", "Person in Diesel store, 20 Mar 02:14")


def test_tls_needs_a_certificate_that_is_trusted_and_for_this_host(broker, gateway):
    url = f"mqtts://owner:{broker.quoted_password}@127.0.0.1:{broker.tls_port}/ranch/north"
    listener, ca = broker.subscriber(), f"?ca={broker.folder / 'ca.pem'}"
    for untrusted in (url, url.replace("127.0.0.1", "localhost") + ca):
        gateway.start(untrusted)
        assert "not trusted" in gateway.becomes(False)
    gateway.alert()
    gateway.start(url + ca)
    assert gateway.eventually(lambda: listener.on("ranch/north/nodes/gate/alert"))


@pytest.mark.parametrize(("login", "cure"), [("owner:wr0ng", "the password"), ("guest:guest", "let this user write")])
def test_an_alert_that_the_broker_refuses_waits_for_a_better_login(broker, gateway, login, cure):
    listener = broker.subscriber()
    gateway.start(f"mqtt://{login}@127.0.0.1:{broker.port}")
    gateway.alert()
    assert cure in gateway.becomes(False)
    if "guest" in login:
        gateway.eventually(lambda: any("gate/alert" in state.detail for state in gateway.states))
    assert (gateway.publisher.behind(), login in repr(gateway.states)) == ([f"mqtt://127.0.0.1:{broker.port}"], False)
    gateway.start(broker.url)
    gateway.eventually(lambda: listener.ids() == ["life-1"])


def test_alerts_are_kept_over_a_restart_of_the_broker_and_come_in_order(broker, gateway):
    listener = broker.subscriber()
    gateway.start(broker.url)
    gateway.becomes(True)
    broker.stop()
    gateway.becomes(False)
    gateway.alert()
    gateway.alert()
    broker.start()
    gateway.eventually(lambda: listener.ids() == ["life-1", "life-2"])
    assert (gateway.becomes(True), listener.on(ONLINE)[-1]) == ("", "online")


def test_a_frozen_broker_is_reported_and_a_repeat_has_the_same_id(broker, gateway):
    listener = broker.subscriber()
    gateway.start(broker.url + "?timeout=0.4")
    gateway.becomes(True)
    broker.process.send_signal(signal.SIGSTOP)
    try:
        gateway.alert()
        assert "does not answer" in gateway.becomes(False)
        assert gateway.publisher.behind()
    finally:
        broker.process.send_signal(signal.SIGCONT)
    gateway.catches_up()
    assert set(gateway.eventually(listener.ids)) == {"life-1"}


def test_the_gateway_s_own_faults_reach_broker_and_phone_once_with_no_help_from_the_store(
    broker, gateway, webhook, monkeypatch
):
    def refuse(*_):
        raise StoreError("full")

    def shows(*troubles):
        gateway.eventually(lambda: json.loads(listener.on(f"{ONLINE}/status")[-1])["troubles"] == list(troubles))

    listener, hook = broker.subscriber(), webhook()
    gateway.start(broker.url, [hook.url])
    gateway.eventually(lambda: listener.on(ONLINE))
    shows()
    monkeypatch.setattr(gateway.store, "write", refuse)
    hook.status = 500
    for state in (("store", False, "the disk is full"), ("radio", False, "unplugged"), ("radio", False, "not there")):
        gateway.publisher.observe(0, "gateway", DeviceState(*state))
    shows("radio", "store")
    hook.status = 200
    gateway.eventually(lambda: len(hook.taken) == 2)
    gateway.publisher.observe(0, "gateway", DeviceState("radio", True, "RYLR998"))
    shows("store")
    gateway.eventually(lambda: len(hook.taken) == 3)
    assert sorted(body["message"] for body in hook.taken) == [
        "The radio of the gateway has a fault, so alerts may not reach you\nnot there",
        "The radio of the gateway works again",
        "The store of the gateway has a fault, so alerts may not reach you\nthe disk is full",
    ]


RUN = """
import sys, time
from hardware.publishing.publisher import Publisher
from hardware.store import SqliteStore
Publisher(SqliteStore(sys.argv[1]), {"gate": ()}, print, print, sys.argv[2])
time.sleep(100)
"""


def test_kill_9_in_the_middle_of_a_backlog_loses_nothing_and_leaves_the_will(broker, gateway):
    gateway.start(broker.url)
    gateway.stop()
    for _ in range(60):
        gateway.alert()
    gateway.store.close()
    listener = broker.subscriber()
    with subprocess.Popen([sys.executable, "-c", RUN, gateway.path, broker.url], stdout=subprocess.DEVNULL) as process:
        try:
            gateway.eventually(listener.ids)
        finally:
            process.kill()
    gateway.eventually(lambda: listener.on(ONLINE)[-2:] == ["online", "offline"])
    gateway.store = type(gateway.store)(gateway.path)
    gateway.start(broker.url)
    gateway.eventually(lambda: "life-60" in listener.ids())
    assert list(dict.fromkeys(listener.ids())) == [f"life-{n}" for n in range(1, 61)]
    assert len(listener.ids()) <= 61


def test_only_fresh_and_well_formed_commands_are_obeyed(broker, gateway):
    user = broker.subscriber()
    user.publish("ptz-twin/command", "disarm", 1, retain=True).wait_for_publish(30)
    gateway.start(broker.url)
    gateway.becomes(True)
    user.publish("ptz-twin/nodes/gate/command", "disarm", 1, retain=True)
    user.publish("ptz-twin/nodes/stranger/command", "disarm", 1)
    for payload in ("", "off", "snooze", "snooze -5", "snooze nan", "snooze 999d", "disarm 1h", b"\xff", "1" * 9999):
        user.publish("ptz-twin/command", payload, 1)
    user.publish("ptz-twin/nodes/gate/command", "Snooze 1h30min\n", 1)
    user.publish("ptz-twin/command", "arm", 1)
    assert [gateway.orders.get(timeout=30) for _ in range(2)] == [Order("snooze", ("gate",), 5400), Order("arm")]


def test_home_assistant_finds_each_node_whatever_its_name(broker, gateway):
    odd = "a/b+#{{ 1 }}"
    listener = broker.subscriber()
    gateway.start(broker.url, nodes=(odd, "a+b/#{{ 1 }}"))
    gateway.eventually(lambda: listener.on(ONLINE))
    configs = {topic: json.loads(text) for topic, text in listener.heard if topic.startswith("homeassistant/")}
    assert all(re.fullmatch(r"homeassistant/[a-z_]+/[A-Za-z0-9_-]+/config", topic) for topic in configs)
    assert len({config["unique_id"] for config in configs.values()}) == len(configs) == 21
    own = {config["name"]: config for config in configs.values() if config["device"]["name"] == odd}

    def shown():
        state = json.loads(listener.on(own["Battery"]["state_topic"])[-1])
        names = ("Battery", "Online", "Trouble", "Armed", "Armed at the node")
        return [jinja2.Template(own[name]["value_template"]).render(value_json=state) for name in names]

    assert shown() == ["None", "None", "False", "arm", "None"]
    gateway.status(odd, battery=0.147, armed=True, troubles=("silent",), order="disarm")
    gateway.eventually(lambda: shown() == ["15", "False", "True", "disarm", "True"])
    gateway.alert(odd)
    [event] = map(json.loads, gateway.eventually(lambda: listener.on(own["Alert"]["state_topic"])))
    assert (event["node"], event["event_type"] in own["Alert"]["event_types"]) == (odd, True)
    listener.publish(own["Armed"]["command_topic"], own["Armed"]["payload_off"], 1)
    assert gateway.orders.get(timeout=30) == Order("disarm", (odd,))

    gateway.start(broker.url)
    gateway.eventually(lambda: all(listener.on(topic)[-1] == "" for topic in configs if "__trouble" not in topic))


@pytest.mark.parametrize(
    "url",
    [
        "http://u:hunter2@127.0.0.1",
        "u:hunter2@127.0.0.1",
        "mqtt://u:hunter2/x@127.0.0.1",
        "mqtt://u:hunter2#@127.0.0.1",
        "mqtt://u:hunter2",
        "mqtt://:hunter2@127.0.0.1",
        "mqtt://127.0.0.1?password=hunter2",
        "mqtt://u:hunter2@127.0.0.1/a+b",
        "mqtts://u:hunter2@127.0.0.1?ca=/nowhere.pem",
        f"mqtts://u:hunter2@127.0.0.1?ca={__file__}",
        f"mqtt://u:hunter2@127.0.0.1?ca={__file__}",
    ],
)
def test_a_bad_url_is_refused_without_its_password(gateway, url):
    with pytest.raises(InputError) as refusal:
        gateway.start(url)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))
