import numpy as np
import pytest
from pydantic import ValidationError

from actors.behaviours.example import Example

ZIGZAG = [(0, 0), (2, 2), (4, 0), (6, 2), (8, 0)]
HOOK = [(0, 0), (5, 0), (5, 2.5), (2.5, 2.5)]


def walked(path, turn_deg, speed_m_s, size=1.0):
    points = np.array(path) @ (1, 1j)
    points = (points - points.mean()) * size * np.exp(1j * np.radians(turn_deg)) + 14j
    times_s = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))]) / speed_m_s
    return list(zip(times_s, points.real, points.imag, strict=True))


@pytest.mark.parametrize(
    ("turn_deg", "speed_m_s", "size"), [(0, 1.3, 1), (100, 0.6, 1), (215, 2.0, 1.2), (-40, 1, 0.9)]
)
def test_an_example_is_matched_whatever_its_position_heading_and_pace(alerts, turn_deg, speed_m_s, size):
    examples = [Example(name="zigzag", path=ZIGZAG), Example(name="hook", path=HOOK)]
    for example in examples:
        raised = alerts(walked(example.path, turn_deg, speed_m_s, size), examples=examples)
        assert [alert.kind for alert in raised] == [example.name]


@pytest.mark.parametrize("path", [[(0, 0), (14, 0)], [(0, 0), (6, 0), (6, 6)], [(0, 0), (6, 0), (6, 0.5), (0, 0.5)]])
def test_other_walks_do_not_match(alerts, path):
    assert alerts(walked(path, 20, 1.3), examples=[Example(name="zigzag", path=ZIGZAG)]) == []


@pytest.mark.parametrize(("mirrored", "count"), [(True, 1), (False, 0)])
def test_left_and_right_may_swap_unless_told_otherwise(alerts, mirrored, count):
    other_hand = walked([(x, -y) for x, y in HOOK], 0, 1.2)
    assert len(alerts(other_hand, examples=[Example(name="hook", path=HOOK, mirrored=mirrored)])) == count


@pytest.mark.parametrize(
    ("path", "cause"), [([(0, 0), (5, 0.5), (10, 0)], "so straight"), ([(1, 1)] * 3, "0.0 m long")]
)
def test_an_example_that_could_not_work_is_refused(path, cause):
    with pytest.raises(ValidationError, match=cause):
        Example(name="mine", path=path)
