import pytest

from twin.scenario.site import Site


@pytest.fixture(scope="session")
def yard():
    """One site for every test that needs a bake: a fence to the north, a wall to the east and a house to the south."""
    return Site(
        fences=[[[-20, 18], [20, 18]], {"path": [[10, -6], [10, 6]], "solid": True, "height_m": 3}],
        gates=[[-10, 18]],
        buildings=[{"at": [0, -20], "size": [8, 6, 5]}],
        trees=[[-25, 10]],
        paving=[{"at": [-10, 0], "size": [4, 4]}],
        lamps=[{"at": [-5, 13], "hours": "03:00-04:00"}],
        paths=[[[-10, 30], [-10, 12], [-14, 8]]],
    )
