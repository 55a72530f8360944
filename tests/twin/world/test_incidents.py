import math
from collections import Counter
from itertools import pairwise

import pytest
from pydantic import ValidationError

from twin import InputError, Scenario
from twin.scenario.loading import changed
from twin.scoring.agenda import Agenda
from twin.world import World
from twin.world.people.incidents import with_incidents

RING = [[-15, -15], [15, -15], [15, 15], [-15, 15], [-15, -15]]
SITE = {
    "fences": [RING, [[30, -10], [30, 10]]],
    "gates": [[0, 15]],
    "buildings": [{"at": [-7, 7], "size": [12, 10, 4]}],
    "trees": [[8, -8], [3, 3]],
}
ZONES = [
    {"name": "Fuel", "polygon": [[6, 6], [10, 6], [10, 10], [6, 10]]},
    {"name": "Wire", "line": [[-10, -8], [0, -8]], "towards": "left"},
    {"name": "Bay", "polygon": [[40, 0], [43, 0], [43, 3], [40, 3]], "dwell": 20, "armed": "dusk-dawn"},
]


def site(seed=0, **keys):
    return Scenario.model_validate({"site": SITE, "seed": seed, **keys})


def events(scenario):
    world = World.of(drawn := with_incidents(scenario))
    return Agenda(drawn, world).reach(world.duration_s)


@pytest.mark.parametrize("kind", ["fence_jump", "running", "loitering", "circling", "gathering", "dispersion"])
def test_each_kind_is_acted_as_often_as_asked_in_a_cluttered_yard(kind):
    for seed in range(3):
        assert [event.kind for event in events(site(seed, incidents=[{"does": kind, "count": 3}]))] == [kind] * 3


@pytest.mark.parametrize(("zone", "kind"), [("Fuel", "zone_entry"), ("Wire", "line_crossing"), ("Bay", "zone_dwell")])
def test_a_walk_into_a_zone_sets_that_zone_off_while_it_is_armed(zone, kind):
    for seed in range(4):
        found = events(site(seed, zones=ZONES, incidents=[{"zone": zone, "count": 2, "hours": "always"}]))
        assert [event.kind for event in found if event.zone == zone] == [kind] * 2


def test_jumps_spread_along_the_chosen_fence_and_lead_into_the_yard():
    scenario = site(incidents=[{"fence": 0, "count": 60}])
    places = [event.at for event in events(scenario)]
    assert all(max(map(abs, at)) == pytest.approx(15) for at in places)
    assert (
        len(Counter((round(x / 29), round(y / 29)) for x, y in places).keys() & {(0, 1), (1, 0), (0, -1), (-1, 0)}) == 4
    )
    assert all(max(map(abs, person.path[-1])) < 15 for person in with_incidents(scenario).people)


def test_an_area_holds_its_incidents():
    area = [[20, -5], [35, -5], [35, 0], [20, 0]]
    for event in events(site(incidents=[{"does": ["fence_jump", "loitering"], "area": area, "count": 10}])):
        assert 20 <= event.at[0] <= 35 and -5.1 <= event.at[1] <= 0.1


def test_people_of_two_incidents_are_never_about_together_unless_asked():
    def spans(**keys):
        tables = [{"does": "running", "count": 5, **keys}, {"does": "loitering", "count": 4, **keys}]
        world = World.of(with_incidents(site(duration=620, incidents=tables)))
        return list(pairwise(sorted((track.start_s, track.end_s) for track in world.tracks(0, 620).values())))

    assert all(second[0] - first[1] >= 10 for first, second in spans())
    assert any(second[0] < first[1] for first, second in spans(overlap=True))


def test_every_design_meets_the_same_incidents_and_another_seed_others():
    scenario = site(incidents=[{"count": 3, "hours": "always"}])
    first = with_incidents(scenario)
    other = with_incidents(changed(scenario, {"nodes": [{"at": [9, 0, 8], "board": "pi3"}, {}]}))
    assert (other.people, other.start_time) == (first.people, first.start_time)
    assert with_incidents(changed(scenario, {"seed": 1})).people != first.people


def test_a_short_run_starts_at_any_of_its_hours_and_only_if_asked():
    def hours(**keys):
        tables = [{"does": "running", **keys}]
        return {with_incidents(Scenario(seed=seed, incidents=tables)).start_moment.hour for seed in range(40)}

    assert hours() == {12}
    assert hours(hours="22:00-02:00") == {22, 23, 0, 1}
    assert {hour // 6 for hour in hours(hours="always")} == {0, 1, 2, 3}


def test_a_zone_armed_by_night_shares_short_runs_with_incidents_by_day():
    tables = [{"does": "running", "hours": "09:00-15:00"}, {"zone": "Bay"}]
    drawn = [with_incidents(site(seed, zones=ZONES, incidents=tables)) for seed in range(8)]
    assert {(len(each.people), 9 <= each.start_moment.hour < 15) for each in drawn} == {(1, True), (1, False)}


def test_a_rate_counts_only_within_the_hours():
    tables = [{"does": "running", "per_hour": 10, "hours": "00:00-06:00"}]
    starts = [person.start for person in with_incidents(Scenario(duration="2d", incidents=tables)).people]
    assert abs(len(starts) - 120) < 3 * math.sqrt(120)
    assert all(12 <= start / 3600 % 24 <= 18 for start in starts)


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"duration": 60, "incidents": [{"count": 5}]}, "lengthen `duration`"),
        ({"incidents": [{"per_hour": 5}]}, "needs a length of run"),
        ({"zones": ZONES, "incidents": [{"zone": "Bay"}]}, "set or widen `hours`"),
        ({"incidents": [{"does": "circling", "area": [[-8, 6], [-6, 6], [-6, 8]]}]}, "no room for circling"),
        ({"incidents": [{"zone": "Shed"}]}, "no zone"),
        ({"incidents": [{"fence": 2}]}, "from 0 to 1"),
        ({"incidents": [{"count": 1, "per_hour": 1}]}, "either"),
    ],
)
def test_what_cannot_be_staged_is_refused_with_its_cure(keys, cure):
    with pytest.raises((InputError, ValidationError), match=cure):
        with_incidents(site(**keys))
