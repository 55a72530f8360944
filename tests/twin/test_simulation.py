"""Whole runs: the real detector on rendered pixels, through the radio to the gateway."""

import time

import pytest

from actors.messages import Tracks
from actors.vision.jobs import DetectJob
from twin import InputError, Node, Person, Scenario, Simulation, Site, run

RUNNER = Person(does="running", start=1, path=[(-8, 12), (8, 12)])


def short(people=(RUNNER,), duration=8, site=None, gateway=None, **node):
    node = {"patrol": {"kind": "fixed"}} | node
    return Scenario(duration=duration, nodes=[Node(**node)], people=people, site=site or Site(), gateway=gateway or {})


def test_the_courtyard_s_six_behaviours_all_reach_the_gateway_and_nothing_else_does():
    result = run("courtyard")
    caught = sorted(event.kind for event in result.events if event.alerted)
    assert caught == ["circling", "dispersion", "fence_jump", "gathering", "loitering", "running"]
    assert (result.false_alerts, len(result.alerts)) == (0, 6)
    assert result.airtime_s == pytest.approx(7 * 0.205824 + 0.185344)  # a hello, six alerts and a heartbeat


def test_a_scenario_of_one_line_runs_until_its_people_have_left():
    scenario = Scenario(nodes=[Node(at=(0, 0, 5))], people=[Person(does="loitering", at=(2, 12))], seed=1)
    simulation = Simulation(scenario)
    simulation.advance(33)
    [event] = simulation.result().events
    assert 20 <= event.latency_s < 28
    assert 70 < simulation.duration_s == run(scenario.model_copy(update={"fast": True})).simulated_s < 90


def test_one_seed_gives_one_digest_however_slow_the_host(monkeypatch):
    brief = short(duration=3)
    first, other_seed, honest = run(brief, seed=1), run(brief, seed=2), DetectJob.run
    monkeypatch.setattr(DetectJob, "run", lambda *arguments: time.sleep(0.03) or honest(*arguments))
    assert run(brief, seed=1).digest == first.digest != other_seed.digest


def test_a_slower_board_analyses_fewer_frames_unless_the_run_is_stepped():
    walker = [Person(path=[(-5, 12), (6, 12)])]
    frames = {
        board: run(short(walker, 4, board=board, patrol={"kind": "sweep"})).frames for board in ("pi3", "pi4", "pi5")
    }
    assert frames["pi3"] < 0.6 * frames["pi4"] < frames["pi4"] <= frames["pi5"] == pytest.approx(32, abs=2)
    stepped = short(walker, 4, board="pi3", patrol={"kind": "sweep"}).model_copy(update={"pacing": "stepped"})
    assert run(stepped).frames == pytest.approx(32, abs=2)


def test_a_gateway_out_of_range_hears_nothing():
    result = run(short(gateway={"at": (20_000, 0, 10)}))
    assert (result.alerts, result.events[0].miss_cause) == ([], "out_of_radio_range")
    assert result.nodes[0].alerts_raised == 1 < result.nodes[0].packets


def test_changing_the_radio_changes_nothing_that_is_seen():
    def seen(sf):
        simulation, log = Simulation(short(radio={"sf": sf})), []
        simulation.observers.append(lambda _, __, message: isinstance(message, Tracks) and log.append(message.tracks))
        return simulation.run().events[0].delay.on_air_s, log

    (quick_s, first), (slow_s, second) = seen(7), seen(12)
    assert first == second
    assert (quick_s, slow_s) == pytest.approx((0.061696, 1.482752))  # 24 bytes, by Semtech's formula


@pytest.mark.parametrize(
    ("cause", "scenario"),
    [
        ("never_in_view", short(patrol={"pan_deg": 180})),
        ("hidden", short(site=Site(fences=[{"path": [(-20, 10), (20, 10)], "solid": True, "height_m": 4}]))),
        ("too_small", short([Person(does="running", path=[(-9, 150), (9, 150)])], patrol={"tilt_deg": -5})),
        ("rule_not_met", short([Person(does="running", path=[(-4, 12), (4, 12)], speed_m_s=1.5)])),
    ],
)
def test_a_miss_is_given_its_cause(cause, scenario):
    assert [(event.alerted, event.miss_cause) for event in run(scenario).events] == [(False, cause)]


