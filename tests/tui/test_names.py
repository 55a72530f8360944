"""A user's names stay text in the terminal and in CSV files."""

import csv
import json
from contextlib import ExitStack

import pytest

from actors.geometry import View
from actors.messages import Frame
from actors.objects.windows import Searched, Verdict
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
