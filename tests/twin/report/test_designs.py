"""The reports of sweeps and plans."""

import shutil
from dataclasses import replace

import pytest

import twin
from twin.planning.results import Candidate, Check, Plan
from twin.sweeps.figures import Figures, Run, Tally
from twin.sweeps.results import UNFINISHED, Design, Sweep, as_json


def test_a_sweep_names_its_best_design_with_an_interval_and_its_failed_runs(sweep_page, names):
    shown = names.design.replace("\x1b", "\ufffd")
    assert f"Design 2 (board={shown}) caught the most: 90% of incidents." in sweep_page.text
    for said in ("It caught 36 of 40", "beyond chance: 1.", "4 of the 12 runs failed", "Too dark 4 incidents"):
        assert said in sweep_page.text
    assert len(sweep_page.images) == 4 and "What rests on estimates" in sweep_page.text
    assert "hunter2" not in sweep_page.html and "\x1b" not in sweep_page.html


def test_an_interrupted_sweep_adds_up_the_runs_that_it_has(sweep_folder, page_of, tmp_path):
    folder, sweep = shutil.copytree(sweep_folder, tmp_path / "stopped"), twin.read_sweep(sweep_folder)
    planned = replace(sweep, designs=[replace(sweep.designs[0], figures=None, outdone=False)])
    (folder / UNFINISHED).write_text(as_json(planned.summary()))
    (folder / "runs/a-1.json").write_text('{"cut')
    page = page_of(folder)
    assert "unfinished, with 1 of its 4 runs done" in page.text and "It caught 2 of 4" in page.text


def test_one_run_of_a_sweep_has_a_page_of_its_own(sweep_folder, page_of):
    page = page_of(sweep_folder / "runs/a-0.json")
    assert page.path.name == "a-0.html" and "2 of 4 incidents were caught" in page.text


@pytest.mark.parametrize(
    ("needed", "parts"),
    [
        (0.8, ["costs 1,250", "confirmed on 2 fresh seeds", "met, not proven", "Confirmation"]),
        (0.95, ["the obstacle is the catch rate", "The nearest design", "not met binds", "Add a lamp"]),
    ],
)
def test_a_plan_gives_its_winner_or_what_binds(sweep_folder, page_of, tmp_path, needed, parts):
    tried = []
    for price, design in zip((40, 1250), twin.read_sweep(sweep_folder).designs, strict=False):
        met = (rate := design.figures.catch_rate).value >= needed
        checks = [Check("caught", needed, rate, met, False)]
        tried.append(Candidate(design.changes, design.changes, price, met, checks, design.figures, design.runs))
    won, best = tried[1].passed, tried[1]
    outcome = ([best], best, None, []) if won else ([], None, best, ["caught"])
    plan = Plan("yard", {"caught": needed}, None, 3, True, [0], [1, 2], tried, *outcome, 0, "It costs 1,250.", [])
    (tmp_path / "plan.json").write_text(as_json(plan.summary()))
    page = page_of(tmp_path)
    assert [part for part in parts if part not in page.text] == [] and len(page.images) == 1
    assert not [keys for _, keys in page.tags if keys.get("id") == "x"]


@pytest.fixture
def page_of_designs(page_of, tmp_path):
    """Each design is its catches of ten, its false alerts and whether it is outdone, or else the error of its runs."""

    def design(number, facts):
        if isinstance(facts, str):
            return Design({"board": f"/srv/ranch/boards/{number}.toml"}, False, None, [Run(0, error=facts)])
        caught, false, outdone = facts
        tally = Tally(1, (3.0,) * caught, ("too_dark",) * (10 - caught), false, 2.0, 100, None)
        return Design({"board": number}, False, Figures.of([tally], None), [Run(0, digest="a")], outdone)

    def page(*designs):
        sweep = Sweep("yard", ["board"], [0], None, [design(*each) for each in enumerate(designs, 1)], [])
        (tmp_path / "sweep.json").write_text(as_json(sweep.summary()))
        return page_of(tmp_path)

    return page


@pytest.mark.parametrize(("false", "tone"), [(0, "good"), (800, "mixed")])
def test_a_design_that_catches_all_is_good_only_without_false_alerts(page_of_designs, false, tone):
    page = page_of_designs((10, false, False))
    assert f'class="verdict {tone}"' in page.html and ("at a rate of 800 a day" in page.text) == bool(false)


def test_a_lead_that_could_be_chance_is_called_so_though_a_third_design_is_beaten(page_of_designs):
    text = page_of_designs((10, 0, False), (9, 0, False), (1, 0, True)).text
    assert "beyond chance: 3." in text and "its lead over design 2 could still be chance" in text


def test_a_design_that_never_ran_is_not_said_to_have_caught_and_no_folder_is_named(page_of_designs):
    page = page_of_designs((10, 0, False), (10, 0, False), "cannot read /srv/ranch/boards/3.toml")
    assert "The best 2 designs each caught 100%" in page.text
    assert "board=…/3.toml" in page.text and "cannot read …/3.toml" in page.text and "/ranch" not in page.html
