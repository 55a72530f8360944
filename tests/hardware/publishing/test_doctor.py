"""The doctor's test alert, from a node's store to a broker and a webhook."""

import json
import threading
from contextlib import contextmanager, suppress

import cv2
import numpy as np
import pytest

from actors.errors import InputError
from actors.link.packet import Codebook, Form
from actors.messages import DeviceState
from hardware.checkup.calibration import calibrate
from hardware.checkup.doctor import examine, with_keys
from hardware.emulation import Emulation
from twin.checkup.hatch import Hatch
from twin.checkup.subject import find_subject
from twin.field import gateway as gateway_service
from twin.field import node as node_service
from twin.field.folder import load_gateway, load_node
from twin.field.provision import provision
from twin.runtime.clock import WallClock
from twin.scenario.scenario import Scenario

RADIO = {"region": "EU868", "sf": 7, "module": "rylr998"}


class StopError(Exception):
    pass


@pytest.fixture
def serving(monkeypatch):
    @contextmanager
    def serve(module, run):
        def stop():
            raise StopError

        def until_stopped():
            with suppress(StopError):
                run()

        clock, started = WallClock(), threading.Event()
        monkeypatch.setattr(module, "WallClock", lambda: clock)
        clock.soon(started.set)
        (thread := threading.Thread(target=until_stopped)).start()
        try:
            assert started.wait(60)
            yield clock
        finally:
            clock.soon(stop)
            thread.join()

    monkeypatch.setattr("twin.checkup.hatch._LOOK_S", 0.05)
    return serve


@pytest.fixture
def deploy(stack, serving, tmp_path, monkeypatch):
    monkeypatch.setattr("hardware.checkup.doctor.check_optics", lambda node: ())
    clock, site = (
        WallClock(),
        Scenario(nodes=[{"name": "gate", "radio": RADIO}], gateway={"at": [50, 0, 5], "radio": RADIO}),
    )
    (air := threading.Thread(target=clock.run)).start()
    stack.callback(air.join)
    stack.callback(clock.soon, clock.stop)
    (emulation := Emulation(clock, site, site.nodes[0], stack)).add_radios()
    (tmp_path / "film").mkdir()
    cv2.imwrite(str(tmp_path / "film/1.png"), np.random.default_rng(0).integers(0, 255, (36, 64, 3), np.uint8))
    real = {"camera": f"{(tmp_path / 'film').as_uri()}?loop", "head": "none", "radio": emulation.urls["radio"]}
    camera = {"width": 64, "height": 36, "fps": 1}
    node = {"name": "gate", "radio": RADIO, "camera": camera, "patrol": {"kind": "fixed"}, "devices": real}

    def write(**outlets):
        devices = {"radio": emulation.urls["gateway"], "trust_clock": True, **outlets}
        provision(Scenario(nodes=[node], gateway={"devices": devices}), tmp_path / "deploy")
        return tmp_path / "deploy"

    return write


def said(findings, part):
    return [(finding.verdict, finding.found) for finding in findings if finding.part == part]


def test_test_alerts_reach_broker_and_phone_from_a_stopped_and_a_running_node_under_fresh_nonces(
    deploy, serving, broker, webhook, monkeypatch, gateway
):
    def seal(book, form, life, session, counter, body):
        nonces.append((form, session, counter))
        return sealing(book, form, life, session, counter, body)

    def note(hatch, now_s, node, message):
        noting(hatch, now_s, node, message)
        if isinstance(message, DeviceState) and message.device == "radio" and message.working:
            radios_up.add(node)

    nonces, sealing, hook, subscriber = [], Codebook.seal, webhook(), broker.subscriber()
    radios_up, noting = set(), Hatch.__call__
    monkeypatch.setattr(Codebook, "seal", seal)
    monkeypatch.setattr(Hatch, "__call__", note)
    root = deploy(mqtt=broker.url, notify=[hook.url])
    with serving(gateway_service, lambda: gateway_service.run_gateway(load_gateway(root / "gateway"), None)):
        stopped = list(examine(find_subject(root), test_alert=True))
        with serving(node_service, lambda: node_service.run_node(load_node(root, "gate"), None)):
            gateway.eventually(lambda: "gate" in radios_up)
            running = list(examine(find_subject(root / "nodes/gate"), test_alert=True))
            with pytest.raises(InputError, match="the node is running"):
                list(calibrate(find_subject(root), root / "figures", None))
        at_gateway = list(examine(find_subject(root / "gateway")))
        gateway.eventually(lambda: len(subscriber.ids()) == len(hook.taken) == 2)
        assert subscriber.on("ptz-twin/gateway") == ["online"]

    assert said(stopped, "test alert") == [("ok", "the gateway has stored number 1, and acknowledged it")]
    assert [verdict for verdict, _ in said(stopped, "outlets")] == ["ok", "ok"]
    assert said(running, "test alert") == [("ok", "the gateway has stored number 2, and acknowledged it")]
    assert [said(running, part)[0][0] for part in ("service", "radio", "outlets")] == ["ok", "ok", "unknown"]
    assert [said(at_gateway, part)[0][0] for part in ("service", "nodes", "broker")] == ["ok"] * 3
    assert {json.loads(text)["event_type"] for text in subscriber.on("ptz-twin/nodes/gate/alert")} == {"test"}
    assert all(body["message"].startswith("Test alert from gate, ") for body in hook.taken)
    assert len(set(nonces)) == len(nonces) and sum(form == Form.REPORT for form, *_ in nonces) >= 2
    everything = repr([stopped, running, at_gateway])
    secrets = broker.password, broker.quoted_password, hook.token, (root / "gateway/keys/gate.key").read_text().strip()
    assert not [secret for secret in secrets if secret in everything]


def test_a_test_alert_that_nobody_answers_is_kept_and_said_to_be(deploy):
    root = deploy()
    site = find_subject(changes={"nodes.0.name": "gate", "nodes.0.radio": RADIO})
    site = site.fitted({"radio": load_node(root, "gate").node.devices.radio.get_secret_value()})
    with pytest.raises(InputError, match="add --keys"):
        list(examine(site, test_alert=True))
    [(verdict, found)] = said(examine(with_keys(site, root), test_alert=True, wait_s=0.3), "test alert")
    assert verdict == "fix" and "is kept for the node's next start" in found
    assert said(examine(find_subject(root)), "store") == [("ok", "it can be written, and 1 wait in it to be sent")]


def test_a_gateway_is_told_which_outlet_refuses_it_and_why(broker, webhook, stack):
    def outlets(mqtt, *notify, **options):
        subject = find_subject(gateway=True).with_outlets(mqtt, notify)
        return [(f.verdict, f.cure) for f in examine(subject, **options) if f.part in ("broker", "notify")]

    good, bad, subscriber = webhook(), webhook(), broker.subscriber()
    bad.status = 401
    assert outlets(broker.url.replace("owner", "other")) == [("fix", "check the user and the password")]
    assert outlets(f"mqtt://guest:guest@127.0.0.1:{broker.port}") == [("fix", "let this user write to ptz-twin/#")]
    assert [verdict for verdict, _ in outlets(None, good.url, "nonsense://x")] == ["unknown", "fix"]
    assert not good.got
    assert [verdict for verdict, _ in outlets(broker.url, good.url, bad.url, test_alert=True)] == ["ok", "ok", "fix"]
    assert [body["message"][:20] for body in good.taken] == ["Test alert from node"]
    assert not subscriber.on("ptz-twin/gateway")
