import csv
import json
import math
import re
import runpy
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tui.cli import app
from twin import InputError, Scenario, load, read_sweep, run, sweep
from twin.output.leftovers import sealed
from twin.plugins import registered
from twin.sweeps import spreadsheet
from twin.sweeps.designs import described, read_variations
from twin.sweeps.results import UNFINISHED
from twin.sweeps.sweep import caveats

SF, MOOD = "nodes.gate.radio.sf", "nodes.gate.patrol.options.mood"
QUIET = {"jobs": 1, "plots": False}


def test_values_may_be_lists_tables_and_text_with_commas():
    asked = ["a=[0,0,5], [1,2,8]", 'b={kind="tour",presets=[0,90]},{}', "c='mon, tue',x.py:Y,true,1.5"]
    assert read_variations(asked) == {
        "a": [[0, 0, 5], [1, 2, 8]],
        "b": [{"kind": "tour", "presets": [0, 90]}, {}],
        "c": ["mon, tue", "x.py:Y", True, 1.5],
    }


@pytest.mark.parametrize("asked", [["a"], ["a=1,,2"], ["a=[1,2"], ["=1"], ["a=1", "a=2"]])
def test_a_malformed_variation_is_refused(asked):
    with pytest.raises(InputError, match="--vary"):
        read_variations(asked)


def test_each_run_is_the_one_that_run_gives_and_the_folder_reads_back(site, in_process):
    result = sweep(site, {SF: [7, 12]}, seeds=2, out="out", **QUIET)
    assert result.designs[1].runs[1].digest == run(load(site, {SF: 12}), seed=1).digest
    quick, slow = (design.figures for design in read_sweep("out").designs)
    assert (quick.caught, quick.events) == (2, 2)
    assert slow.airtime_s_per_day.value > 5 * quick.airtime_s_per_day.value
    assert json.loads(Path("out", result.designs[0].runs[1].file).read_text())["seed"] == 1
    rows = list(csv.DictReader(Path("out/sweep.csv").read_text("utf-8-sig").splitlines()))
    assert [row[SF] for row in rows] == ["7", "12"] and rows[0]["catch_rate_low"] == "0.1581"  # 0.025 ** (1 / 2)


def test_only_runs_that_are_missing_damaged_or_stale_are_done_again(site, in_process):
    def done(seeds):
        in_process.clear()
        return sweep(site, seeds=seeds, out="out", overwrite=True, **QUIET), list(in_process)

    first, _ = done(2)
    assert done(2) == (first, [])
    Path("out", first.designs[0].runs[0].file).write_text('{"format": 1, "sim')
    assert done(3)[1] == [0, 2]
    Path("aim.py").write_text("TILT_DEG = -19\n")
    assert done(1)[1] == [0]
    site.write_text(site.read_text().replace("start = 1", "start = 2"))
    assert done(1)[1] == [0]


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ({SF: [7, 13]}, "with nodes.gate.radio.sf=13"),
        ({"nodes.gate.patrol.kind": ["plugin.py:Still", "plugin.py:Absent"]}, "defines no Absent"),
        ({"nodes.gate.camera.noise": [2, 20]}, "fast mode cannot"),
        ({"site.buildings": [[], [{"at": [0, 0], "size": [4, 4, 9]}]]}, "inside site.buildings"),
        ({SF: range(7, 13), "duration": range(8, 208)}, "1,000 designs"),
        ({SF: [7, 7]}, "twice"),
        ({MOOD: [1, math.nan]}, "finite"),
        ({SF: range(10**15)}, "too many"),
        ({SF: "7"}, "list of values"),
        ({"seed": [1, 2]}, "--seeds"),
    ],
)
def test_a_bad_design_is_refused_before_any_run(site, in_process, vary, said):
    with pytest.raises(InputError, match=said):
        sweep(site, vary, out="out", **QUIET)
    assert not in_process and not Path("out").exists()


def test_a_changed_plug_in_of_an_installed_package_is_run_again(site, in_process, monkeypatch):
    monkeypatch.syspath_prepend(site.parent)
    Path("plugin.py").rename("packaged_patrol.py")
    monkeypatch.setitem(registered("patrols"), "still", EntryPoint("still", "packaged_patrol:Still", "patrols"))
    site.write_text(site.read_text().replace("plugin.py:Still", "still"))
    for tilt_deg in (-18, -18, -19):
        Path("aim.py").write_text(f"TILT_DEG = {tilt_deg}\n")
        sweep(site, seeds=1, out="out", overwrite=True, **QUIET)
    assert in_process == [0, 0]


