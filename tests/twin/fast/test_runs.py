import math
from dataclasses import replace

import pytest

from actors.messages import Tracks
from twin import InputError, Scenario, load, run
from twin.fast import camera
from twin.scenario.loading import changed
from twin.simulation import Simulation
from twin.world import Viewpoint

FIXED = {"kind": "fixed"}
RUNNER = {"does": "running", "path": [[-9, 12], [9, 12]]}


def fast(node=None, **keys):
    nodes = [{"name": "gate", "patrol": FIXED} | (node or {})]
    return Scenario.model_validate({"fast": True, "nodes": nodes} | keys)


def watched(scenario):
    simulation, times_s = Simulation(scenario), []
    simulation.observers.append(lambda now_s, _, message: isinstance(message, Tracks) and times_s.append(now_s))
    return simulation.run(), times_s


def test_a_runner_after_an_empty_hour_is_caught_with_no_picture_and_few_frames(monkeypatch):
    monkeypatch.delattr(Viewpoint, "render")
    result, times_s = watched(fast(people=[RUNNER | {"start": "1h"}]))
    assert [(event.kind, event.alerted) for event in result.events] == [("running", True)]
    assert (result.fast, result.summary()["fast"], result.false_alerts, result.troubles) == (True, True, 0, [])
    assert result.frames == pytest.approx(8 * result.simulated_s, rel=0.03)
    assert len(times_s) < 800


def test_a_node_that_is_told_to_attend_skips_no_frame_until_then():
    simulation, times_s = Simulation(fast({"detector": {"max_fps": 1}}, duration=200)), []

    def observe(now_s, _, message):
        if isinstance(message, Tracks):
            times_s.append(now_s)

    simulation.observers.append(observe)
    camera = simulation.rigs["gate"].camera
    camera._clock.after(50, camera.attend, 70)
    simulation.run()
    assert [sum(start <= time_s < start + 10 for time_s in times_s) for start in (40, 51, 60, 90)] == [0, 10, 10, 0]


def test_one_seed_gives_one_result():
    digests = [run(fast(people=[RUNNER], duration=5), seed=seed).digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


def test_misses_keep_their_causes():
    behind = {"does": "running", "start": 100, "path": [[-9, -12], [9, -12]]}
    site = {"fences": [{"path": [[-20, 9], [20, 9]], "solid": True, "height_m": 4}]}
    result = run(fast(people=[behind, RUNNER | {"start": 200}], site=site))
    assert [event.miss_cause for event in result.events] == ["never_in_view", "hidden"]


@pytest.mark.parametrize("patrol", [FIXED, {"kind": "tour", "presets": [0, 60, 120], "dwell": 3}])
def test_skipping_changes_neither_frames_load_heat_energy_nor_travel(patrol, monkeypatch):
    scenario = fast({"patrol": patrol, "detector": {"max_fps": 2}}, duration=400)
    skipped, few_s = watched(scenario)
    for name in ("STILL", "MOVING"):
        monkeypatch.setattr(camera, name, replace(getattr(camera, name), settle=math.inf))
    whole, all_s = watched(scenario)
    assert len(few_s) < len(all_s) / 2
    for key, share in (("frames", 0.02), ("cpu_load", 0.1), ("peak_c", 0.01), ("energy_wh", 0.01), ("travel_deg", 0.1)):
        assert getattr(skipped.nodes[0], key) == pytest.approx(getattr(whole.nodes[0], key), rel=share)


def test_a_power_cut_in_a_skipped_stretch_stops_the_frames_until_the_node_is_back():
    cut = {"kind": "power_cut", "start": 300, "duration": 300}
    result, times_s = watched(fast(people=[RUNNER | {"start": 900}], faults=[cut], duration=920))
    assert not [time_s for time_s in times_s if 300 < time_s < 630]
    assert result.frames == pytest.approx(8 * (920 - 330), rel=0.03)
    assert result.events[0].alerted


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"nuisances": [{"kind": "rain"}]}, r'nuisance "rain".*nuisances=\[\]'),
        ({"faults": [{"kind": "covered_camera"}]}, 'fault "covered_camera"'),
        ({"objects": [{"kind": "dog", "at": [0, 9]}]}, "`objects`"),
        ({"nodes.gate.search.kinds": ["dog"]}, "`nodes.gate.search`"),
        ({"nodes.gate.detector.model": "someone/detector"}, "`nodes.gate.detector.model`"),
        ({"nodes.gate.appearance.model": "someone/encoder"}, "`nodes.gate.appearance.model`"),
        ({"nodes.gate.camera.night_noise": 30}, "`nodes.gate.camera.night_noise` above 12"),
        ({"nodes.gate.usual": __file__}, "`nodes.gate.usual`"),
        ({"site.panorama": __file__}, "`site.panorama`"),
    ],
)
def test_what_has_no_rates_is_refused_by_name_before_anything_is_loaded(changes, named):
    with pytest.raises(InputError, match=f"fast mode cannot model.*{named}.*fast = false"):
        run(changed(fast(), changes))


def test_the_estate_s_twenty_nodes_report_its_first_intruder():
    result = run(load("estate", {"nodes.*.detector.max_fps": 3}), duration=20)
    assert len(result.nodes) == 20
    assert [(event.kind, event.alerted) for event in result.events] == [("fence_jump", True)]
