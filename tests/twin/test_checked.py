import math
from types import SimpleNamespace

import pytest

from actors.actor import Move, Turn
from actors.behaviours.scene import Finding
from actors.errors import InputError
from actors.geometry import Pose
from actors.tracking.tracker import Match
from twin.checked import CheckedBehaviour, CheckedDetector, CheckedPatrol, CheckedTracker

ASK = {
    "detect": lambda own: CheckedDetector(own).detect(None),
    "update": lambda own: CheckedTracker(own).update(None, {}),
    "steer": lambda own: CheckedPatrol(own).steer(0, None),
    "check": lambda own: list(CheckedBehaviour(own, []).check(None)),
}


@pytest.mark.parametrize(
    ("method", "answer_with"),
    [
        ("detect", lambda number: [[0, 0, 9, 9, number]]),
        ("update", lambda number: [Match(1, (0, 0, 9, number), 0.9)]),
        ("steer", lambda number: Turn(number)),
        ("steer", lambda number: Move(Pose(pan_deg=number))),
        ("steer", lambda number: Move(Pose(), number)),
        ("check", lambda number: [Finding("odd", (0, number), (), 1.0)]),
    ],
)
def test_a_plug_in_s_answer_passes_only_with_finite_numbers(method, answer_with):
    def ask(number):
        return ASK[method](SimpleNamespace(kinds="odd", **{method: lambda *_: answer_with(number)}))

    assert ask(1.0) is not None
    for number in (math.nan, math.inf, "far"):
        with pytest.raises(InputError, match=f"{method} gave something unusable"):
            ask(number)
