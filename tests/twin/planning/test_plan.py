import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tui.cli import app
from twin import Brief, InputError, Scenario, load, plan, read_plan
from twin.planning.brief import Choice
from twin.planning.results import Check
from twin.planning.wording import check_text
from twin.scenario.mistakes import read_toml
from twin.sweeps import worker
from twin.sweeps.crew import Answer, Crew
from twin.sweeps.intervals import Estimate

SITE = """
fast = true
duration = 6
people = [{ does = "running", start = 0.5, path = [[-6, 12], [6, 12]] }]
nodes = [{ name = "gate", detector.max_fps = 4, patrol.kind = "fixed", power.battery.wh = 50 }]
"""
PLAN = """
scenario = "site.toml"
requirements = { caught = 1, within = "5s", days_without_sun = 2 }
search.seeds = 2
search.set = { duration = 60, incidents = [{ does = "running", count = 0, hours = "always" }] }
confirm.seeds = 1

[[choices]]
key = "nodes.gate.power.battery.wh"
values = [50, 500, 900]
prices = [10, 40, 70]

[[choices]]
name = "kit"
options = [
    { name = "backwards", price = 1, set = { "nodes.gate.patrol.pan_deg" = 180 } },
    { name = "own board", price = 5, set = { "nodes.gate.board" = "board.toml" } },
]
"""


