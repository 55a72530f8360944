import math

import numpy as np
import pytest

from actors.errors import InputError
from twin.scenario.people import Person
from twin.scenario.site import Site
from twin.world import World

FENCED = Site(fences=[[[-20, 18], [20, 18]]], buildings=[{"at": [5, 12], "size": [4, 4, 3]}])
OPEN = Site()
STEP_S = 0.1
SEEDS = range(4)


def acted(site=OPEN, seed=1, **keys):
    return World(site, [Person(**keys)], seed)


def trails(world, from_s=0.0, to_s=None):
    """Each figure's feet, every `STEP_S`."""
    found = {}
    for time_s in np.arange(from_s, to_s or world.end_s, STEP_S):
        for figure, feet in world.positions(time_s).items():
            found.setdefault(figure, []).append(feet)
    return [np.array(trail) for trail in found.values()]


def speeds_m_s(trail):
    return np.hypot(*np.diff(trail[:, :2], axis=0).T) / STEP_S


def distances_m(world, time_s, place):
    return np.array([math.dist(feet[:2], place) for feet in world.positions(time_s).values()])


def test_a_walker_appears_at_the_start_of_the_path_and_goes_at_its_end():
    world = acted(start="20s", path=[(0, 0), (6, 0), (6, 8)], speed_m_s=2)
    assert (world.incidents, world.end_s) == ((), pytest.approx(27))
    assert world.positions(19.99) == world.positions(27.01) == {}
    assert world.positions(20)[0] == pytest.approx((0, 0, 0))
    assert world.positions(25)[0] == pytest.approx((6, 4, 0))


@pytest.mark.parametrize(
    ("does", "slowest", "fastest"), [("walking", 1.1, 1.6), ("brisk_walk", 1.8, 2.2), ("running", 3.2, 5)]
)
def test_pace_varies_by_seed_within_its_range(does, slowest, fastest):
    paces = {40 / acted(seed=seed, does=does, path=[(0, 0), (40, 0)]).end_s for seed in range(20)}
    assert len(paces) == 20
    assert 0.96 * slowest <= min(paces) < max(paces) <= 1.04 * fastest


def test_a_running_group_is_one_incident():
    (incident,) = acted(does="running", start=3, path=[(0, 0), (30, 0)], count=4).incidents
    assert (incident.kind, incident.person, incident.figures, incident.start_s) == ("running", 0, (0, 1, 2, 3), 3)


def test_a_group_goes_through_a_narrow_gate_in_file():
    site = Site(fences=FENCED.fences, gates=[{"at": [0, 18], "width_m": 0.7}])
    for trail in trails(acted(site, path=[(0, 22), (0, 14)], count=3)):
        assert np.abs(trail[:, 0]).max() < 0.35


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jumper_climbs_where_the_path_crosses_the_fence(seed):
    world = acted(FENCED, seed, does="fence_jump", path=[(-3, 23), (-3, 10)])
    (incident,), (trail,) = world.incidents, trails(world)
    assert incident.at == pytest.approx((-3, 18))
    assert 1.5 <= incident.end_s - incident.start_s <= 7.5
    assert trail[:, 2].max() == pytest.approx(1.5, abs=0.03)
    assert trail[np.abs(trail[:, 1] - 18).argmin(), 2] > 1.4
    assert not trail[np.abs(trail[:, 1] - 18) > 0.7, 2].any()


def test_a_jump_may_start_and_end_at_the_foot_of_the_fence():
    assert len(acted(FENCED, does="fence_jump", path=[(-3, 18.3), (-3, 17.7)]).incidents) == 1


def test_a_crossing_at_a_corner_post_is_one_climb():
    site = Site(fences=[[[-9, 18], [0, 18], [9, 20]]])
    assert len(acted(site, does="fence_jump", path=[(0, 23), (0, 18), (0, 10)]).incidents) == 1


@pytest.mark.parametrize("gates", [[], [[0, 18]]])
def test_a_jump_with_nothing_to_climb_is_refused(gates):
    with pytest.raises(InputError, match=r"people\[0\].*crosses no fence"):
        acted(Site(fences=FENCED.fences, gates=gates), does="fence_jump", path=[(0, 23), (0, 10 if gates else 19)])


def test_a_gate_at_the_first_corner_of_an_enclosure_opens_both_sides():
    site = Site(fences=[[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]]], gates=[[0, 0]])
    with pytest.raises(InputError, match="crosses no fence"):
        acted(site, does="fence_jump", path=[(-2, 1), (1, 1), (1, -2)])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_loiterer_walks_in_and_stays_forty_seconds(seed):
    world = acted(seed=seed, does="loitering", at=(2, 12))
    (incident,) = world.incidents
    (stay,) = trails(world, incident.start_s, incident.end_s)
    assert distances_m(world, 0, (2, 12)) == pytest.approx([5], abs=0.5)
    assert incident.end_s - incident.start_s == pytest.approx(40)
    assert 0.02 < np.hypot(*(stay[:, :2] - (2, 12)).T).max() < 0.3


