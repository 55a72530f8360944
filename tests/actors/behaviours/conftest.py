import numpy as np
import pytest

from actors.geometry import Pose, View
from actors.messages import CalendarTime, Frame, Tracks
from actors.tracking.ground import Ground
from actors.tracking.mount import KnownMount
from actors.tracking.tracker import Match, Observation
from twin import Node
from twin.assembly import rules
from twin.assembly.knowledge import Knowledge

EYE = (0.0, 0.0, 5.0)


@pytest.fixture
def alerts():
    """The alerts that scripted people raise, seen as jittering boxes from a 5 m mast.

    A person is a list of (time, x, y), with a lift and a stature if wanted, between which they move evenly.
    """

    def watch(*people, fps=8, missed=0.05, renamed_s=1e9, pan=lambda _: 0, moment=None, zones=(), **behaviours):
        rng, ground = np.random.default_rng(0), Ground(KnownMount(EYE))
        actor = rules.behaviours(Node(behaviours=behaviours), Knowledge(zones, None))
        if moment:
            actor.handle(0, CalendarTime(moment))
        scripts = [np.array([(*row, *(0, 1.75)[len(row) - 3 :]) for row in person]) for person in people]
        times_s, raised = np.arange(0, max(script[-1, 0] for script in scripts), 1 / fps), []
        columns = [[np.interp(times_s, script[:, 0], column) for column in script.T[1:]] for script in scripts]
        x, y, lift, stature = np.transpose(columns, (1, 2, 0))
        bodies = np.transpose([(x, y, lift), (x, y, lift + stature)], (2, 3, 0, 1)) - EYE
        spans_s = [script[[0, -1], 0].tolist() for script in scripts]
        for number, time_s in enumerate(times_s.tolist(), 1):
            view, matches = View(640, 360, pose=Pose(pan(time_s), -18)), []
            pixels, depths = (each.tolist() for each in view.project(bodies[number - 1]))
            for index, ((x, bottom), (_, top)) in enumerate(pixels):
                seen = depths[index][0] > 0 and 0 < x < 640 and 0 < bottom < 360 and rng.random() > missed
                if seen and spans_s[index][0] <= time_s <= spans_s[index][1]:
                    height = bottom - top
                    box = rng.normal(0, 0.02 * height, 4) + np.array([x - height / 6, top, x + height / 6, bottom])
                    identity = 1 + index + 100 * int((time_s + index) // renamed_s)
                    matches.append(Match(identity, tuple(box.tolist()), 0.85))
            tracks, lines = ground.place(Observation(time_s, view, np.zeros((0, 5), np.float32)), matches)
            raised += [
                sent.message for sent in actor.handle(time_s, Tracks(Frame(number, time_s, view), tracks, lines))
            ]
        return raised

    return watch
