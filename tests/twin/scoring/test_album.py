"""The frames that a run keeps."""

import gc
import weakref
from types import SimpleNamespace

import numpy as np

from actors.geometry import Pose, View
from actors.messages import Alert, Frame
from twin import Node
from twin.scoring.album import Album
from twin.scoring.post import Post
from twin.scoring.sight import Sight, Stage
from twin.scoring.truth import Truth

NOBODY = SimpleNamespace(truth=lambda *_: [], things=lambda *_: [])


def test_a_long_run_keeps_the_best_frames_of_a_few_of_each_sort_and_lets_the_rest_go():
    def pixels():
        taken.append(weakref.ref(image := np.zeros((8, 8, 3), np.uint8)))
        return image

    kinds, taken = ["running"] * 299 + ["circling"], []
    truths = [Truth(kind, (n,), 10 * n, 10 * n + 3, (0, 9)) for n, kind in enumerate(kinds)]
    album, post = Album(truths), Post(Node(), NOBODY, pixels=pixels)
    for n in range(len(truths)):
        for step, stage in enumerate((Stage.HIDDEN, Stage.PLAIN, Stage.SMALL)):
            album.show(post, frame := Frame(1, 10 * n + step, View(8, 8, pose=Pose(n * 0.37))), ())
            album.offer(n, "node", frame.view, Sight(stage))
        album.raised("node", n, Alert("loitering", 10 * n + 2, (0, 9), 1, 1, 1), None)
        album.delivered("node", n, n, None)
    stills = album.stills()
    assert [(still.event, still.time_s) for still in stills if still.alert is None] == [
        (n, 10 * n + 1) for n in (0, 1, 2, 3, 4, 5, 299)
    ]
    assert [still.alert for still in stills if still.event is None] == [0, 1, 2, 3, 4, 5]
    gc.collect(0)
    assert sum(image() is not None for image in taken) == 2 and len(album.looks()["node"]) < 30
