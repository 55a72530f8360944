import pickle

from actors.behaviours.scene import Scene
from actors.messages import Track


def test_someone_who_stays_under_ever_new_identities_keeps_one_trail_of_one_size():
    scene, sizes = Scene(), []
    for second in range(1000, 3001):
        scene.advance(second, [Track(second, (0, 10), 0.1, 0.9, (300, 100, 320, 160))])
        if second % 1000 == 200 or second == 3000:
            sizes.append(len(pickle.dumps(scene)))
    assert [trail.key for trail in scene.trails] == [1000]
    assert max(sizes) < 1.05 * sizes[0]
