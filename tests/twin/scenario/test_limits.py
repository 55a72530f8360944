"""Each limit on docs/limits.md is the one that holds, and no key takes NaN or infinity."""

import math
import re
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import Annotated, Union, get_args, get_origin

import pytest
from pydantic import ValidationError

from actors.settings import Settings
from twin import Brief, InputError, Node, Person, Scenario, Simulation, load
from twin.devices.profile import Profile
from twin.scenario.calibration import Optics
from twin.trajectories import read_trajectories

PAGE = (Path(__file__).parents[3] / "docs/limits.md").read_text("utf-8")
SCHEMA = Scenario.model_json_schema()
LINE = [[0, 0], [100, 0]]

# The start of each row, and where the code keeps its figure, in which unit.
ENFORCED = {
    "Days in a run": ("actors.settings:LONGEST_S", 86400),
    "Kilometres from the origin": ("actors.settings:FARTHEST_M", 1000),
    "Nodes that are rendered": ("twin.scenario.limits:MOST_RENDERED", 1),
    "Scripted people": ("twin.scenario.limits:MOST_PEOPLE", 1),
    "Passers-by in a run": ("twin.scenario.limits:MOST_PASSERS_BY", 1),
    "People at once": ("twin.trajectories:MOST_AT_ONCE", 1),
    "Random incidents": ("twin.scenario.incidents:MOST_INCIDENTS", 1),
    "Returns of nuisances": ("twin.scenario.limits:MOST_SPELLS", 1),
    "Kilometres of fence": ("twin.scenario.site:MOST_FENCE_M", 1000),
    "Points of all fences": ("twin.scenario.site:MOST_POINTS", 1),
    "Megabytes of a site": ("twin.text_file:LARGEST_MB", 1),
    "Megabytes of a table": ("twin.tables:LARGEST_MB", 1),
    "Triangles": ("twin.mesh_files:MOST_TRIANGLES", 1),
    "Designs in a sweep": ("twin.sweeps.designs:MOST_DESIGNS", 1),
    "Runs in a sweep": ("twin.sweeps.designs:MOST_RUNS", 1),
    "Designs in a plan": ("twin.planning.brief:MOST_DESIGNS", 1),
    "Runs at once": ("twin.sweeps.runner:MOST_JOBS", 1),
    "Cells": ("twin.mapping.places:_MOST_CELLS", 1),
}


def stated():
    """What each row limits, and its figure."""
    return [
        (what, int(figure.replace(",", ""))) for what, figure in re.findall(r"^\| (.+?) \| ([\d,]+) \|", PAGE, re.M)
    ]


def largest(key):
    """That a dotted key takes: its length, if it is a list."""
    schema = SCHEMA
    for step in key.split("."):
        field = (field := schema["properties"][step]).get("anyOf", [field])[0]
        name = field.get("items", field).get("$ref", "").rpartition("/")[2]
        schema = schema | schema["$defs"].get(name, {})
    return field.get("maxItems") or field["maximum"]


