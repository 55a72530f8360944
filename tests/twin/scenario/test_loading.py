from datetime import timedelta

import pytest

from twin import InputError, Node, Scenario, load
from twin.scenario.loading import read_changes

URL_SLIPS = ("board", "calibration", "patrol.kind", "usual", "radio.region", "camera")


@pytest.fixture
def site(tmp_path):
    def write(text, name="site.toml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("3min", 180), ("1h30min", 5400), ("2.5 s", 2.5), (45, 45), (timedelta(hours=1), 3600), ("2d", 172800)],
)
def test_durations_read_as_people_write_them(text, seconds):
    assert Scenario(duration=text).duration == seconds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('duraton = "1min"', "duraton: unknown key: did you mean `duration`?"),
        ("[[nodes]]\nradio = { regoin = 'EU868' }", "nodes[0].radio.regoin: unknown key: did you mean `region`?"),
        ("[[nodes]]\nradio = { sf = 13 }", "nodes[0].radio.sf: should be less than or equal to 12, not 13"),
        ("[[nodes]]\nat = [0, 0]", "nodes[0].at: [0, 0] has too few numbers"),
        ("[[nodes]]\nat = [0, nan, 5]", "nodes[0].at[1]: should be a finite number"),
        ("[[nodes]]\nboard = 'pi9'", 'nodes[0].board: "pi9" is no board: use pi3, pi3-paper, pi4, pi4-1900'),
        ("[[nodes]]\npatrol = { tilt_deg = 60 }", "`patrol.tilt_deg` is beyond the head"),
        ("[[nodes]]\npatrol = { kind = 'gone.py:Mine' }", "there is no file"),
        ("[[nodes]]\nradio = { region = 'US915', sf = 12 }", "US915 allows 400 ms: lower `sf`"),
        ("[[nodes]]\nname = 'a'\n[[nodes]]\nname = 'a'", 'two `nodes` are named "a"'),
        ('duration = "3m"', '"3m" is no length of time'),
        ("duration = true", "duration"),
        ('duration = "900d"', "duration: is over 366 days"),
        ('start_time = "2 am"', 'start_time: "2 am" is no time'),
        ("[nodes]\nname = 'a'", "nodes: should be a list"),
        ("[[zones]]\nname = 'z'\npolygon = [[0, 0], [1, 1], [2, 2]]", "zones[0]: the polygon encloses nothing"),
        ("location.time_zone = 'Australia/Sydney'", "is not the time at longitude 0"),
        ("format = 2", "reads format 1, not 2"),
        ("duration = 3min", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_key(site, text, message):
    with pytest.raises(InputError) as caught:
        load(path := site(text))
    assert str(caught.value).startswith(str(path))
    assert message in str(caught.value)
    assert "\n" not in str(caught.value) and ";" not in str(caught.value).replace("line;", "")


@pytest.mark.parametrize(
    "key", ["", "seed", "duration", "start_time", "site.model", *(f"nodes.0.{key}" for key in URL_SLIPS)]
)
def test_a_url_in_the_wrong_place_is_never_repeated(key):
    url = "rtsp://admin:s3cret@camera/live?channel=1"
    for attempt in (lambda: load("courtyard", read_changes([f"{key}={url}".lstrip("=")])), lambda: load(url)):
        with pytest.raises(InputError) as refusal:
            attempt()
        assert "s3cret" not in str(refusal.value)


def test_of_two_changes_to_one_value_the_last_counts():
    changes = read_changes(["nodes.0.radio.sf=7", "nodes.*.radio.sf=8", "nodes.0.radio.sf=10"])
    assert load("courtyard", changes).nodes[0].radio.sf == 10


def test_a_key_is_changed_by_name_index_or_star_and_nothing_else_moves(site):
    path = site("[[nodes]]\nname = 'gate'\nradio = { region = 'EU868' }\n[[nodes]]\nradio = { region = 'EU868' }")
    changes = ["nodes.gate.radio.sf=10", "nodes.1.at=[1, 2, 3]", "nodes.*.board=pi5", "duration=20s"]
    changed = load(path, read_changes(changes))
    assert [(n.name, n.radio.sf, n.radio.region, n.at, n.board) for n in changed.nodes] == [
        ("gate", 10, "EU868", (0, 0, 5), "pi5"),
        ("node2", 9, "EU868", (1, 2, 3), "pi5"),
    ]
    assert changed.duration == 20


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("nodes.door.board=pi5", "use one of gate"),
        ("nodes.gate.radio.fs=9", "use one of region, sf"),
        ("seed", "write key=value"),
    ],
)
def test_a_bad_change_is_explained(change, message):
    with pytest.raises(InputError, match=message):
        load("courtyard", read_changes([change]))


def test_a_script_s_scenario_is_found_and_its_mistakes_explained(site):
    assert load(site("from twin import Scenario\nmine = Scenario(duration=7)", "a.py")).duration == 7
    with pytest.raises(InputError, match=r"b\.py, line 2: Node: bord: unknown key: did you mean `board`"):
        load(site("from twin import Node\nNode(bord='pi4')", "b.py"))
    with pytest.raises(InputError, match="holds no scenario"):
        load(site("x = 1", "c.py"))


def test_the_paper_preset_gives_way_to_the_user_s_keys():
    node = Node(preset="paper", detector={"nms_overlap": 0.6})
    assert (node.tracker.kind, node.detector.skip_still, node.detector.nms_overlap) == ("paper", False, 0.6)


def test_a_change_can_undo_the_preset_reach_into_a_default_and_name_a_node_with_a_dot(site):
    path = site("[[nodes]]\nname = 'cam.1'\npreset = 'paper'")
    [node] = load(path, {"nodes.cam.1.preset": "default", "nodes[0].at.2": 7}).nodes
    assert (node.tracker.kind, node.detector.skip_still, node.at) == ("site", True, (0, 0, 7))
