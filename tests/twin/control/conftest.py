import pytest

from twin import Node, Person, Scenario

FIXED = {"kind": "fixed", "pan_deg": 0, "tilt_deg": -18}


@pytest.fixture(scope="session")
def yard():
    """In fast mode. A runner in view at 5 s, and another behind the camera at 12 s."""
    return Scenario(
        name="yard",
        fast=True,
        duration=40,
        nodes=[Node(name="gate", patrol=FIXED, detector={"max_fps": 4})],
        people=[
            Person(does="running", start=5, path=[(-7, 13), (7, 13)]),
            Person(does="running", start=12, path=[(-7, -13), (7, -13)]),
        ],
    )
