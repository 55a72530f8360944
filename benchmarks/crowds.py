"""What the tracker, the rules and the adaptive patrol cost on made-up boxes, and what they hold after a long run.

python benchmarks/crowds.py speed [PEOPLE...]    CPU a frame, at 8 frames a second
python benchmarks/crowds.py memory [HOURS]       bytes held, at 1 frame a second with five people and a loiterer

People wander, stop and leave in front of a swaying camera, and newcomers keep their number up. The camera does not obey
the patrol, so that everyone stays in view.
"""

import math
import pickle
import sys
import time
from collections import Counter

import numpy as np

from actors.actor import Boot, RunJob, Send
from actors.geometry import Pose, View
from actors.messages import Alert, CalendarTime, Detections, Frame, Tracks
from actors.vision.jobs import Described
from twin import Scenario
from twin.assembly.linking import twin_key
from twin.assembly.node import node_actors

EYE = (0, 0, 8)
SITE = Scenario.model_validate(
    {
        "site": {"fences": [[[-40, 35], [0, 38], [40, 35]]]},
        "zones": [
            {"name": "Store", "polygon": [[2, 16], [8, 16], [8, 22], [2, 22]], "dwell": "10s"},
            {"name": "Gate", "line": [[-8, 26], [-2, 26]]},
        ],
        "nodes": [{"at": EYE, "camera": {"width": 1920, "height": 1080}}],
    }
)
NAMES = ("track", "behaviours", "patrol")


def crowd(people, fps, seconds, seed=0):
    """Each frame's detections, and a function that gives the looks of some of its boxes. The first person stays put."""
    rng = np.random.default_rng(seed)
    places, looks = np.full(people, 0j), np.zeros((people, 128), np.float32)
    headings, speeds = rng.uniform(0, math.tau, people), np.zeros(people)
    for number in range(1, round(seconds * fps) + 1):
        time_s = number / fps
        gone = (places.imag < 14) | (places.imag > 60) | (np.abs(places.real) > 0.42 * places.imag)
        for index in np.flatnonzero(gone):
            north_m = math.sqrt(rng.uniform(15**2, 59**2))
            places[index], speeds[index] = complex(rng.uniform(-0.4, 0.4) * north_m, north_m), 1.3
            looks[index] = rng.normal(size=128) / math.sqrt(128)
        whims = rng.random(people) < 0.1 / fps
        speeds[whims] = rng.choice([0, 1.1, 1.4], whims.sum())
        speeds[0] = 0
        headings += rng.normal(0, 0.15 / math.sqrt(fps), people)
        places += speeds * np.exp(1j * headings) / fps
        view = View(1920, 1080, 60, Pose(6 * math.sin(time_s / 2), -17))
        feet = np.column_stack([places.real, places.imag, np.zeros(people)]) - EYE
        (x, bottom), (_, top) = (view.project(feet + np.array([0, 0, up_m]))[0].T for up_m in (0, 1.75))
        height = bottom - top
        corners = np.column_stack([x - height / 6, top, x + height / 6, bottom])
        corners += rng.normal(0, 0.015, (people, 4)) * height[:, None]
        found = rng.random(people) > 0.05
        boxes = np.column_stack([corners, rng.uniform(0.75, 0.95, people)])[found].astype(np.float32)

        def describe(wanted, boxes=boxes, own=looks[found]):
            seen = own[(wanted[:, None] == boxes).all(axis=2).argmax(axis=1)]
            seen = seen + rng.normal(0, 0.03, seen.shape).astype(np.float32)
            return Described(seen / np.linalg.norm(seen, axis=1, keepdims=True))

        yield Detections(Frame(number, time_s, view), boxes), describe


class Chain:
    """The three actors of a default node, each with its CPU time."""

    def __init__(self):
        [node] = SITE.nodes
        everyone = node_actors(SITE, node, twin_key(SITE, node))
        self.actors = {name: everyone[name] for name in NAMES}
        self.cpu_s, self.alerts = Counter(), Counter()
        for name in NAMES:
            self.tell(name, 0, Boot({}))
            self.tell(name, 0, CalendarTime(SITE.start_moment))

    def tell(self, name, now_s, message):
        started_s = time.thread_time()
        effects = self.actors[name].handle(now_s, message)
        self.cpu_s[name] += time.thread_time() - started_s
        return effects

    def see(self, detections, describe):
        now_s = detections.frame.taken_s
        [effect] = self.tell("track", now_s, detections)
        if isinstance(effect, RunJob):
            [effect] = self.tell("track", now_s, describe(effect.request.boxes))
        assert isinstance(effect.message, Tracks)
        self.tell("patrol", now_s, effect.message)
        for raised in self.tell("behaviours", now_s, effect.message):
            assert isinstance(raised, Send) and isinstance(raised.message, Alert)
            self.alerts[raised.message.kind] += 1
            self.tell("patrol", now_s, raised.message)


def speed(*counts):
    for people in counts or (5, 50, 200):
        chain, frames = Chain(), 0
        for detections, describe in crowd(people, 8, 20 + max(10, 600 / people)):
            chain.see(detections, describe)
            frames += 1
            if detections.frame.taken_s == 20:  # the trails have grown
                chain.cpu_s, frames = Counter(), 0
        each_ms = {name: 1000 * chain.cpu_s[name] / frames for name in NAMES}
        parts = ", ".join(f"{name} {cost_ms:.2f}" for name, cost_ms in each_ms.items())
        print(f"{people} people: {sum(each_ms.values()):.2f} ms a frame ({parts}); {dict(chain.alerts)}")


def memory(hours=12):
    chain, held = Chain(), []
    for detections, describe in crowd(6, 1, 3600 * hours):
        chain.see(detections, describe)
        if detections.frame.number % 60 == 0:
            held.append([len(pickle.dumps(chain.actors[name])) for name in NAMES])
    for name, sizes in zip(NAMES, np.transpose(held), strict=True):
        print(f"{name}: mean kB in each sixth of the run {[round(part.mean() / 1000) for part in np.split(sizes, 6)]}")
    print(f"{chain.alerts.total()} alerts")


if __name__ == "__main__":
    {"speed": speed, "memory": memory}[sys.argv[1]](*map(int, sys.argv[2:]))
