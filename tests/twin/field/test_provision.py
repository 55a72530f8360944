import json
import shutil
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

from actors.errors import InputError
from actors.vision.model_file import BUILTIN_FOLDER
from twin.assembly.linking import codebook, twin_key
from twin.field.folder import load_gateway, load_node, node_folder
from twin.field.provision import provision
from twin.field.units import unit
from twin.scenario.loading import load
from twin.scenario.scenario import Scenario

SITE = """
[location]
latitude_deg = 40.4
longitude_deg = -3.7
time_zone = "Europe/Madrid"
[[zones]]
name = "Yard"
polygon = [[2, 5], [7, 5], [7, 10]]
armed = "dusk-dawn"
[[nodes]]
name = "gate"
patrol = { kind = "sweep" }
devices = { camera = "rtsp://admin:gate-secret@127.0.0.1/a", head = "visca+udp://127.0.0.1", radio = "rylr:///dev/a" }
[[nodes]]
name = "barn"
patrol = { kind = "fixed" }
devices = { camera = "rtsp://admin:barn-secret@127.0.0.1/b", head = "none", radio = "rylr:///dev/a" }
[gateway.devices]
radio = "rylr:///dev/b"
mqtt = "mqtt://owner:broker-secret@127.0.0.1"
[[people]]
path = [[-3, 12], [3, 12]]
"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "design").mkdir()
    (path := tmp_path / "design/site.toml").write_text(SITE)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deploy"


def everything_in(folder):
    return "".join(path.read_text() for path in sorted(folder.rglob("*")) if path.is_file())


def test_each_folder_holds_its_own_secrets_only_and_nobody_else_can_read_them(site, out):
    assert provision(site, out).notes == []
    gate, barn = (load_node(out / "nodes" / name) for name in ("gate", "barn"))
    assert load_gateway(out / "gateway").keys == (gate.key, barn.key)
    assert len({gate.key, barn.key, twin_key(gate.scenario, gate.node)}) == 3
    secrets = {"gate-secret", "barn-secret", "broker-secret", gate.key.hex(), barn.key.hex()}
    held = {
        path.name: {s for s in secrets if s in everything_in(path)} for path in [*out.glob("nodes/*"), out / "gateway"]
    }
    assert held == {
        "gate": {"gate-secret", gate.key.hex()},
        "barn": {"barn-secret", barn.key.hex()},
        "gateway": {"broker-secret", gate.key.hex(), barn.key.hex()},
    }
    assert {path.stat().st_mode & 0o777 for path in out.rglob("*") if path.suffix in (".key", ".json")} == {0o600}
    assert not any(secret in repr([gate, load_gateway(out / "gateway")]) for secret in secrets)
    assert "people" not in everything_in(out)


def test_both_ends_agree_on_numbers_names_and_the_module_of_the_url(site, out):
    provision(site, out)
    barn, gateway = load_node(out, "barn"), load_gateway(out / "gateway")
    assert [node.name for node in barn.scenario.nodes] == ["gate", "barn"]
    book = codebook(barn.scenario, barn.node, 2, barn.key)
    assert book == codebook(gateway.scenario, gateway.scenario.nodes[1], 2, gateway.keys[1])
    assert book.modulation.module == gateway.scenario.gateway.radio.module == "rylr998"


def test_a_second_run_keeps_keys_and_stores_and_gives_a_new_node_a_new_key(site, out, tmp_path):
    provision(site, out)
    keys, store = load_gateway(out / "gateway").keys, load_node(out, "gate").store_path
    store.write_text("counters")
    assert set(provision(site, out).folders.values()) == {"unchanged"}
    (out / "nodes/barn").rename(tmp_path / "moved to the Pi")
    site.write_text(SITE.replace("[gateway.devices]", '[[nodes]]\nname = "well"\n[gateway.devices]'))
    done = provision(site, out)
    *old, new = load_gateway(out / "gateway").keys
    assert (tuple(old), load_node(out, "barn").key, store.read_text()) == (keys, keys[1], "counters")
    assert new not in keys and done.folders[out / "nodes/well"] == "new"
    assert 'Node "well" will not start yet: its camera is simulated' in done.notes[0]
    provision(site, tmp_path / "elsewhere")
    assert not set(load_gateway(tmp_path / "elsewhere/gateway").keys) & set(keys)


@pytest.mark.parametrize(
    ("key", "url", "cause"),
    [
        ("mqtt", "mqt://owner:s3cret@127.0.0.1", "write mqtt://"),
        ("mqtt", "mqtt://owner:{env:UNSET}@127.0.0.1?discovry=off", "did you mean `discovery`"),
        ("notify", "nfty://127.0.0.1/s3cret", "URL 1 is not one that Apprise knows"),
        ("notify", ["json://127.0.0.1/a", "nfty://127.0.0.1/{env:UNSET}"], "URL 2 is not"),
        ("radio", "rylr://dev/b", "three slashes"),
        ("radio", "rylr:///dev/b?buad=9600", "the gateway: /dev/b: .*did you mean `baud`"),
        ("notify", "tgram://s3cret", "URL 1 is not"),
    ],
)
def test_a_mistyped_url_is_refused_before_it_reaches_the_gateway(site, out, key, url, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        provision(load(site, {f"gateway.devices.{key}": url}), out)
    assert "s3cret" not in str(refusal.value) and not out.exists()


@pytest.mark.parametrize(
    ("key", "url", "cause"),
    [
        ("head", "visca+udp://127.0.0.1?adress=2", "did you mean `address`"),
        ("head", "onvif://admin:{env:UNSET}@127.0.0.1?profil=main", "did you mean `profile`"),
        ("head", "onvif://admin:s3cret@127.0.0.1?timeout=soon", "timeout"),
        ("head", "none?pan=40", "did you mean `pan_deg`"),
        ("head", "onvif:/admin:s3cret@127.0.0.1?profil=main", "lacks the camera's host"),
        ("head", "pelco:/admin:s3cret@127.0.0.1?buad=1", "did you mean `baud`"),
        ("head", "pelco://dev/c?baud={env:UNSET}", "three slashes"),
        ("head", "visca://127.0.0.1", "three slashes"),
        ("radio", "rylr:///dev/a?reset=7", "name a pin"),
    ],
)
def test_a_mistyped_option_is_refused_before_it_reaches_the_mast(site, out, key, url, cause):
    with pytest.raises(InputError, match=f'node "barn": .*{cause}') as refusal:
        provision(load(site, {f"nodes.barn.devices.{key}": url}), out)
    assert "s3cret" not in str(refusal.value) and not out.exists()


@pytest.mark.parametrize("url", ["onvif://admin:{file:/run/absent}@{env:UNSET}", "pelco:///dev/c?baud={env:UNSET}"])
def test_a_head_is_not_asked_for_what_only_the_node_has(site, out, url):
    assert provision(load(site, {"nodes.gate.devices.head": url}), out).notes == []


def test_a_radio_without_its_mode_pins_is_refused_before_it_reaches_the_mast(out):
    node = {"name": "gate", "radio": {"region": "EU868"}, "devices": {"radio": "e22:///dev/a?model=900T22S"}}
    with pytest.raises(InputError, match="add either the mode pins"):
        provision(Scenario(nodes=[node]), out)


def test_a_head_whose_library_only_the_node_has_is_provisioned(site, out, monkeypatch):
    servo = EntryPoint("servo", "only_on_the_pi:Servo", "ptz_twin.heads")
    monkeypatch.setattr("twin.field.drivers.registered", lambda group: {"servo": servo})
    assert len(provision(load(site, {"nodes.gate.devices.head": "servo://0"}), out).folders) == 3


def test_outlets_are_neither_contacted_nor_asked_for_what_only_the_gateway_has(site, out, monkeypatch):
    for name in ("socket.getaddrinfo", "socket.socket.connect"):
        monkeypatch.setattr(name, lambda *_: pytest.fail("it used the network"))
    mqtt = "mqtts://owner:{file:/run/absent}@127.0.0.1:{env:UNSET}?ca=/etc/absent.pem"
    notify = ["json://127.0.0.1/a", "tgram://{env:UNSET}/1", "https://127.0.0.1/{env:UNSET}", "{env:UNSET}"]
    assert provision(load(site, {"gateway.devices.mqtt": mqtt, "gateway.devices.notify": notify}), out).notes == []


def test_plug_ins_and_models_come_along(site, out, tmp_path):
    (site.parent / "idle_kinds.py").write_text("KINDS = ('idling',)\n")
    (site.parent / "idle.py").write_text(
        "import idle_kinds\nclass Idle:\n    kinds = idle_kinds.KINDS\n    def check(self, scene):\n        return []\n"
    )
    (site.parent / "unrelated.py").touch()
    shutil.copy(BUILTIN_FOLDER / "appearance.onnx", site.parent / "looks.onnx")
    own = 'behaviours.custom = [{ kind = "idle.py:Idle" }]\nappearance.model = "looks.onnx"'
    site.write_text(SITE.replace('name = "gate"', f'name = "gate"\n{own}'))
    provision(site, out)
    shutil.rmtree(site.parent)
    moved = out.rename(tmp_path / "on the Pi")
    script = (
        "import sys, pathlib; from twin.field.folder import *; from twin.assembly import node, linking\n"
        "root = pathlib.Path(sys.argv[1]); gate, gateway = load_node(root, 'gate'), load_gateway(root / 'gateway')\n"
        "print(linking.codebook(gateway.scenario, gateway.scenario.nodes[0], 1, gate.key).kinds)\n"
        "del sys.modules['idle_kinds'], sys.path[-1]; node.node_software(gate.scenario, gate.node, gate.key)"
    )
    assert (
        "idling"
        in subprocess.run([sys.executable, "-c", script, moved], capture_output=True, check=True, text=True).stdout
    )
    assert {path.name for path in moved.glob("nodes/gate/files/*/*.*")} == {"idle.py", "idle_kinds.py", "looks.onnx"}


def test_a_mistyped_scheme_is_noted_before_the_folder_goes_to_its_pi(out):
    devices = {"camera": "rstp://admin:hunter2@127.0.0.1", "head": "viska:///dev/x", "radio": "rylr:///dev/x"}
    camera, head = (note for note in provision(Scenario(nodes=[{"devices": devices}]), out).notes if "Node" in note)
    assert "rstp://127.0.0.1: start its URL" in camera and "visca+udp" in head


def test_any_name_gets_a_folder_of_its_own_inside_the_output():
    folders = {node_folder(Path("out"), name) for name in ("gate", "Gate", "../gate", "..", "a/b", "a b", "a-b", "Tür")}
    assert len({str(folder).lower() for folder in folders}) == 8
    assert all(folder.parent == Path("out/nodes") and folder.name[0].isalpha() for folder in folders)


def test_what_would_lose_a_file_or_misread_the_hours_is_refused_before_anything_is_written(site, out):
    with pytest.raises(InputError, match="holds other files"):
        provision(site, site.parent)
    site.write_text(SITE[SITE.index("[[zones]]") :])
    with pytest.raises(InputError, match=r'zone "Yard" keeps hours: give \[location\]'):
        provision(site, out)
    assert not out.exists() and [path.name for path in site.parent.iterdir()] == ["site.toml"]


def test_a_folder_that_is_wrong_is_named_with_its_cure(site, out):
    provision(site, out)
    gate = out / "nodes/gate"
    with pytest.raises(InputError, match="is no node's"):
        load_node(out / "gateway")
    with pytest.raises(InputError, match='belongs to node "gate"'):
        load_node(gate, "barn")
    (key := gate / "keys/gate.key").write_text("00" * 16)
    with pytest.raises(InputError, match="differ: delete the one"):
        provision(site, out)
    key.write_text("00")
    with pytest.raises(InputError, match="is damaged"):
        load_node(gate)
    key.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        load_node(gate)
    (gate / "settings.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="another format than 1"):
        load_node(gate)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("role", ["node", "gateway"])
def test_systemd_finds_nothing_amiss_in_a_unit_whose_path_has_a_space_and_a_percent_sign(role, tmp_path):
    def verify():
        words = ["systemd-analyze", "verify", f"--root={tmp_path}", "--recursive-errors=no", path.name]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    (path := tmp_path / "etc/systemd/system/ptz-twin.service").parent.mkdir(parents=True)
    path.write_text(unit(role, "/opt/my 100%h site"))
    assert "/opt/my 100%h site/venv/bin/ptz-twin is not executable" in verify()[1]
    (program := tmp_path / "opt/my 100%h site/venv/bin/ptz-twin").parent.mkdir(parents=True)
    program.touch(0o755)
    assert verify() == (0, "")


@pytest.mark.parametrize("given", [{"prefix": "opt"}, {"prefix": "/a\nUser=root"}, {"prefix": "/a$b"}, {"user": "a b"}])
def test_what_a_unit_cannot_hold_is_refused(given):
    with pytest.raises(InputError, match=f"--{next(iter(given))}"):
        unit("node", **given)


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:s3cret@cam/x",
        "rtsp://admin:s3/cret#@cam",
        "http://cam/video?pwd=s3cret",
        "rtsp://cam/user=admin&password=s3cret",
        "admin:s3cret@cam/x",
    ],
)
def test_settings_and_their_errors_show_no_password(site, url):
    scenario = load(site, {"nodes.gate.devices.camera": url, "gateway.devices.notify": "tgram://s3cret/1"})
    assert scenario.nodes[0].devices.camera.get_secret_value() == url
    assert (
        "s3" not in f"{scenario!r}{scenario.model_dump()}{scenario.model_dump_json()}{scenario.nodes[0].devices.real}"
    )
    for key in ("camera", "devices", "devices.board", "devices.sleep", "devices.camra") if "://" in url else ():
        with pytest.raises(InputError) as refusal:
            load(site, {f"nodes.gate.{key}": url})
        assert "s3" not in str(refusal.value)