@pytest.mark.parametrize("seed", SEEDS)
def test_circling_is_about_two_and_a_half_laps(seed):
    world = acted(seed=seed, does="circling", at=(0, 0))
    (laps,) = trails(world, world.incidents[0].start_s, world.incidents[0].end_s)
    assert np.hypot(*laps[:, :2].T) == pytest.approx(2.08, abs=0.43)
    assert np.ptp(np.unwrap(np.arctan2(*laps[:, :2].T))) / math.tau == pytest.approx(2.5, abs=0.21)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_gathering_converges_from_all_sides_and_leaves_as_one(seed):
    world = acted(seed=seed, does="gathering", at=(0, 0))
    (incident,) = world.incidents
    starts = np.array([trail[0, :2] for trail in trails(world)])
    assert np.hypot(*starts.T) == pytest.approx([6.5] * 5, abs=0.6)
    assert np.hypot(*starts.mean(axis=0)) < 1.5
    for before_s in (0.5, 9.5):
        assert distances_m(world, incident.end_s - before_s, (0, 0)) == pytest.approx([1.1] * 5, abs=0.35)
    last = np.array(list(world.positions(world.end_s - 0.5).values()))
    assert np.linalg.norm(last.mean(axis=0)) > 4.5
    assert np.linalg.norm(last - last.mean(axis=0), axis=1).max() < 1.8


@pytest.mark.parametrize("seed", SEEDS)
def test_a_dispersion_scatters_every_way_without_running(seed):
    world = acted(seed=seed, does="dispersion", at=(0, 0), count=6)
    (incident,) = world.incidents
    assert distances_m(world, incident.start_s - 4.5, (0, 0)).max() < 1.5
    flights = trails(world, incident.start_s)
    ends = np.array([flight[-1, :2] for flight in flights])
    assert all(1.55 <= speeds_m_s(flight).max() <= 2.3 for flight in flights)
    assert np.hypot(*ends.T) == pytest.approx([8] * 6, abs=0.8)
    assert np.hypot(*ends.mean(axis=0)) < 1.5


@pytest.mark.parametrize("does", ["loitering", "circling", "gathering", "dispersion"])
@pytest.mark.parametrize("at", [(-2, 13), (1, 16)])
def test_made_up_routes_are_smooth_and_cross_no_fence_or_building(does, at):
    for trail in (trail for seed in SEEDS for trail in trails(acted(FENCED, seed, does=does, at=at))):
        assert trail[:, 1].max() < 18
        assert np.abs(trail[:, :2] - (5, 12)).max(axis=1).min() > 2
        assert np.abs(np.diff(trail, 2, axis=0)).max() / STEP_S**2 < 5


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"does": "loitering", "at": (5, 12)}, "inside a building"),
        ({"does": "gathering", "at": (-5, 18)}, "no room"),
        ({"does": "circling", "at": (-5, 15), "radius_m": 4}, "lower `radius_m`"),
    ],
)
def test_a_place_with_no_room_is_refused(keys, cure):
    with pytest.raises(InputError, match=cure):
        acted(FENCED, **keys)


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_walks_a_straight_line_at_one_pace(seed):
    (trail,) = trails(acted(seed=seed, path=[(0, 0), (40, 0)]))
    assert 0.04 < np.abs(trail[:, 1]).max() <= 0.3
    assert 1.03 < speeds_m_s(trail).max() / speeds_m_s(trail).min() < 1.2


def test_some_climbers_vault_and_some_take_their_time():
    jumps = (acted(FENCED, seed, does="fence_jump", path=[(-3, 23), (-3, 10)]).incidents[0] for seed in range(20))
    times_s = [jump.end_s - jump.start_s for jump in jumps]
    assert min(times_s) < 2
    assert max(times_s) > 5


@pytest.mark.parametrize("seed", SEEDS)
def test_a_short_stop_lasts_three_to_ten_seconds_and_is_no_incident(seed):
    world = acted(seed=seed, does="short_stop", path=[(0, 0), (20, 0)], count=2)
    assert world.incidents == ()
    for trail in trails(world):
        assert 2.8 <= (speeds_m_s(trail) < 0.6).sum() * STEP_S <= 10.2
        assert trail[-1, 0] > 19.5


@pytest.mark.parametrize("seed", SEEDS)
def test_a_u_turn_reaches_the_end_of_the_path_and_comes_back(seed):
    world = acted(seed=seed, does="u_turn", path=[(0, 0), (10, 0)])
    (trail,) = trails(world)
    assert world.incidents == ()
    assert (trail[:, 0].max(), trail[-1, 0]) == pytest.approx((10, 0), abs=0.3)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_people_meet_talk_and_part(seed):
    world = acted(seed=seed, does="meeting", at=(0, 0))
    together = [(distances_m(world, time_s, (0, 0)) < 1).sum() == 3 for time_s in np.arange(0, world.end_s, STEP_S)]
    assert world.incidents == ()
    assert 5 <= sum(together) * STEP_S <= 16.5
    assert [min(np.hypot(*trail[[0, -1], :2].T)) > 5 for trail in trails(world)] == [True] * 3


def test_a_walk_counts_as_the_kind_that_the_user_names():
    (incident,) = acted(start=4, path=[(0, 0), (3, 4), (6, 0)], speed_m_s=1, counts_as="zigzag").incidents
    assert (incident.kind, incident.start_s, incident.end_s) == ("zigzag", 4, pytest.approx(14))


def test_one_more_person_changes_nobody_else():
    people = [Person(does="gathering", at=(0, 0)), Person(does="circling", at=(9, 9))]
    before, after = World(OPEN, people, 7), World(OPEN, [*people, Person(does="loitering", at=(3, 3))], 7)
    assert after.incidents[:2] == before.incidents
    assert before.positions(5).items() < after.positions(5).items()
