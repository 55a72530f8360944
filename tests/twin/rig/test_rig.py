"""Whole nodes that sleep, lose power and suffer faults. Pictures are small and few, to keep it quick."""

import pytest

from tui.run_display import show_run
from twin import Fault, InputError, Node, Nuisance, Person, Scenario, Simulation, run

SMALL = {"width": 160, "height": 90}
RUNNER = Person(does="running", start=10, path=[(-8, 9), (8, 9)])
SLEEPER = {"motion_sensors": [{}], "linger": 5}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    (plug_in := tmp_path_factory.mktemp("rig") / "blind.py").write_text("class Nobody:\n  detect = lambda *_: []")

    def build(duration, *faults, fps=0.01, scene=None, **node):
        detector = {"kind": f"{plug_in}:Nobody", "max_fps": fps}
        keys = {"camera": SMALL, "detector": detector, "patrol": {"kind": "fixed"}} | node
        return Scenario(duration=duration, nodes=[Node(**keys)], faults=faults, **scene or {})

    return build


def troubles(result):
    return [(trouble.kind, trouble.over) for trouble in result.troubles]


def test_a_pi_4_that_only_idles_uses_74_wh_a_day_and_the_rest_comes_on_top(site):
    [node] = run(site("20min", camera=SMALL | {"fps": 0.01}, power={"battery": {"wh": 240}})).nodes
    shares = node.energy.by_consumer
    assert (shares["board"], shares["camera"]) == pytest.approx((74.4, 1.3 * 24), rel=0.005)
    assert shares["converter"] == pytest.approx(0.1 * node.energy.wh_per_day)
    assert node.energy_wh == pytest.approx(node.energy.wh_per_day / 72)
    assert node.energy.autonomy_days == pytest.approx(216 / ((74.4 + 31.2 + 0.3) / 0.9), rel=0.01)
    assert len(node.series) == 336 and node.series[-1].charge == pytest.approx(1 - node.energy_wh / 240)


def test_a_node_without_power_draws_nothing_stops_its_head_and_then_takes_its_boot_time(site):
    cut = Fault(kind="power_cut", start=5, duration=20)
    result = run(site(60, cut, fps=1, patrol={"kind": "sweep", "speed_deg_s": 10}, scene={"people": [RUNNER]}))
    [node] = result.nodes
    assert node.seconds == {"running": 10, "waking": 30, "asleep": 0, "no_power": 20, "overheated": 0}
    assert {reading.watts for reading in node.series if 5 < reading.time_s <= 25} == {0}
    assert (node.boots, node.down_s, result.events[0].miss_cause) == (1, 20, "no_power")
    assert node.frames <= 12 and 70 < node.travel_deg < 160


def test_an_alert_raised_in_an_outage_outlives_a_power_cut_and_arrives_once():
    faults = [Fault(kind="gateway_outage", duration=12), Fault(kind="power_cut", start=6, duration=8)]
    node = Node(patrol={"kind": "fixed"}, power={"wake_delay": 2}, detector={"max_fps": 4})
    runner = Person(does="running", start=0.5, path=[(-8, 12), (8, 12)])
    [alert] = run(Scenario(duration=22, nodes=[node], people=[runner], faults=faults)).alerts
    assert (alert.kind, alert.event, alert.received_s > 16) == ("running", 0, True)


def test_the_gateway_hears_of_a_flat_battery_before_the_silence(site, capsys):
    result = run(site("30min", power={"battery": {"wh": 1}}, radio={"heartbeat": 120}))
    assert troubles(result) == [("low_battery", False), ("silent", False)]
    assert result.nodes[0].energy.lowest_charge == pytest.approx(0.1, abs=0.003)
    show_run(result, None)
    shown = capsys.readouterr().out
    assert all(word in shown for word in ("low battery", "silent", "10%", "Autonomy")) and "…" not in shown


def test_a_sleeper_wakes_for_its_heartbeats_so_it_is_never_missed(site):
    result = run(site("170min", power=SLEEPER))
    [node] = result.nodes
    assert (node.boots, node.motion_wakes, result.troubles) == (5, 0, [])
    assert node.energy.wh_per_day < 8
    assert (node.origins["sleep_w"], "boot_s" in node.ranges) == ("estimated", True)