def test_an_alert_for_nothing_scripted_is_false():
    result = run(short([Person(does="walking", path=RUNNER.path, speed_m_s=4)]))
    assert (result.events, result.false_alerts) == ([], 1)


def test_two_nodes_that_see_one_runner_both_get_through():
    nodes = [Node(name="left", patrol={"pan_deg": 0}), Node(name="right", patrol={"pan_deg": 5})]
    result = run(Scenario(duration=15, nodes=nodes, people=[RUNNER]))
    assert sorted((alert.node, alert.event) for alert in result.alerts) == [("left", 0), ("right", 0)]


def test_on_the_wall_clock_a_run_takes_its_time_and_reports_its_lag():
    simulation = Simulation(Scenario(duration=1.5, pacing="wall"))
    started_s = time.monotonic()
    result = simulation.run()
    assert time.monotonic() - started_s >= 1.5
    assert result.frames > 0 and result.lag_s >= 0


PLUG_INS = """
import numpy as np
from actors.actor import Boot, Move
from actors.behaviours.scene import Finding
from actors.geometry import Pose
from actors.tracking.tracker import Match

class OneBox:
    def detect(self, image):
        return np.array([[300, 100, 330, 180, 0.9]], np.float32)

class AllSeven:
    def doubts(self, seen):
        return []
    def update(self, seen, descriptors):
        return [Match(7, tuple(box[:4].tolist()), 1.0) for box in seen.boxes]

class FaceEast:
    def steer(self, now_s, news):
        return Move(Pose(90, -18)) if isinstance(news, Boot) else None

class Beyond:
    kinds = ("too_far_east",)
    def __init__(self, east_m):
        self.east_m = east_m
    def check(self, scene):
        return [Finding("too_far_east", t.last.at, (t,), t.key) for t in scene.present if t.last.at[0] > self.east_m]
"""


def test_a_user_s_detector_tracker_patrol_and_behaviour_each_take_their_place(tmp_path):
    (mine := tmp_path / "mine.py").write_text(PLUG_INS)
    parts = {key: {"kind": f"{mine}:{name}"} for key, name in (("detector", "OneBox"), ("tracker", "AllSeven"))}
    custom = {"custom": [{"kind": f"{mine}:Beyond", "options": {"east_m": 14}}], "off": ["running"]}
    [alert] = run(short((), 3, patrol={"kind": f"{mine}:FaceEast"}, behaviours=custom, **parts)).alerts
    assert (alert.kind, alert.measurement, alert.at[0] > 14) == ("too_far_east", pytest.approx(7, rel=0.01), True)
    for kind, message in (
        ("OneBox", "is no Patrol: give it steer"),
        ("Nobody", "defines no Nobody"),
        ("Beyond", "east_m"),
    ):
        with pytest.raises(InputError, match=message):
            run(short(patrol={"kind": f"{mine}:{kind}"}))


@pytest.mark.parametrize(
    ("key", "body", "message"),
    [
        ("detector", "def detect(self, image): return [[1, 2, 3, 4]]", "rows of x1, y1, x2, y2, score"),
        ("detector", "def detect(self, image): return [[90, 90, 20, 60, 1]]", "far corner"),
        ("patrol", "def steer(self, now_s, news): return 'east'", "a Move, a Turn or None"),
        ("tracker", "doubts = lambda *_: []; update = lambda *_: [7]", "a list of Match"),
    ],
)
def test_a_plug_in_s_wrong_answer_is_explained(tmp_path, key, body, message):
    (tmp_path / "wrong.py").write_text(f"class Wrong:\n    {body}")
    with pytest.raises(InputError, match=f"Wrong.*{message}"):
        run(short((), 1, **{key: {"kind": f"{tmp_path}/wrong.py:Wrong"}}))


def test_an_entry_inside_an_ignored_area_is_no_event():
    square = [(-2, 10), (2, 10), (2, 14), (-2, 14)]
    zones = [{"name": "Store", "polygon": square}, {"name": "Staff", "polygon": square, "ignore": True}]
    result = run(Scenario(duration=5, zones=zones, people=[Person(path=[(-3, 12), (3, 12)])]))
    assert (result.events, result.alerts) == ([], [])
