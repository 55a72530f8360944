"""A whole frame of the twin against py360convert plus the paper's detector, on one thread.

PTZ_TWIN_DATA=FOLDER python -m benchmarks.frame [--seed N]

The twin runs a sweeping node with five people in view. Its settings are the defaults, with sensor noise and blur, but
that it searches every frame. All of its CPU time counts: rendering, networks, tracking, rules, devices and the referee.
The peer cuts a view of the same size from the same panorama, and gives it to SSD MobileNet v1 in int8. That runs on
LiteRT, if it is installed, and on onnxruntime, and the faster counts. Twin and peer take turns of about a second, since
a machine's speed drifts. Each turn of the peer starts with a frame that is not timed, to warm its caches.
"""

import argparse
import math
import os
import time
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import py360convert

from actors.messages import Detections, Tracks
from actors.vision.model_file import Graph
from twin import Node, Person, Scenario, Simulation, load
from twin.world.cache import baked

MODELS = Path(os.environ["PTZ_TWIN_DATA"], "models")
TURNS, TURN_S, PEER_FRAMES = 10, 5, 5
ARRIVED_S = 7
PEOPLE = (
    Person(does="circling", at=(-1, 11), radius_m=1.3, duration=70),
    Person(does="circling", at=(1.5, 14.5), radius_m=1.8, duration=70),
    Person(does="loitering", at=(2.5, 10.5), duration=70),
    Person(does="loitering", at=(-3.5, 15.5), duration=70),
    Person(path=[(-5, 21), (5, 21)] * 6),
)
NODE = Node.model_validate({"patrol": {"kind": "sweep", "between_deg": (-14, 14)}, "detector": {"skip_still": False}})
SITE = load("courtyard").site


def on_litert():
    from ai_edge_litert.interpreter import Interpreter

    model = Interpreter(str(MODELS / "ssd_mobilenet_v1_quant.tflite"), num_threads=1)
    model.allocate_tensors()
    inlet, outlets = model.get_input_details()[0]["index"], [each["index"] for each in model.get_output_details()]

    def run(tensor):
        model.set_tensor(inlet, tensor)
        model.invoke()
        return [model.get_tensor(outlet) for outlet in outlets]

    return run


class Peer:
    def __init__(self):
        self._panorama = cv2.cvtColor(baked(SITE, NODE.at).colour, cv2.COLOR_BGRA2BGR)
        self.runtimes = {"onnxruntime": Graph(MODELS / "ssd_mobilenet_v1.onnx").run}
        self.runtimes |= {"LiteRT": on_litert()} if find_spec("ai_edge_litert") else {}

    def frame_ms(self, view):
        """For the view, and then for the detector on each runtime."""
        fov_deg = view.fov_deg, math.degrees(2 * math.atan(view.height / 2 / view.focal_px))
        marks_s, pose = [time.process_time()], view.pose
        image = py360convert.e2p(self._panorama, fov_deg, pose.pan_deg, pose.tilt_deg, (view.height, view.width))
        marks_s.append(time.process_time())
        for run in self.runtimes.values():
            run(cv2.cvtColor(cv2.resize(image, (300, 300)), cv2.COLOR_BGR2RGB)[None])
            marks_s.append(time.process_time())
        return 1000 * np.diff(marks_s)


def prepared(seed):
    """What `twin.run` builds, advanced until everyone has come."""
    duration_s = ARRIVED_S + TURNS * TURN_S
    simulation = Simulation(Scenario(seed=seed, duration=duration_s, site=SITE, nodes=[NODE], people=PEOPLE))
    simulation.advance(ARRIVED_S)
    return simulation


def compare(seed, peer):
    simulation, seen = prepared(seed), []
    simulation.observers.append(lambda _, __, news: isinstance(news, Detections | Tracks) and seen.append(news))
    rig, turns = simulation.rigs[NODE.name], []
    before_s, before_mpx = dict(rig.station.cpu_s), rig.board.worked["detect_builtin_mpx"]
    for _ in range(TURNS):
        done, started_s = len(seen), time.process_time()
        simulation.advance(TURN_S)
        spent_ms = 1000 * (time.process_time() - started_s)
        views = [news.frame.view for news in seen[done:] if isinstance(news, Tracks)]
        peer_ms = np.median([peer.frame_ms(view) for view in views[: PEER_FRAMES + 1]][1:], axis=0)
        turns.append((spent_ms / len(views), *peer_ms))

    frames = [news for news in seen if isinstance(news, Tracks)]
    check(simulation, seen, rig.board.worked["detect_builtin_mpx"] - before_mpx)
    stages = {name: 1000 * (s - before_s.get(name, 0)) / len(frames) for name, s in rig.station.cpu_s.items()}
    twin_ms, view_ms, *detectors_ms = np.mean(turns, axis=0)
    stages["world, devices and referee"] = twin_ms - sum(stages.values())
    shares = [own / (view + min(detectors)) for own, view, *detectors in turns]
    print(f"seed {seed}: {len(frames)} frames, {np.mean([len(each.tracks) for each in frames]):.1f} tracks in each")
    print(f"  twin {twin_ms:.1f} ms", *(f"{name} {ms:.2f}" for name, ms in stages.items() if ms >= 0.1), sep="; ")
    print(f"  py360convert {view_ms:.1f} ms", *map("SSD on {} {:.1f}".format, peer.runtimes, detectors_ms), sep="; ")
    share = twin_ms / (view_ms + min(detectors_ms))
    print(f"  the twin costs {share:.3f} of the peer's frame, and {min(shares):.3f} to {max(shares):.3f} by turn")


def check(simulation, seen, detected_mpx):
    """That the twin did all that is claimed."""
    found = [news for news in seen if isinstance(news, Detections)]
    assert not any(news.still for news in found), "a frame was not searched"
    assert detected_mpx >= (len(found) - 1.001) * 512 * 288 / 1e6, "a frame was searched only in part"
    frames, viewpoint = [news.frame for news in found], simulation.viewpoints[NODE.name]
    for frame in frames:
        boxes = np.array([each.box for each in viewpoint.truth(frame.view, frame.taken_s) if each.visible])
        assert len(boxes) == 5 and (boxes >= 0).all() and (boxes <= (640, 360) * 2).all(), "someone was out of view"
    turned = np.diff([frame.view.pose.pan_deg for frame in frames]) != 0
    assert turned.mean() > 0.95, "the camera stood still"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    cv2.setNumThreads(1)
    compare(parser.parse_args().seed, Peer())


if __name__ == "__main__":
    main()
