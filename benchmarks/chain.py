"""The whole product as separate processes on loopback: emulator, node, gateway, Mosquitto, a subscriber, a webhook."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from hardware.cameras import emulator

PASSWORD = "c0rrect-h0rse"
PATIENCE_S = 180
PTZ_TWIN = [sys.executable, "-m", "tui"]
# The camera looks away from the head's zero, so the walker is seen, and placed, only if the head has obeyed.
SITE = """
duration = "14s"
[[zones]]
name = "Diesel store"
polygon = [[2, 5], [7, 5], [7, 10], [2, 10]]
[[nodes]]
name = "gate"
at = [0, 0, 3]
camera = { width = 320, height = 180, fps = 4 }
detector = { max_fps = 3 }
patrol = { kind = "fixed", pan_deg = 40, tilt_deg = -15 }
radio = { region = "EU868", sf = 7 }
[[people]]
does = "walking"
start = "1s"
path = [[12, 7], [4, 8], [2, 14]]
"""


def mosquitto():
    return shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")


def lacking():
    return emulator.lacking() or ("" if mosquitto() else "needs the mosquitto broker")


def eventually(condition, explain=lambda: "", patience_s=PATIENCE_S):
    deadline_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, explain()
        time.sleep(0.05)
    return result


class Process:
    """`lines` is all that it has printed, over all its starts."""

    def __init__(self, stack, words, **options):
        self.words, self._options, self.lines, self.child = list(map(str, words)), options, [], None
        stack.callback(self.stop)
        self.start()

    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.child = child = subprocess.Popen(self.words, **pipes, text=True, bufsize=1, **self._options)
        self._reader = threading.Thread(target=lambda: [self.lines.append(line.rstrip()) for line in child.stdout])
        self._reader.start()

    def stop(self, kill=False):
        self.child.kill() if kill else self.child.terminate()
        with self.child:
            self._reader.join()
        return self.child.returncode

    def said(self, pattern, since=0):
        return [match for line in self.lines[since:] if (match := re.search(pattern, line))]

    def says(self, pattern, since=0):
        def found():
            running, matches = self._reader.is_alive(), self.said(pattern, since)
            assert matches or running, "\n".join(self.lines)
            return matches

        return eventually(found, lambda: f"no {pattern!r} in:\n" + "\n".join(self.lines))[0]

    def type(self, command):
        since = len(self.lines)
        self.child.stdin.write(command + "\n")
        self.says(f"Done: {command}", since)

    def memory_mb(self, of_children="VmRSS", own="VmRSS"):
        """Resident: its own, and that of its children. "RssAnon" leaves out the libraries that they share with it."""
        pid = self.child.pid
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        asked = [(pid, own), *((child, of_children) for child in children)]
        sizes = [re.search(rf"{key}:\s+(\d+)", Path(f"/proc/{n}/status").read_text()) for n, key in asked]
        parent, *others = (int(size[1]) / 1024 for size in sizes if size)
        return parent, sum(others)


class Outlets:
    """A broker with a subscriber, and a webhook. `flags` give them to `provision`."""

    def __init__(self, stack, folder):
        self._stack, self.folder, self.published, self.notified = stack, folder, [], []
        self.flags = ["--mqtt", self._serve_broker(), "--notify", self._serve_webhook()]

    def notified_ids(self):
        """News of the gateway's own faults has none."""
        return [text.split()[-1] for text in self.notified if ", id " in text]

    def launch(self, command):
        """A process in the folder, which can reach them."""
        return Process(self._stack, command, cwd=self.folder, env=os.environ | {"no_proxy": "127.0.0.1"})

    def start_broker(self):
        self.broker.start()
        self._await_broker()

    def _serve_broker(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        (self.folder / "users").write_text(f"owner:{PASSWORD}\n")
        subprocess.run(["mosquitto_passwd", "-U", self.folder / "users"], check=True, capture_output=True)
        (self.folder / "conf").write_text(
            f"user root\npersistence true\npassword_file users\nlistener {self._port} 127.0.0.1\n"
        )
        self.broker = Process(self._stack, [mosquitto(), "-c", "conf"], cwd=self.folder)
        self._await_broker()
        client, subscribed = Client(CallbackAPIVersion.VERSION2, "subscriber", clean_session=False), []
        client.username_pw_set("owner", PASSWORD)
        client.reconnect_delay_set(0.2, 0.2)
        client.on_message = lambda _client, _data, message: self.published.append(json.loads(message.payload))
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", self._port)
        client.subscribe("ptz-twin/nodes/+/alert", 1)
        client.loop_start()
        self._stack.callback(client.disconnect)
        eventually(lambda: subscribed)
        return f"mqtt://owner:{PASSWORD}@127.0.0.1:{self._port}"

    def _await_broker(self):
        with socket.socket() as probe:
            eventually(lambda: probe.connect_ex(("127.0.0.1", self._port)) == 0)

    def _serve_webhook(self):
        notified = self.notified

        class Hook(BaseHTTPRequestHandler):
            def do_POST(self):
                notified.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = self._stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Hook))
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        self._stack.callback(server.shutdown)
        return f"json://user:{PASSWORD}@127.0.0.1:{server.server_port}/{PASSWORD}"


