import math

import pytest

from scenarios import perimeter
from twin import Node, Person, Scenario, run
from twin.scoring.agenda import Agenda
from twin.world import World

KINDS = ["circling", "dispersion", "fence_jump", "gathering", "loitering", "running", "zone_entry"]


def events_of(scenario):
    return Agenda(scenario, World.of(scenario)).reach(scenario.duration)


@pytest.mark.parametrize("seed", [0, 7])
def test_the_perimeter_holds_each_kind_once_whatever_the_seed(seed):
    assert sorted(event.kind for event in events_of(perimeter.scenario.model_copy(update={"seed": seed}))) == KINDS


def test_random_layouts_put_incidents_on_every_side_and_all_through_the_run():
    events = [event for seed in (1, 2, 3) for event in events_of(perimeter.layout(seed))]
    assert sorted(event.kind for event in events) == sorted(KINDS * 3)
    assert {math.degrees(math.atan2(*event.at)) // 90 for event in events} == {-2, -1, 0, 1}
    assert {event.start_s // 60 for event in events} == {0, 1, 2}


def test_on_a_pi_3_the_adaptive_patrol_finds_and_reports_a_circler_behind_the_mast():
    node = Node(board="pi3", patrol={"kind": "adaptive"})
    result = run(Scenario(duration=28, nodes=[node], people=[Person(does="circling", at=(0, -12))]))
    assert ([event.alerted for event in result.events], result.false_alerts) == ([True], 0)
    assert result.nodes[0].travel_deg > 180
