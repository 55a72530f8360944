import gc
from collections import defaultdict

import numpy as np
import pytest
from pydantic import ValidationError

from twin import Person, Replay, Scenario, Site, Traffic
from twin.scoring.agenda import Agenda
from twin.world import World
from twin.world.people.track import Track

ROAD = [[(-10, 0), (10, 0)]]


def world_with(duration="1h", site=None, start_time="12:00", **keys):
    traffic = [Traffic(**{"routes": ROAD, **keys})]
    return World.of(Scenario(duration=duration, site=site or Site(), start_time=start_time, traffic=traffic))


def sightings(world, step_s):
    """Rows of time, x and y for each figure."""
    found = defaultdict(list)
    for time_s in np.arange(0, world.duration_s + 60, step_s):
        for figure, (x, y, _) in world.positions(time_s).items():
            found[figure].append((time_s, x, y))
    return [np.array(rows) for rows in found.values()]


def test_the_rate_counts_people_whether_or_not_they_come_in_groups():
    world = world_with("2h", per_hour=300, groups=0.5, look_alikes=0.4)
    assert len(sightings(world, 5)) == pytest.approx(600, rel=0.17)
    assert world.incidents == ()


def test_single_walkers_come_at_random_both_ways_and_across_the_width():
    walks = sightings(world_with(per_hour=300, groups=0, look_alikes=0, spread_m=2), 3)
    gaps_s, sides_m = np.diff([walk[0, 0] for walk in walks]), [walk[0, 2] for walk in walks]
    assert gaps_s.std() / gaps_s.mean() == pytest.approx(1, abs=0.2)  # As for any exponential distribution.
    assert np.mean([walk[-1, 1] > walk[0, 1] for walk in walks]) == pytest.approx(0.5, abs=0.1)
    assert -2.3 < min(sides_m) < -1.2 < 1.2 < max(sides_m) < 2.3


def test_traffic_keeps_its_hours():
    walks = sightings(world_with(start_time="17:30", hours="08:00-18:00", per_hour=120), 5)
    assert 1500 < max(walk[0, 0] for walk in walks) < 1810


def test_a_wide_stream_narrows_to_pass_a_gate():
    site = Site(fences=[[(0, -9), (0, 9)]], gates=[{"at": (0, 0), "width_m": 1.5}])
    rows = np.vstack(sightings(world_with("5min", site, per_hour=400, spread_m=3, look_alikes=0), 0.2))
    assert np.abs(rows[np.abs(rows[:, 1]) < 0.15, 2]).max() < 0.8


def test_a_longer_run_begins_like_a_shorter_one():
    assert world_with("5min", per_hour=900).positions(200) == world_with("9min", per_hour=900).positions(200) != {}


def test_with_no_duration_traffic_runs_for_ten_minutes_or_until_the_script_ends():
    late = Person(start=1000, path=[(0, 0), (10, 0)], speed_m_s=1)
    assert world_with(None).duration_s == 600
    assert World.of(Scenario(traffic=[Traffic(routes=ROAD)], people=[late])).duration_s == pytest.approx(1040)


def test_traffic_that_cannot_be_acted_is_refused_with_the_cure():
    with pytest.raises(ValidationError, match="lower `per_hour`"):
        world_with("300d", per_hour=1000)
    with pytest.raises(ValidationError, match="is no schedule"):
        Traffic(routes=ROAD, hours="mornings")
    with pytest.raises(ValidationError, match="move its points apart"):
        Traffic(routes=[[(0, 0), (1, 0)]])


def test_a_replay_is_turned_moved_and_delayed(tmp_path):
    path = tmp_path / "walks.csv"
    rows = [f"{100 + step / 25},ann,0,{step / 25}" for step in range(251)]
    path.write_text("\n".join(["time_s,id,x_m,y_m", *rows, "102,glimpsed,5,5"]))
    world = World(Site(), [], 0, replays=[Replay(file=path, offset=(1, 2), heading_deg=90, start=20)])
    assert world.positions(19.9) == world.positions(30.1) == {}
    assert world.positions(24) == {0: pytest.approx((5, 2, 0))}


def live_tracks():
    return sum(isinstance(each, Track) for each in gc.get_objects())


def test_a_year_of_traffic_is_neither_worked_out_ahead_nor_kept_behind():
    gc.collect()
    before = live_tracks()
    zone = {"name": "pad", "polygon": [[0, -2], [4, -2], [4, 2], [0, 2]]}
    dog = {"kind": "dog", "path": ROAD[0], "every": "20min"}
    keys = {"traffic": [{"routes": ROAD, "per_hour": 100}], "nuisances": [dog], "zones": [zone]}
    scenario = Scenario.model_validate({"duration": "365d", **keys})
    world = World.of(scenario)
    agenda = Agenda(scenario, world)
    assert live_tracks() - before < 100
    assert len(agenda.reach(10 * 3600)) > 500
    assert world.next_body_s(10 * 3600) < 11 * 3600
    assert live_tracks() - before < 450  # of a thousand who have come


def test_passers_by_who_were_forgotten_come_back_the_same():
    world, times_s = world_with(per_hour=700), np.arange(10.0, 3600, 190).tolist()
    forwards = [(world.positions(time_s), world.next_body_s(time_s)) for time_s in times_s]
    assert sum(len(present) for present, _ in forwards) > 30
    assert [(world.positions(time_s), world.next_body_s(time_s)) for time_s in times_s[::-1]] == forwards[::-1]
    world.positions(3599)
    assert {figure: world.track(figure).at(times_s[1])[:3] for figure in forwards[1][0]} == forwards[1][0] != {}


def test_a_long_script_and_a_long_table_are_acted_only_around_the_present(tmp_path):
    rows = [f"{60 * who + step},{who},{step},5" for who in range(300) for step in range(9)]
    (tmp_path / "walks.csv").write_text("\n".join(["time_s,id,x_m,y_m", *rows]))
    people = [Person(start=60 * who, path=ROAD[0], speed_m_s=2) for who in range(300)]
    gc.collect()
    before, world = live_tracks(), World(Site(), people, 0, replays=[Replay(file=tmp_path / "walks.csv")])
    for who in range(300):
        assert world.positions(60 * who + 4) == {who: pytest.approx((-2, 0, 0)), 300 + who: pytest.approx((4, 5, 0))}
    assert live_tracks() - before < 100


def test_the_next_arrival_is_that_of_whoever_comes_first_in_any_flow():
    flows = [Traffic(routes=ROAD, per_hour=60), Traffic(routes=[[(0, 0), (0, 300)]], per_hour=5)]
    everyone = World.of(Scenario(duration="2h", traffic=flows)).tracks(0, 7200)
    world = World.of(Scenario(duration="2h", traffic=flows))
    assert {world.part(figure)[:10] for figure in everyone} == {"traffic[0]", "traffic[1]"}
    for time_s in range(0, 7600, 13):
        coming_s = [max(track.start_s, time_s) for track in everyone.values() if track.end_s > time_s]
        assert world.next_body_s(time_s) == min(coming_s, default=np.inf)


def test_a_route_through_a_building_is_walked_and_nobody_meets_indoors():
    world = world_with("20min", Site(buildings=[{"at": (0, 0), "size": (14, 14, 4)}]), per_hour=300, look_alikes=1)
    assert {world.part(figure).split()[1] for figure in world.tracks(0, 1200)} == {
        "walking",
        "short_stop",
        "brisk_walk",
        "u_turn",
    }