class Chain(Outlets):
    """With `small_disks`, each store lies on a file system of 16 MB that only its process sees.

    `emulate`, `provision` and `node` are more words for those commands. `query` is added to the head's URL.
    """

    def __init__(
        self, stack, folder, changes=(), small_disks=False, site=SITE, emulate=(), provision=(), node=(), query=""
    ):
        super().__init__(stack, folder)
        self._small_disks = small_disks
        (folder / "site.toml").write_text(site)
        settings = [*(word for change in changes for word in ("--set", change)), *emulate]
        camera = f"rtsp://admin:{PASSWORD}@127.0.0.1"
        self.emulator = self._start("emulate", "site.toml", "--wait", "--json", "--camera", camera, *settings)
        commands = json.loads(self.emulator.says(r"^\{.*")[0])["commands"]
        words = [word.replace("admin@", f"admin:{PASSWORD}@") for word in commands["provision"][1:]]
        if query:
            words[words.index("--head") + 1] += query
        self.provisioning = self._start(*words, *self.flags, *provision)
        self.provisioning.says("Copy each folder")
        self.gateway = self._start(*commands["gateway"][1:], disk=True)
        self.node = self._start(*commands["node"][1:], *node, disk=True)
        self.node.says("Watching")
        self.gateway.says("Radio: ")  # no heartbeat need come: a node that starts first gives up on its own

    def raised(self):
        """The serials of the alerts that the node has said it stored."""
        return [int(match[1]) for match in self.node.said(r"Alert (\d+) stored")]

    def stored(self):
        """The gateway's records, as a user lists them."""
        enter = ["nsenter", "-t", str(self.gateway.child.pid), "-U", "-m", "--preserve-credentials"] * self._small_disks
        listing = [*enter, *PTZ_TWIN, "gateway", self.folder / "bench/gateway", "--list", "--json"]
        return list(map(json.loads, subprocess.run(listing, capture_output=True, check=True).stdout.splitlines()))

    def next_alert(self):
        """The node stores one more."""
        count = len(self.raised())
        eventually(lambda: len(self.raised()) > count, self.output)

    def settles(self):
        """Each alert raised so far reaches the subscriber and the webhook."""
        wanted = set(self.raised())
        eventually(lambda: wanted <= {serial(alert["id"]) for alert in self.published}, self.output)
        eventually(lambda: wanted <= set(map(serial, self.notified_ids())), self.output)

    def output(self):
        return "\n".join(line for p in (self.emulator, self.provisioning, self.node, self.gateway) for line in p.lines)

    def _start(self, *words, disk=False):
        mount = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=16m none "$0/state" && exec "$@"', words[1]]
        command = [*mount * (disk and self._small_disks), *PTZ_TWIN, *words]
        return self.launch(command)


def serial(record_id):
    return int(record_id.rpartition("-")[2])