def test_the_page_gives_the_limits_that_the_code_has():
    assert len(stated()) > len(ENFORCED)
    for what, figure in stated():
        if what.startswith("`"):
            assert {largest(key) for key in re.findall("`(.+?)`", what)} == {figure}, what
        else:
            [(place, unit)] = [entry for start, entry in ENFORCED.items() if what.startswith(start)]
            module, _, name = place.partition(":")
            assert getattr(import_module(module), name) == figure * unit, what


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"people": [{"path": LINE, "count": 50, "start": 100 * n} for n in range(2001)]}, "come to 100,050"),
        ({"people": [{"path": LINE, "count": 50, "start": n} for n in range(41)]}, "2,050 on the site at 40 s"),
        ({"duration": "300d", "traffic": [{"routes": [LINE], "per_hour": 140}]}, "brings over 1,000,000"),
        ({"duration": "1h", "traffic": [{"routes": [LINE], "per_hour": 10_000}] * 10}, "keeps over 2,000"),
        ({"duration": "6d", "nuisances": [{"kind": "dog", "path": LINE, "every": 10}]}, "over 50,000 times"),
        ({"duration": "5d", "incidents": [{"per_hour": 84}]}, "over 10,000 in a run"),
        ({"site": {"fences": [[[x, y] for x in range(1000)] for y in range(11)]}}, "over 10,000 points"),
        ({"site": {"fences": [[[0, 0], [50_001, 0]]]}}, "over 50 km"),
        ({"nodes": [{}] * 1001}, "nodes: has over 1,000 items"),
        ({"start_time": "9999-12-31"}, "from 1970 to 2200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_too_much_is_refused_on_loading(keys, cure):
    with pytest.raises(InputError, match=cure):
        load("courtyard", keys | {"people": keys.get("people", [])})


def test_as_many_people_as_are_allowed_at_once_load():
    assert len(Scenario(people=[Person(path=LINE, count=50)] * 40).people) == 40


def test_more_nodes_than_can_be_rendered_are_refused_before_any_bake():
    with pytest.raises(InputError, match="101 nodes are too many to render"):
        Simulation(Scenario(nodes=[Node()] * 101))


@pytest.mark.parametrize(("read", "name", "size_mb"), [(load, "a.toml", 20), (read_trajectories, "a.csv", 100)])
def test_a_file_that_is_too_large_is_not_parsed(tmp_path, read, name, size_mb):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size_mb * 10**6 + 1)
    with pytest.raises(InputError, match=f"larger than {size_mb} MB"):
        read(tmp_path / name)


def test_a_mistake_in_every_item_of_a_long_list_gets_one_short_line():
    with pytest.raises(InputError, match=r"people\[2\]\.strat: unknown key: did you mean `start`\?; and 9,997 more$"):
        load("courtyard", {"people": [{"path": LINE, "strat": 1}] * 10_000})


@pytest.mark.parametrize(("rows", "cure"), [("0,1,5e5,4e6\n1,1,5e5,4e6", "4,000 km"), ("0,1,0,0\n1,2,0,1", "nobody")])
def test_a_replay_that_would_show_nobody_is_refused(tmp_path, rows, cure):
    (tmp_path / "a.csv").write_text(f"time_s,id,x_m,y_m\n{rows}")
    with pytest.raises(InputError, match=cure):
        load("courtyard", {"replays": [{"file": tmp_path / "a.csv"}]})


def spoilt(annotation, number):
    """A value of this type for each number that it can hold, with `number` there."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation in (int, float):
        yield number
    elif origin is Annotated:
        yield from spoilt(parts[0], number)
    elif origin in (Union, UnionType):
        yield from (value for part in parts for value in spoilt(part, number))
    elif origin is tuple:
        kinds = [part for part in parts if part is not ...]
        yield from ([*[1] * index, value] for index, kind in enumerate(kinds) for value in spoilt(kind, number))
    elif origin is dict:
        yield from ({"key": value} for value in spoilt(parts[1], number))
    elif isinstance(annotation, type) and issubclass(annotation, Settings):
        for key, field in annotation.model_fields.items():
            yield from ({key: value} for value in spoilt(field.annotation, number))


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf, "inf"])
@pytest.mark.parametrize(("model", "least"), [(Scenario, 190), (Profile, 40), (Optics, 20), (Brief, 12)])
def test_no_key_of_any_file_takes_nan_or_infinity(model, least, number):
    trees = [tree for tree in spoilt(model, number) if "scenario" not in tree]
    assert len(trees) >= least
    for tree in trees:
        with pytest.raises(ValidationError) as refusal:
            model.model_validate(tree)
        refused = [error["input"] for error in refusal.value.errors() if isinstance(error["input"], str | float)]
        assert any(not math.isfinite(float(value)) for value in refused), tree


def test_nor_do_the_options_of_a_plug_in():
    with pytest.raises(InputError, match='options: "gains" should be a finite number'):
        load("courtyard", {"nodes.0.patrol": {"kind": "mine:Patrol", "options": {"gains": [1, {"p": math.nan}]}}})
