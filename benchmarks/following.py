"""Does a walker keep one identity while the head follows them through a 90° pan and a 3x zoom?

python benchmarks/following.py [SEEDS]

Two bystanders cross the walker's path. The patrol steers by the node's own tracks, and the truth only judges.
"""

import math
import sys

import numpy as np

from actors.actor import Move
from actors.geometry import Pose, wrap_deg
from actors.messages import Tracks
from twin import Node, Person, Scenario, Simulation


class Follow:
    """Keeps the first person it sees in the middle, and zooms in over a few seconds."""

    def __init__(self):
        self._identity = None

    def steer(self, now_s, news):
        if not isinstance(news, Tracks) or not news.tracks:
            return None
        self._identity = self._identity or news.tracks[0].identity
        for track in news.tracks:
            if track.identity == self._identity:
                x1, y1, x2, y2 = track.box
                east, north, up = news.frame.view.rays(((x1 + x2) / 2, (y1 + y2) / 2))
                pan_deg, tilt_deg = np.degrees([math.atan2(east, north), math.atan2(up, math.hypot(east, north))])
                return Move(Pose(float(pan_deg), float(tilt_deg), float(np.interp(now_s, (5, 9), (1, 3)))))
        return None


def scenario(seed, board):
    north_m = 12 + seed % 5
    reach_m = 1.15 * north_m
    people = [
        Person(path=[(-reach_m, north_m), (reach_m, north_m)]),
        Person(start=4, path=[(8, north_m + 2), (-8, north_m + 2)]),
        Person(start=9, path=[(reach_m, north_m - 1.5), (-4, north_m - 1.5)]),
    ]
    patrol = {"kind": f"{__file__}:Follow", "pan_deg": -49, "tilt_deg": -13}
    return Scenario(seed=seed, duration=2 * reach_m / 1.1, nodes=[Node(board=board, patrol=patrol)], people=people)


def trial(seed, board):
    """The identities that the walker had, and the pan and zoom over which they were tracked."""
    simulation, identities, poses = Simulation(scenario(seed, board)), set(), []

    def judge(now_s, node, message):
        if isinstance(message, Tracks):
            frame = message.frame
            for true in simulation.viewpoints[node].truth(frame.view, frame.taken_s):
                if true.figure == 0 and message.tracks:
                    offsets = [np.abs(np.subtract(track.box, true.box)).max() for track in message.tracks]
                    if min(offsets) < 0.15 * (true.box[3] - true.box[1]):
                        identities.add(message.tracks[np.argmin(offsets)].identity)
                        poses.append(frame.view.pose)

    simulation.observers.append(judge)
    simulation.run()
    return identities, wrap_deg(poses[-1].pan_deg - poses[0].pan_deg), max(pose.zoom for pose in poses)


def main(seeds):
    for board in ("pi4", "pi3"):
        kept = 0
        for seed in range(seeds):
            identities, pan_deg, zoom = trial(seed, board)
            if len(identities) == 1 and pan_deg >= 90 and zoom >= 2.99:
                kept += 1
            else:
                print(f"  seed {seed}: identities {sorted(identities)} over {pan_deg:.0f}° and {zoom:.1f}x")
        print(f"{board}: one identity in {kept} of {seeds} seeds")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
