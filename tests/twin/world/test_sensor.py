import numpy as np
import pytest

from twin.world.sensor import Sensor

GREY = np.full((90, 160, 3), 120, np.uint8)


def sensor(noise, seed=1):
    return Sensor(noise, np.random.default_rng(seed))


@pytest.mark.parametrize("noise", [1.5, 8])
def test_noise_has_the_given_spread_and_no_bias(noise):
    picture = sensor(noise).expose(GREY, (0, 0))
    assert (picture.mean(), picture.std()) == pytest.approx((120, noise), abs=0.15)


def test_noise_is_new_in_each_frame_and_repeats_with_the_seed():
    one, same = sensor(4), sensor(4)
    first, second = (one.expose(GREY, (0, 0)) for _ in range(2))
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.03
    assert np.array_equal(same.expose(GREY, (0, 0)), first)


def test_noise_does_not_wrap_round_at_white():
    assert sensor(8).expose(np.full_like(GREY, 255), (0, 0)).min() > 200


@pytest.mark.parametrize("smear_px", [(1.5, 0), (0, -2), (5, 0), (0, -6), (21, 0), (8, -8)])
def test_a_smear_spreads_a_point_evenly_along_the_shift(smear_px):
    point = np.zeros_like(GREY)
    point[45, 80] = 255
    streak = sensor(0).expose(point, smear_px)[..., 0]
    rows, columns = np.nonzero(streak)
    weights = streak[rows, columns]
    assert np.average([columns, rows], axis=1, weights=weights) == pytest.approx((80, 45), abs=0.05)
    # An even spread over a length has a twelfth of its square as variance.
    assert np.cov(columns, rows, aweights=weights, ddof=0) == pytest.approx(np.outer(smear_px, smear_px) / 12, abs=0.3)
