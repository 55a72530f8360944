from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from actors.geometry import View
from scenarios.layouts import busy, incidents
from twin import InputError
from twin.world import World


@pytest.mark.parametrize("seed", range(2))
def test_each_behaviour_happens_twice_in_turn_in_view_and_large_enough(seed):
    scenario = incidents(seed)
    (node,), found = scenario.nodes, World.of(scenario).incidents
    kinds = ("loitering", "running", "circling", "fence_jump", "gathering", "dispersion")
    assert Counter(incident.kind for incident in found) == dict.fromkeys(kinds, 2)
    assert all(0 < later.start_s - earlier.end_s < 18 for earlier, later in pairwise(found))
    assert found[-1].end_s < scenario.duration
    for x, y in (incident.at for incident in found if incident.kind != "running"):
        (feet, head), _ = View(640, 360, 60, node.patrol.pose).project(np.subtract([(x, y, 0), (x, y, 1.6)], node.at))
        assert 0 < feet[0] < 640
        assert 0 < head[1] <= feet[1] - 40 < 320


def test_one_jump_goes_in_and_the_other_out():
    paths = [np.hypot(*np.transpose(person.path)) for person in incidents(3, ["fence_jump"]).people]
    assert sorted(ranges_m[-1] < ranges_m[0] for ranges_m in paths) == [False, True]


def test_a_busy_day_shares_the_layout_of_its_seed_and_has_no_incident():
    ordinary, eventful, other = busy(5, "5min"), incidents(5, ["running"], fps=2), busy(6)
    assert (ordinary.site, ordinary.nodes[0].at) == (eventful.site, eventful.nodes[0].at)
    assert ordinary.site != other.site
    assert eventful.nodes[0].detector.max_fps == 2
    assert World.of(ordinary).incidents == ()


def test_an_unknown_kind_is_refused_with_the_choices():
    with pytest.raises(InputError, match="choose one or more of loitering"):
        incidents(0, ["dancing"])
