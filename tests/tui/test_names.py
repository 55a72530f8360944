"""A user's names stay text in the terminal and in CSV files."""

import csv
import json
from contextlib import ExitStack, closing

import pytest

from actors.geometry import View
from actors.link.ledger import LOG, Record
from actors.messages import Alert, Frame
from actors.objects.windows import Searched, Verdict
from hardware.publishing.outlet import GATEWAY
from hardware.store import SqliteStore
from tui.commands.emulate import _announce, _commands
from twin.field.folder import SETTINGS, store_path
from twin.output.logs import WindowLog

SCENARIO, NODE, ZONE, PERSON = "<script>$x$", "[/bold]", "=1+1 'a' \"b\"", "[bold]:smile:"
ESCAPE = "\x1b]0;title\x07\x1b[2J\x9b"
SITE = f"""
name = {json.dumps(SCENARIO)}
fast = true
duration = 4
zones = [{{ name = {json.dumps(ZONE)}, polygon = [[-4, 8], [4, 8], [4, 12], [-4, 12]] }}]
nodes = [{{ name = {json.dumps(NODE)}, patrol.kind = "fixed" }}]
people = [{{ path = [[-1, 10], [3, 10]], counts_as = {json.dumps(PERSON)} }}]
"""


@pytest.mark.parametrize(
    ("words", "names"),
    [(["run", "--out", ESCAPE], [SCENARIO, NODE, ZONE, PERSON]), (["coverage", "--cell", 5], [SCENARIO, NODE, ZONE])],
)
def test_names_are_shown_as_written_and_escapes_are_not_passed_on(command, tmp_path, words, names):
    (tmp_path / "site.toml").write_text(SITE)
    done = command(words[0], "site.toml", *words[1:])
    assert [name for name in names if name not in done.stdout] == [] and not set("\x1b\x07\x9b") & set(done.stdout)


def test_watch_shows_a_zone_and_its_folder_as_text(command, tmp_path):
    (tmp_path / "site.toml").write_text(SITE)
    rows = "".join(f"{n / 5},{PERSON},{n / 5 - 6},10\n" for n in range(25))
    (tmp_path / f"{ESCAPE}.csv").write_text(f"time_s,id,x_m,y_m\n{rows}")
    done = command("watch", f"{ESCAPE}.csv", "--site", "site.toml", "--out", f"[bold]{ESCAPE}")
    assert ZONE in done.stderr and "Saved in [bold]" in done.stdout
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)


def test_learn_shows_its_file_and_its_notes_as_text(command, monkeypatch):
    monkeypatch.setattr("twin.learn", lambda *_, note, **__: note(f"[bold]{ESCAPE} was cut off") or 72)
    done = command("learn", "yard.mp4", "--out", f"{PERSON}{ESCAPE}")
    assert done.stdout.count("[bold]") == 2 and not set("\x1b\x07\x9b") & set(done.stdout)


def test_a_gateway_s_list_shows_names_as_text(command, tmp_path):
    (folder := tmp_path / "gateway").mkdir()
    (folder / SETTINGS).write_text('{"role": "gateway"}')
    alert = Alert("zone_entry", 0, (0, 9), 1, 1, 1, f"{ZONE}{SCENARIO}{ESCAPE}")
    record = Record(node=NODE, id="1", time=None, received=None, alert=alert)
    (path := store_path(folder)).parent.mkdir()
    with closing(SqliteStore(path, reserve_bytes=0)) as store:
        store.write(GATEWAY, {f"{LOG}1": record.model_dump_json()})
    listed = command("gateway", folder, "--list").stdout
    assert all(name in listed for name in (NODE, ZONE, SCENARIO)) and not set("\x1b\x07\x9b") & set(listed)


def test_emulate_shows_the_commands_to_type_as_text(capsys):
    _announce({}, _commands([f"{PERSON}{ESCAPE}.toml"], NODE, {}), [], as_json=False)
    assert PERSON in (shown := capsys.readouterr().out) and not set("\x1b\x07\x9b") & set(shown)


def test_a_name_with_an_escape_is_refused_and_no_message_passes_one_on(command, tmp_path):
    (tmp_path / "site.toml").write_text(f"name = {json.dumps(ESCAPE)}")
    for done in (command("run", "site.toml"), command("report", ESCAPE)):
        assert done.returncode == 2 and done.stderr.count("\n") == 1 and not set("\x1b\x07\x9b") & set(done.stderr)


def test_an_object_s_kind_is_no_formula_in_windows_csv(tmp_path):
    with ExitStack() as files:
        verdict = Verdict((0, 0, 9, 9), ZONE, 0.9, True, 0.9)
        WindowLog(tmp_path, files, live=False)(0, "node", Searched(Frame(1, 0, View(64, 64)), (verdict,)))
    [row] = csv.DictReader((tmp_path / "windows.csv").read_text().splitlines())
    assert row["kind"] == f"'{ZONE}"