@pytest.mark.parametrize(
    ("scene", "wakes", "causes"),
    [
        ({"people": [RUNNER]}, 1, ["still_waking"]),
        ({"people": [Person(does="running", start=10, path=[(-8, 14), (8, 14)])]}, 0, ["asleep"]),
        ({"people": [Person(start=10, path=[(-8, -3), (8, -3)])]}, 0, []),
        ({"nuisances": [Nuisance(kind="dog", start=10, path=[(-8, 4), (8, 4)])]}, 1, []),
    ],
    ids=["runner", "out of range", "behind", "dog"],
)
def test_a_motion_sensor_wakes_the_node_for_what_passes_through_its_wedge(site, scene, wakes, causes):
    result = run(site(90, power=SLEEPER, scene=scene))
    assert (result.nodes[0].motion_wakes, [event.miss_cause for event in result.events]) == (wakes, causes)


@pytest.mark.parametrize(
    ("kind", "start_time", "trouble"),
    [
        ("covered_camera", "12:00", "camera_blind"),
        ("covered_camera", "02:00", "camera_blind"),
        ("frozen_camera", "12:00", "camera_blind"),
        ("stuck_head", "02:00", "head_stuck"),
    ],
)
def test_the_gateway_hears_of_a_fault_and_of_its_end(site, kind, start_time, trouble):
    fault, scene = Fault(kind=kind, start=20, duration=75), {"start_time": start_time}
    camera = {"width": 320, "height": 180}
    result = run(site(130, fault, fps=0.4, patrol={"kind": "sweep"}, camera=camera, scene=scene))
    assert troubles(result) == [(trouble, False), (trouble, True)]
    assert 20 < result.troubles[0].received_s < 95 < result.troubles[1].received_s


def test_overlapping_jams_hold_the_news_back_until_the_last_is_over(site):
    jams = [Fault(kind="jammed_channel", start=start, duration=60) for start in (0, 30)]
    [trouble] = run(site(400, *jams, power={"battery": {"wh": 100, "charge": 0.2}})).troubles
    assert trouble.time_s < 30 and trouble.received_s > 90


def test_a_heat_wave_halts_a_board_which_starts_again_when_it_has_cooled(site):
    result = run(site("1h", Fault(kind="heat_wave", start=60, duration=600, rise_c=68), cooling="case"))
    [node] = result.nodes
    assert troubles(result) == [("overheating", False), ("overheating", True)]
    assert node.peak_c >= 110 and node.seconds["overheated"] > 0 and node.series[-1].state == "running"
    cool = run(site("20min", cooling="case")).nodes[0]
    assert node.energy.wh_per_day == pytest.approx(cool.energy.wh_per_day, rel=0.02)  # a halt is no saving


def test_a_run_in_steps_with_a_fault_added_on_the_way_is_the_same_run(site):
    cut, keys = (
        Fault(kind="power_cut", start=7, duration=3),
        {"fps": 1, "power": {"battery": {"wh": 1}, "wake_delay": 2}},
    )
    whole, simulation, states = run(site(20, cut, **keys)), Simulation(site(20, **keys)), []
    while not simulation.finished:
        simulation.advance(1.75)
        if simulation.now_s == 7:
            simulation.add_fault(Fault(kind="power_cut", duration=3))
        states.append(simulation.snapshot().nodes["node"].state)
    assert states[3:7] == ["running", "no_power", "waking", "running"]
    stepped = simulation.result()
    assert (stepped.digest, stepped.energy_wh) == (whole.digest, pytest.approx(whole.energy_wh, rel=0.01))


def test_a_fault_strikes_only_the_node_that_it_names(site):
    [node] = site(1).nodes
    nodes = [node.model_copy(update={"name": name}) for name in ("east", "west")]
    simulation = Simulation(Scenario(duration=5, nodes=nodes, faults=[Fault(kind="power_cut", node="west")]))
    with pytest.raises(InputError, match="use east, west"):
        simulation.add_fault(Fault(kind="power_cut", node="north"))
    assert [node.down_s for node in simulation.run().nodes] == [0, 5]
