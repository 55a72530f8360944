import numpy as np
import pytest

from twin.world.people.body import Body
from twin.world.people.looks import choose_looks
from twin.world.people.track import Stance


def extent(height_m, **motion):
    """The lowest and highest corner of the body, which faces north."""
    body = Body(choose_looks(np.random.default_rng(1), height_m))
    ends = body.capsules(Stance(*[0.0] * 7)._replace(**motion))
    radii_m = body.radii_m[..., None]
    return (ends - radii_m).min(axis=(0, 1)), (ends + radii_m).max(axis=(0, 1))


@pytest.mark.parametrize("height_m", [1.2, 1.75, 2.1])
def test_someone_standing_is_as_tall_as_asked(height_m):
    low, high = extent(height_m)
    assert (low[2], high[2]) == pytest.approx((0, height_m), abs=0.025)


def test_a_walker_always_touches_the_ground_and_a_runner_leaves_it():
    walking, running = (
        max(extent(1.75, strides=phase, speed_m_s=speed_m_s)[0][2] for phase in np.linspace(0, 1, 40))
        for speed_m_s in (1.4, 4)
    )
    assert walking < 0.01 < 0.04 < running


def test_a_walker_s_feet_part_by_a_step_twice_in_a_stride():
    strike, passing, other_strike = (
        np.ptp(extent(1.75, strides=phase, speed_m_s=1.4), axis=0)[1] for phase in (0, 0.25, 0.5)
    )
    assert strike == pytest.approx(other_strike) == pytest.approx(0.7 + 0.25, abs=0.2)  # A step, plus a shoe.
    assert passing < 0.6
