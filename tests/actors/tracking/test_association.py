import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_t

from actors.geometry import Pose, View
from actors.tracking import motion_model
from actors.tracking.assignment import assign, close_calls
from actors.tracking.camera_motion import ViewChange
from actors.tracking.gallery import DistanceScale, Gallery, least_cosine_distances
from actors.tracking.kalman import start_filter


def test_the_total_gain_decides_and_a_losing_pair_stays_apart():
    assert assign(dict(np.ndenumerate([[9, 8, -5], [7, 1, -5], [-1, -1, -1]]))) == {0: 1, 1: 0}


def test_no_assignment_gains_more_whatever_the_shape_and_the_ties():
    rng = np.random.default_rng(0)
    for _ in range(200):
        gains = rng.normal(0, 3, rng.integers(0, 7, 2)).round(rng.integers(3))
        chosen = assign(dict(np.ndenumerate(gains)))
        best = gains.clip(0)[linear_sum_assignment(gains.clip(0), maximize=True)].sum()
        assert sum(gains[pair] for pair in chosen.items()) == pytest.approx(best)
        assert len(set(chosen.values())) == len(chosen) and all(gains[pair] > 0 for pair in chosen.items())


def test_only_the_choices_that_nearly_went_otherwise_are_close_calls():
    gains = dict(np.ndenumerate([[10, 9, -20], [9, 10, -20], [-20, -20, 10]]))
    assert close_calls(gains, {0: 0, 1: 1, 2: 2}, [0, 1, 2], margin=5) == [(2, 0, 1), (2, 1, 0)]


def test_the_motion_density_is_a_student_t():
    innovation, variance = np.array([3.0, -1, 0.5, 8]), np.array([4.0, 1, 2, 9])
    density = motion_model.log_density(sum(innovation**2 / variance), variance.prod())
    assert density == pytest.approx(multivariate_t(shape=np.diag(variance), df=10).logpdf(innovation))


def test_the_appearance_distance_is_the_least_to_the_latest_looks():
    looks = np.random.default_rng(0).normal(size=(7, 16)).astype(np.float32)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    full, empty = Gallery(3), Gallery(3)
    for look in looks[:5]:
        full.add(look)
    distances = least_cosine_distances([empty, full], list(looks))
    assert np.isnan(distances[0]).all()
    assert distances[1] == pytest.approx(cdist(looks[2:5], looks, "cosine").min(axis=0), abs=1e-6)


@pytest.mark.parametrize(("same", "different", "sign"), [(0.02, 0.15, -1), (0.3, 0.9, 1)])
def test_one_distance_speaks_for_or_against_depending_on_the_encoder(same, different, sign):
    scale = DistanceScale()
    for wobble in np.linspace(0.8, 1.2, 20):
        scale.learn([same * wobble], [different * wobble])
    assert sign * scale.evidence(0.2) > 2
    assert scale.evidence(np.nan) == 0


def test_a_filter_follows_its_person_into_a_turned_and_zoomed_view():
    def filter_in(view):
        ends = np.array([(3, 15, -5), (3, 15, -3.3)])
        now, later = view.project(ends)[0], view.project(ends + np.array([0.001, 0, 0]))[0]
        return np.r_[now.mean(axis=0), now[0, 1] - now[1, 1], 1000 * (later - now).mean(axis=0)]

    old, new = View(640, 360, pose=Pose(-5, -18)), View(640, 360, pose=Pose(15, -14, 3))
    x, y, height, right, down = filter_in(old)
    across, up, _, _ = axes = start_filter((x, y, 20, height), (1, 1, 1, 1), (1, 1, 1, 1))
    across.rate, up.rate = right, down
    across, up, _, tall = ViewChange(old, new).carried(axes)
    assert [across.mean, up.mean, tall.mean, across.rate, up.rate] == pytest.approx(filter_in(new), rel=0.03, abs=1)
