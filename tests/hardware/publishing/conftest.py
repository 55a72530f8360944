import datetime as dt
import json
import os
import queue
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from actors.link.ledger import Record, Status, log_key
from actors.messages import Alert
from hardware.publishing.publisher import Publisher
from hardware.store import SqliteStore

PATIENCE_S = 30


def eventually(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.005)
    return result


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setattr("hardware.publishing.outlet._FIRST_PAUSE_S", 0.05)
    monkeypatch.setattr("hardware.publishing.outlet._LONGEST_PAUSE_S", 0.2)
    monkeypatch.setattr("hardware.publishing.faults._GRACE_S", 0.1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:
        yield stack


class Gateway:
    """A store and its publisher, with the test in the place of the gateway's actor."""

    eventually = staticmethod(eventually)

    def __init__(self, stack, path):
        self.path, self.store, self.publisher = path, SqliteStore(path), None
        self.orders, self.states = queue.SimpleQueue(), []
        stack.callback(lambda: self.store.close())
        stack.callback(self.stop)

    def start(self, mqtt=None, notify=(), nodes=("gate",)):
        self.stop()
        self.states.clear()
        kinds = dict.fromkeys(nodes, ("zone_entry",))
        self.publisher = Publisher(self.store, kinds, self.orders.put, self.states.append, mqtt, notify)

    def stop(self):
        if self.publisher:
            self.publisher.close()
        self.publisher = None

    def alert(self, node="gate", zone="Diesel store"):
        number = int(self.store.read("gateway").get("logged", 0)) + 1
        alert = Alert("zone_entry", 5, (8, 4), 1, 0.9, 0, zone)
        moment = dt.datetime.fromisoformat("2025-03-20T02:14+05:30")
        record = Record(node=node, id=f"life-{number}", time=moment, received=moment, alert=alert)
        (self.publisher or self.store).write(
            "gateway", {"logged": str(number), log_key(number): record.model_dump_json()}
        )

    def status(self, node="gate", **fields):
        self.publisher.write("gateway", {f"status/{node}": Status(node=node, **fields).model_dump_json()})

    def becomes(self, working):
        return eventually(lambda: [state for state in self.states[-1:] if state.working == working])[0].detail

    def catches_up(self):
        eventually(lambda: not self.publisher.behind())


@pytest.fixture
def gateway(stack, tmp_path):
    return Gateway(stack, tmp_path / "gateway.db")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Mosquitto:
    """It keeps sessions over a restart. `guest` may write only the availability."""

    password, quoted_password = "s3cr@t/w0rd", "s3cr%40t%2Fw0rd"

    def __init__(self, stack, folder, program):
        self._stack, self.folder, self._program = stack, folder, program
        self.port, self.tls_port = free_port(), free_port()
        self.url = f"mqtt://owner:{self.quoted_password}@127.0.0.1:{self.port}"
        (folder / "users").write_text(f"owner:{self.password}\nguest:guest\n")
        subprocess.run(["mosquitto_passwd", "-U", folder / "users"], check=True, capture_output=True)
        (folder / "acl").write_text("user owner\ntopic readwrite #\nuser guest\ntopic write ptz-twin/gateway\n")
        (folder / "conf").write_text(
            "user root\nset_tcp_nodelay true\npersistence true\npassword_file users\nacl_file acl\n"
            f"listener {self.port} 127.0.0.1\nlistener {self.tls_port} 127.0.0.1\ncertfile ca.pem\nkeyfile key.pem\n"
        )
        self.start()
        stack.callback(self.stop)

    def start(self):
        self.process = subprocess.Popen([self._program, "-c", "conf"], cwd=self.folder, stderr=subprocess.DEVNULL)
        with socket.socket() as probe:
            eventually(lambda: probe.connect_ex(("127.0.0.1", self.tls_port)) == 0)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def subscriber(self):
        """Its `on(topic)` lists what came there. It has a lasting session, and so misses nothing."""
        client, heard, subscribed = Client(CallbackAPIVersion.VERSION2, os.urandom(4).hex(), False), [], []
        client.username_pw_set("owner", self.password)
        client.reconnect_delay_set(0.05, 0.05)
        client.on_message = lambda _client, _data, message: heard.append(
            (message.topic, message.payload.decode(errors="replace"))
        )
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", 1)
        client.loop_start()
        self._stack.callback(client.disconnect)
        eventually(lambda: subscribed)
        client.heard = heard
        client.on = lambda topic: [text for where, text in heard if where == topic]
        client.ids = lambda: [json.loads(text)["id"] for where, text in heard if where.endswith("/alert")]
        return client


@pytest.fixture
def broker(stack, tmp_path, self_signed):
    if not (program := shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")):
        pytest.skip("needs the mosquitto broker")
    self_signed(tmp_path)
    return Mosquitto(stack, tmp_path, program)


class Webhook(ThreadingHTTPServer):
    """`got` is what has come and `taken` what was accepted. It answers only while `open` is set."""

    token = "t0ps3cret"

    def __init__(self):
        self.got, self.taken, self.status, self.open = [], [], 200, threading.Event()
        self.open.set()
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://user:{self.token}@127.0.0.1:{self.server_port}/{self.token}?rto=60"

    def ids(self):
        return [body["message"].split()[-1] for body in self.taken]

    def handle_error(self, *_):
        pass


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.open.wait()
        if (status := self.server.status) == 200:
            self.server.taken.append(body)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(stack):
    def start():
        hook = stack.enter_context(Webhook())
        threading.Thread(target=hook.serve_forever, args=(0.02,)).start()
        stack.callback(hook.shutdown)
        stack.callback(hook.open.set)
        return hook

    return start