def test_a_whole_table_does_not_undo_a_key_within_it(site, in_process):
    result = sweep(
        site, {"nodes.gate.patrol.pan_deg": [0, 180], "nodes.*.patrol": [{"kind": "fixed"}]}, seeds=1, **QUIET
    )
    assert [design.figures.caught for design in result.designs] == [1, 0]


@pytest.mark.parametrize(("armed", "warned"), [("always", False), ("08:00-17:00", True)])
def test_incidents_at_any_hour_meet_only_those_in_which_their_zone_is_armed(armed, warned):
    zone = {"name": "Bay", "polygon": [[0, 9], [4, 9], [4, 12]], "armed": armed}
    assert any(caveats(Scenario(zones=[zone], incidents=[{"zone": "Bay", "hours": "always"}]))) == warned


def test_a_table_is_replaced_unasked_only_by_one_that_adds_to_it(site, in_process):
    def swept(values, scenario=site, **keys):
        return sweep(scenario, {SF: values}, seeds=1, out="out", **keys, **QUIET)

    swept([7])
    swept([7, 8])
    for values, keys in ([7], {}), ([7, 8], {"within": 5}), ([7, 8], {"scenario": load(site, {"duration": 9})}):
        with pytest.raises(InputError, match=r"would drop or judge anew.*--overwrite"):
            swept(values, **keys)
    assert in_process == [0, 0] and len(read_sweep("out").designs) == 2


def test_a_report_stays_until_its_table_changes(site, in_process):
    def swept(values):
        sweep(site, {SF: values}, seeds=1, out="out", **QUIET)
        return Path("out/report.html").exists()

    swept([7])
    Path("out/report.html").write_bytes(sealed(b"<p>", Path("out/sweep.json")))
    assert swept([7]) and not swept([7, 8])


def test_an_interrupted_sweep_says_which_run_is_of_which_design(site, in_process):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(site, {SF: [7]}, seeds=1, out="out", progress=interrupt, **QUIET)
    [design] = read_sweep(Path("out", UNFINISHED)).designs
    assert design.changes == {SF: 7} and Path("out", design.runs[0].file).is_file()
    Path("out/report.html").write_bytes(sealed(b"<p>Unfinished", Path("out", UNFINISHED)))
    sweep(site, {SF: [7]}, seeds=1, out="out", **QUIET)
    assert not Path("out/report.html").exists()
    assert [path.name for path in Path("out/runs").iterdir()] == [Path(design.runs[0].file).name]


@pytest.mark.parametrize(
    "changes",
    [
        {"nodes.0.devices.camera": "rtsp://me:hunter2@cam"},
        {"nodes.0.detector.options.api_key": "hunter2"},
        {"nodes.0.detector.options": {"login": {"password": "hunter2"}}},
        {"nodes.0.detector": {"options": {"token": "hunter2"}}},
    ],
)
def test_a_password_is_not_shown(changes):
    shown = described(changes | {MOOD: "calm"})
    assert "hunter2" not in shown and "calm" in shown


def test_a_plug_in_that_sweeps_as_it_loads_is_told_of_the_main_guard(site, in_process):
    Path("plugin.py").write_text("import twin\ntwin.sweep('site.toml')\n")
    with pytest.raises(InputError, match="__main__"):
        sweep(site, **QUIET)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    spreadsheet.write(tmp_path / "t.csv", [{"=a": "=1+1", "b": "-x", "c": -3, "d": 'café, "2"'}])
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["'=a", "b", "c", "d"], ["'=1+1", "'-x", "-3", 'café, "2"']]


@pytest.mark.parametrize(
    ("text", "said"), [("[", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 9}', "format 9")]
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, text, said):
    (tmp_path / "sweep.json").write_text(text)
    with pytest.raises(InputError, match=said):
        read_sweep(tmp_path)


def test_the_command_shows_a_failure_beside_the_rest_within_80_columns_and_draws(site, in_process):
    asked = ["sweep", "site.toml", "--vary", f"{MOOD}='[b]$x^$',angry", "--seeds", "2", "--jobs", "1"]
    shown = CliRunner().invoke(app, asked)
    assert shown.exit_code == 1 and max(map(len, shown.stdout.splitlines())) <= 80
    for words in ("mood=[b]$x^$", "16-100", "2 failed", "ZeroDivisionError: division by zero (plugin.py, line"):
        assert words in " ".join(shown.stdout.split())
    assert Path("sweeps/site-mood/trade-offs.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_scenario_script_passes_its_own_tests(tmp_path, in_process):
    manual = (Path(__file__).parents[3] / "docs/sweep.md").read_text()
    (script := tmp_path / "test_gate.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    tests = [test for name, test in runpy.run_path(str(script)).items() if name.startswith("test_")]
    assert len(tests) == 2 and load(script).incidents
    for test in tests:
        test()
