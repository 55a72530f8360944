import tomllib

import pytest
from pydantic import ValidationError

from twin.scenario.people import Person
from twin.scenario.site import Site

PATH = [[0, 0], [9, 0]]


def test_bare_lists_stand_for_things_with_their_defaults():
    site = Site(**tomllib.loads("fences = [[[-20, 18], [20, 18]]]\ngates = [[0, 18]]\ntrees = [[3, 4]]"))
    assert (site.fences[0].height_m, site.fences[0].solid) == (1.8, False)
    assert (site.gates[0].at, site.trees[0].at) == ((0, 18), (3, 4))


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"does": "running"}, "needs `path`: add a line such as path ="),
        ({"does": "loitering", "path": PATH}, "needs `at`"),
        ({"does": "gathering", "at": [0, 0], "count": 3}, "at least 4 people: raise `count`"),
        ({"path": PATH, "radius_m": 2}, "does not use `radius_m`: remove it, or set `does` to one of circling"),
        ({"does": "meeting", "at": [0, 0], "count": 4}, 'set `does` to "gathering"'),
        ({"does": "loitering", "at": [0, 0], "counts_as": "wait"}, "does not use `counts_as`"),
        ({"path": [[1, 1], [1, 1]]}, "two different points"),
        ({"path": [[1, 1], [1, 1.1]]}, "move its points apart"),
        ({"does": "circling", "at": [0, 0], "duration": "2h"}, 'from "1s" to "1h"'),
    ],
)
def test_a_person_who_cannot_be_acted_is_refused_with_the_cure(keys, cure):
    with pytest.raises(ValidationError, match=cure):
        Person(**keys)


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"fences": [PATH], "gates": [[4, 3]]}, "opens no fence: move it"),
        ({"fences": [[[0, 0], [60_000, 0]]]}, "over 50 km"),
        ({"panorama": __file__, "trees": [[1, 1]]}, "`trees` would not show"),
        ({"model": __file__}, "export it as .glb"),
    ],
)
def test_a_site_that_cannot_be_built_is_refused_with_the_cure(keys, cure):
    with pytest.raises(ValidationError, match=cure):
        Site(**keys)