@pytest.fixture
def brief(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    for name, text in (("site.toml", SITE), ("plan.toml", PLAN), ("board.toml", 'based_on = "pi4"\nname = "own"')):
        (folder / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return Path("project/plan.toml")


@pytest.fixture
def runs(monkeypatch):
    """Runs are done in this process, and listed: the mode, the seed and the battery."""
    done = []

    def run(_, parcel, seed):
        done.append((parcel.tree["fast"], seed, parcel.tree["nodes"][0]["power"]["battery"]["wh"]))
        return worker.answer(parcel, seed)

    monkeypatch.setattr(Crew, "prepare", lambda *_: None)
    monkeypatch.setattr(Crew, "run", run)
    return done


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_winner_is_confirmed_with_the_real_network_and_its_site_file_survives_a_move(brief, runs):
    asked = ["plan", str(brief), "--out", "project/out", "--jobs", "1"]
    shown = CliRunner().invoke(app, asked)
    result = read_plan("project/out")
    assert (result.winner.picks, result.winner.price) == ({"wh": "500", "kit": "own board"}, 45)
    assert [run for run in runs if not run[0]] == [(False, 2, 500)]
    assert shown.exit_code == 0 and "costs 45" in shown.stdout and "not proven" in " ".join(shown.stdout.split())
    runs.clear()
    assert plan(brief, out="project/out", overwrite=True).verdict == result.verdict and not runs
    with pytest.raises(InputError, match=r"site\.toml is an input"):
        plan(brief, out="project", overwrite=True)
    shutil.move("project", "moved")
    [node] = (site := load("moved/out/site.toml")).nodes
    assert not site.fast
    assert node.power.battery.wh == 500 and Path(node.board).samefile("moved/board.toml")


def test_a_winner_that_fails_on_fresh_seeds_gives_way_to_the_next(brief, runs, monkeypatch):
    real = Crew.run

    def run(crew, parcel, seed):
        """Stands in for a real network that misses with the smaller battery."""
        parcel.tree["fast"], was_fast = True, parcel.tree["fast"]
        summary = json.loads(real(crew, parcel, seed).summary)
        if not was_fast and runs[-1][2] == 500:
            summary["events"][0] |= {"alerted": False, "miss_cause": "not_detected"}
        return Answer(json.dumps(summary))

    monkeypatch.setattr(Crew, "run", run)
    result = plan(brief, jobs=1)
    assert [(each.price, each.passed) for each in result.confirmed] == [(45, False), (75, True)]
    assert result.winner.price == 75


def test_with_no_winner_it_names_the_requirement_that_binds_and_writes_no_site(brief, runs):
    edit(brief, "days_without_sun = 2", "days_without_sun = 60")
    result = plan(brief, out="out", jobs=1)
    assert (result.winner, result.binding, result.nearest.picks["wh"]) == (None, ["days_without_sun"], "900")
    assert "`days_without_sun` binds" in result.verdict and not Path("out/site.toml").exists()
    assert "in fast mode alone" in result.notes[0]


def test_a_stage_may_bring_the_people_and_a_whole_table_undoes_no_choice_within_it(brief, runs):
    runner = load("project/site.toml").people
    staged = {"people": runner, "nodes.gate.power": {"battery": {"wh": 1}}}
    choices = [
        {"key": "nodes.gate.power.battery.wh", "values": [500]},
        {"key": "nodes.gate.patrol.pan_deg", "values": [0, 180], "prices": [2, 1]},
        {"key": "nodes.gate.patrol", "values": [{"kind": "fixed"}]},
    ]
    keys = {"scenario": load("project/site.toml", {"people": []}), "requirements": {"caught": 1}, "choices": choices}
    result = plan(keys | {key: {"seeds": 1, "set": staged} for key in ["search", "confirm"]}, jobs=1)
    assert result.winner.picks["pan_deg"] == "0" and {wh for *_, wh in runs} == {500}


def test_a_design_that_lacks_only_proof_is_not_said_to_fail(brief, runs, monkeypatch):
    """Three of four put the low end at 19 %."""
    real = Crew.run

    def run(crew, parcel, seed):
        parcel.tree["fast"] = True
        summary = json.loads(real(crew, parcel, seed).summary)
        summary["events"][0] |= {"alerted": seed != 2, "miss_cause": "not_detected", "latency_s": 1}
        return Answer(json.dumps(summary))

    monkeypatch.setattr(Crew, "run", run)
    keys = {"scenario": "project/site.toml", "choices": [{"key": "nodes.gate.board", "values": ["pi4"]}]}
    stages = {"search": {"seeds": 1}, "confirm": {"seeds": 4}}
    result = plan(keys | stages | {"requirements": {"caught": 0.3, "proven": True}}, jobs=1)
    assert not result.winner and "is proven to meet" in result.verdict and "`confirm.seeds`" in result.notes[0]


def test_a_design_that_crashed_leaves_the_winner_only_the_cheapest_found(brief, runs, monkeypatch):
    real = Crew.run

    def run(crew, parcel, seed):
        parcel.tree["fast"] = True
        return Answer(error="crash") if parcel.tree["nodes"][0]["board"] == "pi3" else real(crew, parcel, seed)

    monkeypatch.setattr(Crew, "run", run)
    boards = {"key": "nodes.gate.board", "values": ["pi3", "pi4"], "prices": [1, 2]}
    keys = {"scenario": "project/site.toml", "requirements": {"caught": 1}, "choices": [boards]}
    result = plan(keys | {key: {"seeds": 1} for key in ["search", "confirm"]}, jobs=1)
    assert result.verdict.startswith("The cheapest design found") and "crash" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("check", "said"),
    [
        (Check("caught", 0.999, Estimate(0.996, 0.9, 0.99996), False, False), ["99.6", "90", "99.996", "99.9"]),
        (Check("days_without_sun", 3, Estimate(2.996, 2.5, 31.24), False, False), ["2.996", "2.5", "31.2", "3"]),
        (Check("false_alerts_per_day", 0, Estimate(0.004, 0, 265.6), False, False), ["0.004", "0", "266", "0"]),
    ],
)
def test_a_figure_that_falls_short_is_not_rounded_to_what_is_needed(check, said):
    assert re.findall(r"\d[\d.]*", check_text(check).replace("95 %", "")) == said


def test_days_without_sun_are_refused_where_nothing_has_a_battery(runs):
    boards = {"key": "nodes.*.board", "values": ["pi3", "pi4"]}
    with pytest.raises(InputError, match="no design has a battery"):
        plan({"scenario": Scenario(), "requirements": {"days_without_sun": 3}, "choices": [boards]}, jobs=1)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("caught = 1", "caught = 95", "such as 0.95"),
        ("caught = 1", "caught = 0.95, proven = true", "72 seeds"),
        ('"always"', '"08:00-17:00"', "by day and by night"),
        ("caught = 1", "caught = 0.02, proven = true", "in `confirm.set`"),
        ('caught = 1, within = "5s", days_without_sun = 2', "false_alerts_per_day = 1, proven = true", "3.7 days"),
        ("[10, 40, 70]", "[10, 40]", "as many `prices`"),
        ("[10, 40, 70]", "[10, 40, nan]", "prices.*finite"),
        ("[50, 500, 900]", "[50, 500, inf]", "finite"),
        ("days_without_sun = 2", "days_without_sun = inf", "days_without_sun.*finite"),
        ("[50, 500, 900]", "[50, 500, -9]", "with wh = -9"),
        ('"board.toml"', '"absent.toml"', "with kit = own board"),
        ('"nodes.gate.board"', "nodes.gate.board", "in quotes"),
        ('"nodes.gate.board"', '"nodes.gate.power.battery.wh"', "two choices"),
        ("search.seeds", "search.seds", "did you mean `seeds`"),
        ('"site.toml"', '"off-grid-week"', "over an hour"),
        ('"site.toml"', '"other.toml"', "no scenario"),
    ],
)
def test_a_bad_plan_file_is_refused_before_any_run(brief, runs, old, new, said):
    edit(brief, old, new)
    with pytest.raises(InputError, match=said):
        plan(brief)
    assert not runs


def test_a_huge_space_is_refused_at_once():
    choices = [{"key": f"key{n}", "values": list(range(100))} for n in range(5)]
    with pytest.raises(ValueError, match="10,000,000,000 designs"):
        plan({"scenario": "courtyard", "requirements": {"caught": 1}, "choices": choices})


def test_options_that_hold_passwords_are_named_by_number():
    choice = Choice(key="nodes.0.patrol.options.server", values=["x://me:hunter2@a", "x://me:hunter2@b", "none"])
    assert [option.name for option in choice.offered] == ["(hidden) 1", "(hidden) 2", "none"]


def test_the_manuals_plan_file_loads(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/plan.md").read_text()
    (tmp_path / "plan.toml").write_text(re.search(r"```toml plan\n(.*?)```", manual, re.DOTALL)[1])
    assert read_toml(tmp_path / "plan.toml", Brief).requirements.within == 20
