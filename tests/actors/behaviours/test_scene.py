import pickle

import pytest

from actors.behaviours.loitering import Loitering
from actors.behaviours.running import Running
from actors.behaviours.scene import Scene
from actors.geometry import Pose, View
from actors.messages import Track
from actors.tracking.mount import KnownMount

LINES = KnownMount((0, 0, 5)).sightlines(View(640, 360, pose=Pose(0, -18)))


def test_someone_who_stays_under_ever_new_identities_keeps_one_trail_of_one_size():
    scene, sizes = Scene(), []
    for second in range(1000, 3001):
        scene.advance(second, [Track(second, (0, 10), 0.1, 0.9, (300, 100, 320, 160))])
        if second % 1000 == 200 or second == 3000:
            sizes.append(len(pickle.dumps(scene)))
    assert [trail.key for trail in scene.trails] == [1000]
    assert max(sizes) < 1.05 * sizes[0]


def test_a_trail_that_is_handed_on_across_a_long_gap_is_not_a_runner():
    scene = Scene()
    for time_s, identity in [(0, 1), (0.2, 1), (0.4, 1), (2.6, 2), (2.8, 2)]:
        box = (60 + 150 * time_s, 120, 82 + 150 * time_s, 185)
        scene.advance(time_s, [Track(identity, (-6 + 4 * time_s, 14), 0.1, 0.9, box, LINES.sight(box))])
    assert len(scene.trails) == 1
    assert list(Running(2.7).check(scene)) == []


@pytest.mark.parametrize(("bystanders", "key"), [((), 1), (((310, 130, 335, 190),), 2)])
def test_a_clear_box_takes_the_trail_from_a_faint_one_that_lags_unless_someone_else_is_by(bystanders, key):
    def track(identity, box, score):
        return Track(identity, (0, 14), 0.1, score, box, LINES.sight(box))

    scene, others = Scene(), [track(3, box, 0.9) for box in bystanders]
    scene.advance(0, [track(1, (300, 100, 320, 160), 0.9), *others])
    scene.advance(0.2, [track(1, (300, 102, 320, 162), 0.2), track(2, (300, 120, 320, 180), 0.8), *others])
    assert [trail.key for trail in scene.present if trail.last.identity == 2] == [key]


@pytest.mark.parametrize(("seen_s", "loiters"), [(range(26), True), ([0, 1, 2, 23, 24, 25], False)])
def test_heads_that_show_at_the_picture_s_foot_loiter_only_if_they_stay(seen_s, loiters):
    scene, rule, found = Scene(), Loitering(20), []
    for time_s in range(26):
        head = Track(1 + time_s // 20, (0, 4.5), 0.5, 0.9, (300, 320, 350, 360))
        scene.advance(time_s, [head] if time_s in seen_s else [], LINES)
        found += rule.check(scene)
    assert not scene.sees((0, 4.5))
    assert bool(found) == loiters
